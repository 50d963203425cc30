/* The kinds of finding, and what they share. */
#ifndef SFPROF_FINDINGS_KINDS_H
#define SFPROF_FINDINGS_KINDS_H

#include "base/tally.h"
#include "model/profile.h"

/* compiled.c: how the hot code was compiled. */
void find_unoptimised(struct profile *profile);
void find_not_vectorised(struct profile *profile);
void find_denormals(struct profile *profile);

/* libraries.c: time in the system's libraries. */
void find_libm(struct profile *profile);
void find_io_bound(struct profile *profile);
/* The CPU time of the input and output that each of the user's frames asks for. Free it. */
double *io_seconds_by_frame(const struct profile *profile);

/* parallel.c: cores that do no work. */
void find_serial(struct profile *profile);
void find_omp_imbalance(struct profile *profile);
void find_omp_spin(struct profile *profile);
void find_mpi_imbalance(struct profile *profile);

/* pipes.c */
void find_pipe_bottleneck(struct profile *profile);

/* sources.c */
void find_no_lines(struct profile *profile);

/* trust.c: where the profile itself may mislead. */
void find_tiny_calls(struct profile *profile);
void find_few_samples(struct profile *profile);

void add_finding(struct profile *profile, const char *kind, uint32_t function, double gain_seconds,
                 const char *format, ...) __attribute__((format(printf, 5, 6)));

/* Whether some CPU time is at least a share of the whole, and too long to be a few stray samples.
 */
bool stands_out(const struct profile *profile, double time, double share);
/* As a percentage of all CPU time. */
double cpu_percent(const struct profile *profile, double time);
/* A function's name; a long one without its parameters and template arguments. */
const char *brief_name(struct profile *profile, uint32_t function);
/* "fd_kernel (fd.c:31)"; `line` may be NONE. */
const char *place_name(struct profile *profile, uint32_t function, uint32_t line);

#endif
