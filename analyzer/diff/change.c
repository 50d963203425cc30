#include "diff/change.h"

#include <math.h>

/* The assumed noise weighs as much as this many runs. Without it, two or three runs that happen
 * to agree would make any difference look certain. */
#define ASSUMED_DEGREES 4.0
/* A machine's speed also drifts from one batch of runs to the next, which no repeats average out:
 * by this share of the variance between runs, and by this share of the time besides. */
#define DRIFT_OF_VARIANCE 0.25
#define DRIFT 0.01
/* Starting a process takes this much more or less, in seconds, from one time to the next. */
#define JITTER 0.001
/* With more, Student's distribution is all but the normal one. */
#define MOST_DEGREES 100

/* The chance that |t| < sqrt(degrees) * tan(angle), by the finite series for whole degrees
 * (Abramowitz and Stegun 26.7.3 and 26.7.4). */
static double student_within(double angle, unsigned degrees)
{
    double cosine = cos(angle);
    double term = degrees % 2 ? cosine : 1;
    double sum = 0;
    for (unsigned power = degrees % 2; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return degrees % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double student_limit(double risk, unsigned degrees)
{
    double low = 0;
    double high = M_PI_2;
    for (int i = 0; i < 30; i++) {
        double middle = (low + high) / 2;
        *(student_within(middle, degrees) < 1 - risk ? &low : &high) = middle;
    }
    return sqrt(degrees) * tan(high);
}

/* The variance of a mean, and how unsure that is itself, for Satterthwaite's degrees of freedom. */
struct doubt {
    double variance;
    double unsure;
};

static double square(double value)
{
    return value * value;
}

static void add_doubt(struct doubt *doubt, struct measure measure)
{
    const double runs = measure.over_runs.count;
    const double mean = measure.over_runs.mean;
    /* Samples are taken to fall at random. One is added, since seeing none proves little. */
    double sampling = measure.sample_seconds * (mean + measure.sample_seconds / runs);
    /* What the runs differ by beyond that. */
    double seen = fmax(square(measure.over_runs.deviation) - sampling, 0);
    double degrees = ASSUMED_DEGREES + runs - 1;
    double machine = (ASSUMED_DEGREES * square(ASSUMED_NOISE * mean) + (runs - 1) * seen) / degrees;
    double of_mean = machine / runs + DRIFT_OF_VARIANCE * machine;

    doubt->variance += sampling / runs + of_mean + square(DRIFT * mean) + square(JITTER);
    doubt->unsure += square(of_mean) / degrees;
}

struct change change_between(struct measure before, struct measure after, double risk)
{
    struct doubt doubt = {0};
    add_doubt(&doubt, before);
    add_doubt(&doubt, after);
    double degrees =
        doubt.unsure > 0 ? fmin(square(doubt.variance) / doubt.unsure, MOST_DEGREES) : MOST_DEGREES;
    struct change change = {
        .before = before.over_runs.mean,
        .after = after.over_runs.mean,
        .margin = student_limit(risk, (unsigned)degrees) * sqrt(doubt.variance),
    };
    change.margin += (change.after > change.before ? after : before).excused;
    change.significant = fabs(change.after - change.before) > change.margin;
    return change;
}

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

struct speedup speedup_over_rounds(const double *before, const double *after, uint32_t rounds,
                                   double risk)
{
    AUTO_FREE double *ratios = allocate(rounds, sizeof *ratios);
    struct spread logs = {0};
    for (uint32_t i = 0; i < rounds; i++) {
        ratios[i] = before[i] / after[i];
        spread_add(&logs, log(ratios[i]));
    }
    vec_sort(ratios, rounds, sizeof *ratios, ascending);
    struct speedup speedup = {(ratios[(rounds - 1) / 2] + ratios[rounds / 2]) / 2, ratios[0],
                              ratios[rounds - 1], false};
    if (rounds > 1 && (speedup.least > 1 || speedup.most < 1))
        speedup.significant =
            fabs(logs.mean) > student_limit(risk, (unsigned)fmin(rounds - 1, MOST_DEGREES)) *
                                  sqrt(square(logs.deviation) / rounds + square(DRIFT));
    return speedup;
}
