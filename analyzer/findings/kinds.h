/* The kinds of finding, and what they share. */
#ifndef SFPROF_FINDINGS_KINDS_H
#define SFPROF_FINDINGS_KINDS_H

#include "findings/gain.h"
#include "findings/wording.h"

/* compiled.c: how the hot code was compiled. */
void find_unoptimised(struct profile *profile);
void find_not_vectorised(struct profile *profile);
void find_double_promotion(struct profile *profile);
void find_untuned(struct profile *profile);
void find_denormals(struct profile *profile);

/* caches.c: how the hot code uses the caches. */
void find_memory_bound(struct profile *profile);
void find_false_sharing(struct profile *profile);
/* Whether each instruction is in a loop that one of these two explains. Free it. */
bool *held_by_caches(const struct profile *profile);

/* faults.c */
void find_page_faults(struct profile *profile);
/* The part of a frame's own CPU time that the kernel took to hand out pages. */
double fault_seconds(const struct profile *profile, const struct frame *frame);
/* Takes that time out of sums whose items are functions. */
void take_out_faults(const struct profile *profile, struct tally *functions);
/* For each of the user's frames, that time and the mapping of memory, in it and in the libraries
 * that it calls. Free it. */
double *paging_seconds_by_frame(const struct profile *profile);

/* numerics.c: time in numerical libraries. */
void find_libm(struct profile *profile);
void find_complex_arithmetic(struct profile *profile);
void find_reference_blas(struct profile *profile);
void find_ffts(struct profile *profile);

/* io.c */
void find_io_bound(struct profile *profile);
void find_formatted_io(struct profile *profile);
/* The CPU time of the input and output that each of the user's frames asks for. Free it. */
double *io_seconds_by_frame(const struct profile *profile);

/* serial.c */
void find_serial(struct profile *profile);

/* parallel.c: threads and ranks that do no work. */
void find_omp_imbalance(struct profile *profile);
void find_idle_threads(struct profile *profile);
void find_mpi_imbalance(struct profile *profile);

/* devices.c: copies inside the time loop, and tiny kernels. */
void find_device_waste(struct profile *profile);

/* pipes.c */
void find_pipe_bottleneck(struct profile *profile);

/* workflow.c: how the work is cut into processes and files. */
void find_short_processes(struct profile *profile);
void find_large_intermediates(struct profile *profile);

/* sources.c */
void find_no_lines(struct profile *profile);

/* trust.c: where the profile itself may mislead. */
void find_tiny_calls(struct profile *profile);
void find_few_samples(struct profile *profile);

/* Ends the message with the gain of `saving`, unless that is NULL. The result holds until the next
 * call. */
struct finding *add_finding(struct profile *profile, const char *kind, uint32_t function,
                            const struct tally *saving, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* Whether some CPU time is at least a share of the whole, and more than a few stray samples. */
bool stands_out(const struct profile *profile, double time, double share);
/* As a percentage of all CPU time. */
double cpu_percent(const struct profile *profile, double time);
/* places.c: a function's name; a long one without its parameters and template arguments. */
const char *brief_name(struct profile *profile, uint32_t function);
/* "fd_kernel (fd.c:31)"; `line` may be NONE. */
const char *place_name(struct profile *profile, uint32_t function, uint32_t line);

#endif
