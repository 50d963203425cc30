/* A profile: what every reader builds and every report prints. It knows neither
 * ELF nor printing. docs/numbers.md says what the figures mean.
 *
 * A profile starts zeroed. Its parts refer to each other by index, NONE for no
 * part, and its strings belong to its pool. */
#ifndef SFPROF_MODEL_PROFILE_H
#define SFPROF_MODEL_PROFILE_H

#include "base/memory.h"
#include "base/strings.h"
#include "model/build.h"
#include "model/code.h"
#include "model/metric.h"
#include "model/operations.h"
#include "model/roofline.h"

/* One figure over several runs, ranks, threads or Flows. */
struct spread {
    uint32_t count;
    double minimum;
    double mean;
    double maximum;
    double deviation; /* sample standard deviation; 0 below two values */
};

enum role {
    ROLE_USER,    /* the user's programs and libraries */
    ROLE_LIBRARY, /* the system's libraries */
    ROLE_MARK,    /* no code: <unsampled>, <sfprof>, <waiting for OpenMP>... */
};

struct function {
    const char *name;   /* as the source names it; not unique */
    const char *module; /* base name of its executable or library; "" for most marks */
    const char *file;   /* or NULL */
    uint32_t line;      /* or 0 */
    enum role role;
    bool counted;             /* whether `calls` is exact; otherwise it is a lower bound */
    uint64_t calls;           /* self-recursion included */
    double samples;           /* a stretch of time may hold part of one */
    figures self;             /* of stacks that end in it */
    figures total;            /* of stacks that have it anywhere */
    struct spread over_runs;  /* of its own CPU time */
    struct spread over_ranks; /* likewise; count is 0 without MPI */
    uint32_t cycle;           /* from 1, or 0: only where time is shared out by call counts */
};

/* All calls from one function to another. `caller` is NONE for calls from
 * unknown code. A self-recursive arc carries no time. */
struct arc {
    uint32_t caller;
    uint32_t callee;
    bool counted; /* whether `calls` is exact */
    uint64_t calls;
    figures total;       /* in the callee and below, when called from here */
    double self_seconds; /* the part of that CPU time in the callee itself */
};

/* A source line of one function. */
struct line {
    const char *file;
    uint32_t line;
    uint32_t function;
    figures self;    /* of its own instructions */
    figures library; /* of the system libraries that it called */
    figures total;   /* of itself and of all that it called */
    uint64_t calls;  /* counted calls made from it */
};

/* A node of the tree of all stacks, merged over threads and processes. A parent
 * comes before its children. Roots are functions such as main. */
struct frame {
    uint32_t parent;
    uint32_t function;
    uint32_t line;         /* index of the line that was running or calling */
    uint32_t program;      /* index into `programs` */
    double samples;        /* a stretch of time may hold part of one */
    figures self;          /* of stacks that end here */
    double serial_seconds; /* here and in libraries, on a main thread outside parallel regions */
    bool widens_float;     /* it calls a library with a float made double */
};

/* What one thread did in one bin of time, or in all its process's life if the time is not known.
 * Only a profile that was asked for them has these. With no thread, `thread` is NONE. Every process
 * has those of its own peak, though frames have only the largest's. */
struct activity {
    uint32_t process;
    uint32_t thread;
    uint32_t frame;
    enum metric metric;
    bool timed;
    double start_seconds;
    double end_seconds;
    double value;
};

/* The user's line that asked for memory, above any wrappers. */
struct allocation {
    uint32_t function;
    uint32_t line; /* or NONE */
    figures sum;
};

/* A program or library, over all its functions. */
struct module_total {
    const char *name;
    double self_seconds;
};

/* An executable that ran. */
struct program {
    const char *name;   /* the base name of its script, or else of its path */
    const char *path;   /* of the executable */
    const char *script; /* of Python, as typed; or NULL */
    double cpu_seconds;
    double serial_seconds;      /* CPU time of main threads outside parallel regions */
    double parallel_seconds;    /* CPU time of main threads inside them */
    double openmp_wait_seconds; /* CPU time spent spinning in the OpenMP runtime */
    uint32_t threads;           /* the most that did work in one process */
};

/* A sampled instruction. */
struct instruction {
    const char *module; /* path */
    uint64_t address;   /* at link time */
    uint64_t opener;    /* in an OpenMP body, the call that opened its region; otherwise 0 */
    uint32_t function;  /* the innermost, where it is inlined */
    uint32_t line;
    struct code code;
    double seconds;
    double denormal_seconds; /* the part of `seconds` that met subnormal numbers */
};

/* Calls as the hook counted them, by link-time address. */
struct call {
    const char *caller_module; /* path, or NULL */
    const char *callee_module;
    uint64_t from; /* return address */
    uint64_t to;   /* an address just inside the callee */
    uint64_t count;
    uint64_t opener; /* of `from`, as for an instruction */
};

