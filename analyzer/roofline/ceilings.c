/* All threads run each load together, several times, and the best time counts. Each is timed by its
 * CPU time, as kernels are. */
#include "roofline/ceilings.h"

#include "base/clock.h"
#include "recording/machine.h"
#include "roofline/loads.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

enum { ROUNDS = 5, TURNS = 400000 };
#define BYTES_A_ROUND 2e8
/* The arrays for the memory are so many times the last cache, within a share of the memory. */
#define BEYOND_CACHE 8
#define MOST_OF_MEMORY 0.25

struct trial {
    pthread_barrier_t start;
    uint32_t width;
    bool mixed;
    bool of_accesses;
    size_t length; /* of each array of a triad; 0 for the other loads */
    uint64_t passes;
};

struct worker {
    struct trial *trial;
    pthread_t thread;
    double flops_each;
    double seconds[ROUNDS];
};

static void *work(void *held)
{
    struct worker *worker = held;
    struct trial *trial = worker->trial;
    /* Arrays whose addresses differ by a multiple of 4 kB would delay each other. */
    size_t pitch = (trial->length + 1023) / 1024 * 1024 + (size_t)5 * TRIAD_GRAIN;
    float *a = allocated(aligned_alloc(TRIAD_GRAIN * sizeof *a, 3 * pitch * sizeof *a));
    for (size_t i = 0; i < 3 * pitch; i++)
        a[i] = 1;
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&trial->start);
        uint64_t began = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        if (trial->of_accesses)
            load_accesses(trial->mixed, TURNS);
        else if (trial->length == 0)
            worker->flops_each = load_arithmetic(trial->width, trial->mixed, TURNS);
        for (uint64_t pass = 0; pass < trial->passes; pass++)
            load_triad(trial->width, a, a + pitch, a + 2 * pitch, trial->length);
        worker->seconds[round] = seconds(clock_ns(CLOCK_THREAD_CPUTIME_ID) - began);
    }
    free(a);
    return NULL;
}

/* Gives the rounds a second that all the threads did together. */
static double run_trial(struct trial trial, uint32_t threads, double *flops_each)
{
    AUTO_FREE struct worker *workers = allocate(threads, sizeof *workers);
    pthread_barrier_init(&trial.start, NULL, threads);
    for (uint32_t i = 0; i < threads; i++) {
        workers[i].trial = &trial;
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            allocated(NULL); /* the others wait at the barrier, so there is no way back */
    }
    for (uint32_t i = 0; i < threads; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&trial.start);
    double least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double sum = 0;
        for (uint32_t i = 0; i < threads; i++)
            sum += workers[i].seconds[round];
        least = fmin(least, fmax(sum / threads, 1e-9));
    }
    if (flops_each)
        *flops_each = workers[0].flops_each;
    return threads / least;
}

static void measure_arithmetic(struct ceilings *ceilings, uint32_t width)
{
    double lanes = width ? width_bytes(width) / (double)sizeof(float) : 1;
    for (int mixed = 0; mixed < 2; mixed++) {
        double each = 0;
        double rate =
            run_trial((struct trial){.width = width, .mixed = mixed}, ceilings->threads, &each) *
            TURNS * LOAD_OPERATIONS;
        ceilings->operations_per_second[width] = fmax(ceilings->operations_per_second[width], rate);
        ceilings->flops_per_second[width] =
            fmax(ceilings->flops_per_second[width], rate * each * lanes);
    }
}

/* Of a triad on so many bytes in each thread. */
static double bandwidth(uint32_t width, double bytes, uint32_t threads)
{
    size_t length = ((size_t)(bytes / 3 / sizeof(float)) / TRIAD_GRAIN + 1) * TRIAD_GRAIN;
    double moved = 3.0 * sizeof(float) * (double)length;
    double passes = ceil(BYTES_A_ROUND / moved);
    struct trial trial = {.width = width, .length = length, .passes = (uint64_t)passes};
    return run_trial(trial, threads, NULL) * passes * moved;
}

