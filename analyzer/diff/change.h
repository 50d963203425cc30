/* Whether a time has changed by more than noise. docs/reports.md gives the method. */
#ifndef SFPROF_DIFF_CHANGE_H
#define SFPROF_DIFF_CHANGE_H

#include "model/profile.h"

/* A time, as one recording measured it. */
struct measure {
    struct spread over_runs; /* of at least one run */
    double sample_seconds;   /* between its samples; 0 if a clock gave it */
    double excused;          /* seconds of a run that other programs may have caused */
};

/* In seconds per run. */
struct change {
    double before;
    double after;
    double margin; /* the most that noise would move the difference */
    bool significant;
    /* On either side, a Flow's failure leaves times that are not of the same work. */
    enum failure { NO_FAILURE, FAILED_BEFORE, FAILED_AFTER } failure;
};

/* What runs are taken to differ by, as a share of their time, until repeats show otherwise. */
#define ASSUMED_NOISE 0.07

/* `risk` is the chance allowed that equal times are called different. */
struct change change_between(struct measure before, struct measure after, double risk);

/* Two commands that were timed in turn. */
struct speedup {
    double median; /* of the rounds' ratios of before to after */
    double least;
    double most;
    bool significant;
};

/* Both were slowed alike in each round by whatever else the machine did, so it is the ratios that
 * are tested. One round shows nothing of their noise. All times are above 0. */
struct speedup speedup_over_rounds(const double *before, const double *after, uint32_t rounds,
                                   double risk);

/* The difference in percent of the time before, which must not be 0. */
static inline double change_percent(const struct change *change)
{
    return 100 * (change->after - change->before) / change->before;
}

/* The t that Student's distribution exceeds, on either side, with a chance of `risk`. */
double student_limit(double risk, unsigned degrees);

#endif