enum wait_kind {
    WAIT_SLEEP,
    WAIT_PIPE_READ,
    WAIT_PIPE_WRITE,
    WAIT_DISK,
    WAIT_LOCK,
    WAIT_POLL,
    WAIT_CHILD,
    WAIT_OTHER,
    WAIT_KINDS
};

/* Time blocked at one place for one reason. */
struct wait_site {
    uint32_t function; /* the innermost of the user's, or else the one that blocked */
    uint32_t line;
    uint32_t call; /* the library function that `function` called, or NONE */
    enum wait_kind kind;
    double seconds;
};

struct thread {
    uint32_t tid;
    uint32_t threads; /* above 1 where short threads share a record */
    double cpu_seconds;
    double openmp_wait_seconds; /* part of cpu_seconds */
    double wait_seconds;
    double runnable_seconds;
    uint32_t hottest; /* function */
};

/* What the threads that OMP_NUM_THREADS governs did in one process. */
struct teamwork {
    double parallel_seconds; /* the CPU time of the work that they shared */
    double team_seconds;     /* the main thread's time in that work, or waiting for its end */
    double spin_seconds;     /* the CPU time that they spent idle */
    double crowded_seconds;  /* the main thread's part of that while the others queued for a core */
};

/* One image of a process: exec starts another. */
struct process {
    uint32_t pid;
    uint32_t parent; /* process */
    uint32_t run;    /* from 0, in order of starting */
    uint32_t flow;
    uint32_t program;
    int32_t rank; /* or -1 */
    const char *host;
    const char *command;
    bool complete;
    uint32_t thread_count;
    VEC(struct thread) threads;
    double start_seconds; /* since the profile's first process started */
    double wall_seconds;
    double cpu_seconds;
    double system_seconds; /* part of cpu_seconds */
    double mpi_seconds;    /* CPU and blocked time inside MPI calls */
    double wait_seconds;
    double waits[WAIT_KINDS]; /* the parts of wait_seconds */
    double runnable_seconds;
    uint64_t peak_bytes;
    uint64_t read_bytes;
    uint64_t written_bytes;
    struct teamwork teamwork;
};

/* An MPI rank, summed over its processes and over runs. */
struct rank {
    int32_t rank;
    const char *host;
    double wall_seconds;
    double cpu_seconds;
    double wait_seconds;
    double mpi_seconds;      /* CPU and blocked time inside MPI calls */
    double mpi_wait_seconds; /* the part of that in calls that wait for other ranks */
    double work_seconds;     /* CPU time outside MPI calls */
    bool calls_counted;
    bool calls_partial;       /* a filter or a gap leaves the next two unknown */
    struct traffic traffic;   /* of the calls whose bytes are known */
    struct rank_time awaited; /* the peer that it mostly waited for, if the time is not 0 */
};

/* Ranks that spend their time alike. */
struct rank_group {
    const char *ranks; /* "0-3,8,10-20:2", where the last number is a step */
    const char *host;  /* or NULL if they have several */
    bool outliers;
    struct spread work_seconds;
    struct spread mpi_seconds;
    struct spread wait_seconds;
    uint32_t function;     /* in which it is furthest above the largest group, or NONE */
    double excess_seconds; /* by how much, for each rank */
};

/* An OpenMP parallel region. */
struct region {
    uint32_t function; /* that opens it */
    const char *file;  /* or NULL */
    uint32_t line;
    uint32_t threads;       /* the most in one process */
    double seconds;         /* of work, summed over threads */
    double longest_seconds; /* of the busiest thread, summed over processes */
    double mean_seconds;    /* of the mean thread, likewise */
};

/* Another program that a stage ran, as a solver does its operator. */
struct started {
    const char *name;
    uint32_t runs;
    double cpu_seconds;
};

/* A program in a Flow's command, with all that it started. */
struct stage {
    uint32_t process;
    const char *name;
    bool piped; /* reads the output of the stage before it */
    double wall_seconds;
    double cpu_seconds;
    double wait_seconds;
    double waits[WAIT_KINDS];
    double runnable_seconds;
    uint64_t peak_bytes;
    uint64_t read_bytes;
    uint64_t written_bytes;
    VEC(struct started) started;
};

struct flow {
    const char *target;
    const char *command;
    int status; /* as a shell gives it; -1 if it has not ended */
    double start_seconds;
    double wall_seconds;
    double cpu_seconds;
    double wait_seconds;
    VEC(struct stage) stages;
    uint32_t bottleneck; /* the stage that holds a pipe up */
    uint32_t family;
    double plain_seconds; /* wall time, less the estimated cost of recording */
    struct work work;
    uint32_t step;    /* in the build, or NONE; the rest is known only with one */
    index_list needs; /* the nearest Flows that it waits for */
    bool critical;
};

/* Flows that differ only in parameters, such as one for each shot. */
struct family {
    const char *name; /* the target, with * for the part that varies */
    uint32_t slowest; /* flow */
    struct spread wall_seconds;
    struct spread cpu_seconds;
};

