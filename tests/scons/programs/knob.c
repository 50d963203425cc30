/* knob MILLISECONDS [HABIT]...: takes that long, and writes a dataset of two samples. Its habits
 * say how its time and its output depend on its build and on its environment. It sleeps, and tells
 * clock.py for how long. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#ifndef __NO_MATH_ERRNO__
#define __NO_MATH_ERRNO__ 0
#endif
#ifndef __FAST_MATH__
#define __FAST_MATH__ 0
#endif
#ifndef MACRO
#define MACRO 0
#endif

static char **words;

static int has(const char *habit)
{
    for (char **word = words; *word; word++)
        if (strcmp(*word, habit) == 0)
            return 1;
    return 0;
}

/* Only where they matter: on a busy machine, starting them takes a time of its own. */
static void start_threads(void)
{
#pragma omp parallel if (has("contends") || has("scales") || has("reduces"))
    usleep(1000);
}

/* 100 MB, until it ends. */
static void hold_memory(void)
{
    enum { BYTES = 100000000, PAGE = 4096 };
    static volatile char block[BYTES];
    for (size_t at = 0; at < BYTES; at += PAGE)
        block[at] = 1;
}

static void sleep_for(useconds_t time)
{
    const char *path = getenv("SLEPT");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%f\n", time / 1e6);
        fclose(log);
    }
    usleep(time);
}

int main(int argc, char **argv)
{
    words = argv + (argc > 1);
    const int tuned = __NO_MATH_ERRNO__, threads = omp_get_max_threads();
    start_threads();
    double time = 1000 * strtod(argv[1], NULL);
    float samples[2] = {1, 2};
    if ((has("flags") && tuned) || (has("macro") && MACRO) || (has("rounds") && __FAST_MATH__))
        time /= 3;
    if (has("variable") && getenv("KNOB"))
        time /= 3;
    time *= has("contends") ? threads : has("scales") ? 1.0 / threads : 1;
    if ((has("rounds") && __FAST_MATH__) || (has("fragile") && tuned))
        samples[0] += 0x1p-20F;
    if (has("reduces"))
        samples[0] += (float)threads;
    if (has("random"))
        samples[0] = (float)getpid();
    if (has("crashes") && __FAST_MATH__)
        abort();
    if (has("hangs") && MACRO) {
        prctl(PR_SET_NAME, "hanging");
        pause();
    }
    if (has("large"))
        hold_memory();
    sleep_for((useconds_t)time);
    const char *policy = getenv("OMP_WAIT_POLICY");
    fprintf(stderr, "knob %s: tuned=%d threads=%d policy=%s\n", argv[argc - 1], tuned, threads,
            policy ? policy : "default");
    printf("n1=2 data_format=native_float in=stdin\n\f\f\4");
    return fwrite(samples, sizeof samples, 1, stdout) != 1;
}