static bool read_cache_file(int index, const char *name, char *text, int size)
{
    AUTO_FREE char *path =
        format_text("/sys/devices/system/cpu/cpu%d/cache/index%d/%s", sched_getcpu(), index, name);
    FILE *stream = fopen(path, "r");
    bool ok = stream && fgets(text, size, stream);
    if (stream)
        fclose(stream);
    return ok;
}

/* The processors in a mask such as "00ff,00ff". */
static double count_sharers(const char *mask)
{
    int count = 0;
    for (char *end = NULL; *mask; mask = end + (*end != '\0'))
        count += __builtin_popcountl(strtoul(mask, &end, 16));
    return fmax(count, 1);
}

static void find_caches(struct ceilings *ceilings)
{
    static const char *const names[MOST_LEVELS - 1] = {"L1", "L2", "L3", "L4"};
    double processors = (double)sysconf(_SC_NPROCESSORS_ONLN);
    char text[1024];
    for (int index = 0; read_cache_file(index, "type", text, sizeof text); index++) {
        if (starts_with(text, "Instruction") || ceilings->level_count == COUNT_OF(names) ||
            !read_cache_file(index, "size", text, sizeof text))
            continue;
        double bytes = 1024 * strtod(text, NULL);
        double sharers =
            read_cache_file(index, "shared_cpu_map", text, sizeof text) ? count_sharers(text) : 1;
        /* The kernel spreads threads evenly over the caches of one level. */
        bytes /= ceil(ceilings->threads * sharers / fmax(processors, sharers));
        ceilings->levels[ceilings->level_count] =
            (struct level){names[ceilings->level_count], bytes, 0};
        ceilings->level_count += bytes > 0;
    }
}

/* Raises the ceilings of arithmetic and of the caches. Gives the bytes of the largest cache. */
static double measure_cores(struct ceilings *ceilings)
{
    uint32_t threads = ceilings->threads;
    for (uint32_t width = 0; width < ceilings->widths; width++)
        measure_arithmetic(ceilings, width);
    double rounds =
        fmax(run_trial((struct trial){.of_accesses = true}, threads, NULL),
             run_trial((struct trial){.of_accesses = true, .mixed = true}, threads, NULL));
    ceilings->accesses_per_second =
        fmax(ceilings->accesses_per_second, rounds * TURNS * LOAD_OPERATIONS);
    double below = 0;
    for (uint32_t i = 0; i < ceilings->level_count; i++) {
        struct level *level = &ceilings->levels[i];
        /* The last cache of some processors holds only what the one before it does not. */
        double bytes = i ? fmax(fmin(level->bytes / 2, 4 * below), 2 * below) : level->bytes / 2;
        level->bytes_per_second =
            fmax(level->bytes_per_second, bandwidth(ceilings->widths - 1, bytes, threads));
        below = fmax(below, level->bytes);
    }
    return below;
}

/* Wide vectors are not always the fastest there. */
static double measure_memory(const struct ceilings *ceilings, double bytes)
{
    return fmax(bandwidth(1, bytes, ceilings->threads),
                bandwidth(ceilings->widths - 1, bytes, ceilings->threads));
}

bool ceilings_measure(uint32_t threads, struct ceilings *ceilings, struct error *error)
{
    struct machine machine = this_machine();
    threads = threads < machine.cores ? threads : machine.cores;
    *ceilings = (struct ceilings){.threads = threads, .widths = load_widths()};
    find_caches(ceilings);
    if (ceilings->level_count == 0)
        return fail(error, "/sys/devices/system/cpu does not give the sizes of the caches");
    double below = measure_cores(ceilings);
    double bytes =
        fmin(BEYOND_CACHE * below, MOST_OF_MEMORY * (double)machine.memory_bytes / threads);
    double rate = measure_memory(ceilings, bytes);
    /* Again, since whatever shares the machine may have slowed the first time. */
    measure_cores(ceilings);
    rate = fmax(rate, measure_memory(ceilings, bytes));
    ceilings->levels[ceilings->level_count++] = (struct level){"memory", 0, rate};
    return true;
}