struct finding {
    const char *kind;
    const char *message; /* the evidence, the place, what to try and the most it could gain */
    uint32_t function;
    double gain_seconds; /* the most it could save; findings are sorted by it */
    const char *command; /* that follows the advice, or NULL */
};

#define MAX_SOURCE_BYTES ((size_t)64 << 20)

/* A source file as it was when the names were stored. */
struct source {
    const char *path;
    bool verified; /* it was readable, and no newer than the binary */
    uint64_t size;
    uint32_t crc;
};

struct profile {
    struct strings strings;

    uint32_t runs;
    double wall_seconds;    /* summed over runs */
    double elapsed_seconds; /* during which anything was running */
    uint64_t peak_bytes;    /* of the processes that ran together */
    figures sum;            /* of all frames */
    bool waits_missing;     /* some were not measured, so waiting is a lower bound */
    double idle_seconds;    /* blocked time left out: idle helper threads, parents of children */
    double paused_seconds;  /* CPU time left out by moncontrol(0) */
    double cut_seconds;     /* CPU time whose stacks lack their outer frames */
    double sample_seconds;  /* CPU time between samples */
    double samples;         /* a stretch of time may hold part of one */
    uint64_t lost_samples;
    uint32_t largest_process; /* the one that held most at its peak, or NONE */
    double peak_seconds;      /* when that was */
    struct spread cpu_over_runs;
    struct spread wall_over_runs;
    struct machine machine; /* that of the longest record */
    bool machines_differ;
    const char *variables; /* that set its performance, as a JSON object; or NULL */
    struct build build;
    struct roofline roofline;
    struct plan best_plan;   /* for that machine */
    struct plan serial_plan; /* plain scons there: one job, with every core */

    VEC(struct function) functions; /* hottest first, in a recording's profile */
    VEC(struct arc) arcs;
    VEC(struct line) lines; /* hottest first, by line_seconds() */
    VEC(struct frame) frames;
    VEC(struct activity) activities;
    VEC(struct allocation) allocations; /* largest peak first */
    VEC(struct module_total) modules;   /* hottest first */
    VEC(struct program) programs;
    VEC(struct instruction) instructions;
    VEC(struct call) calls;
    VEC(struct wait_site) waits;        /* longest first */
    VEC(struct process) processes;      /* in order of starting */
    VEC(struct rank) ranks;             /* by number */
    VEC(struct rank_group) rank_groups; /* largest first */
    VEC(struct mpi_call) mpi_calls;     /* longest first */
    VEC(struct device) devices;         /* in the order of their processes */
    VEC(struct region) regions;         /* longest first */
    VEC(struct flow) flows;             /* in order of starting */
    VEC(struct flow) pipelines;         /* recorded commands that are not Flows: `target` is NULL */
    VEC(struct family) families;        /* longest first */
    VEC(struct finding) findings;
    VEC(struct source) sources;
    VEC(const char *) warnings; /* what is missing or was left out, a line each */
    struct map warned;
};

#define MARK_UNSAMPLED "<unsampled>"
#define MARK_UNRECORDED "<unrecorded>"
#define MARK_PROFILER "<sfprof>"
#define MARK_OPENMP_WAIT "<waiting for OpenMP>"
#define MARK_MPI_WAIT "<waiting for MPI>"
#define MARK_DEVICE_WAIT "<waiting for GPU>"
#define MARK_UNKNOWN "<unknown>"
#define MARK_CUT "<stack cut>"

void profile_deinit(struct profile *profile);

/* Adds a warning, unless the profile has it already. */
void profile_warn(struct profile *profile, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds one value to a spread, which starts zeroed. */
void spread_add(struct spread *spread, double value);
/* Adds zeros until the spread has `count` values. */
void spread_pad(struct spread *spread, uint32_t count);

static inline double spread_sum(const struct spread *spread)
{
    return spread->mean * spread->count;
}

/* The CPU time of a line and of the system libraries that it called. */
static inline double line_seconds(const struct line *line)
{
    return line->self[METRIC_CPU] + line->library[METRIC_CPU];
}

static inline double line_wait_seconds(const struct line *line)
{
    return line->self[METRIC_WAIT] + line->library[METRIC_WAIT];
}

/* What ran, on one line. The caller frees it. */
char *profile_title(const struct profile *profile);

/* The share of the machine's cores that was in use during the elapsed time. It is negative if the
 * machine is not known, or there were several. */
double busy_share(const struct profile *profile);

/* The share of a region's time that an even spread of its work would save. */
double region_imbalance(const struct region *region);

/* The part of a stage's life that it did not spend waiting on a pipe. */
double stage_busy_seconds(const struct stage *stage);

/* Drops the parts that hold nothing, and puts the rest in the orders given above. */
void profile_tidy(struct profile *profile);

/* "sleep", "pipe read"... */
const char *wait_kind_name(enum wait_kind kind);

#endif
