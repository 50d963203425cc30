/* Sums a process's work on devices into its recording. It knows nothing of CUPTI. */
#ifndef SFPROF_CUDA_WORK_H
#define SFPROF_CUDA_WORK_H

#include "device_recorder.h"

/* A kernel's run, or a copy. */
struct work {
    enum sfp_device_kind kind;
    const char *name;
    uint32_t device;
    uint32_t correlation; /* the number of the call that asked for it */
    uint64_t start_ns;    /* by the clock of work_start(); 0 if it is not known */
    uint64_t end_ns;
    uint64_t bytes;
};

/* Finds the runtime. Returns false if this process is not being recorded; then call no other. */
bool work_connect(void);
/* `now_ns` is the present time, by the clock that work is timed with. */
void work_start(uint64_t now_ns);
/* Whether this is the process that connected, and no child of it. */
bool work_is_ours(void);

/* Notes the calling thread's stack, as that which asks for some work. */
void work_note_call(uint32_t correlation);
void work_add(const struct work *work);
void work_name_device(uint32_t device, const char *name);
/* Has the report say what the recording lacks, or no longer say it. */
void work_set_gap(const char *text, bool open);

#endif
