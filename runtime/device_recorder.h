/* What the runtime offers to libsfprof-cuda.so, which finds it by name. Any thread may call these,
 * but no signal handler. In a forked child, records that the parent was given are void. */
#ifndef SFPROF_DEVICE_RECORDER_H
#define SFPROF_DEVICE_RECORDER_H

#include "format_operations.h"

#include <stdbool.h>

/* The number rises when the struct changes. */
#define DEVICE_RECORDER sfprof_device_recorder_1
#define DEVICE_RECORDER_NAME "sfprof_device_recorder_1"

struct device_recorder {
    bool (*is_recording)(void);
    /* Whether moncontrol(0) is in force. */
    bool (*is_paused)(void);
    /* The time since the process began to record. */
    int64_t (*age_ns)(void);
    /* The node of the calling thread's stack, or 0. */
    uint32_t (*current_node)(void);
    /* The one record in the file that has these four, or NULL if there is no room. */
    struct sfp_device *(*record)(enum sfp_device_kind kind, uint32_t device, uint32_t node,
                                 const char *text);
};

#endif
