/* The layout of a process file, shared by the runtime and the analyzer.
 * docs/formats.md specifies the recording around it.
 *
 * A file is a header and then chunks, little-endian and 8-byte aligned. The
 * runtime writes it in place through a shared mapping, so it must read as whole
 * at every instant: nothing moves, space starts zeroed, and the field that
 * makes a record visible is stored last. */
#ifndef SFPROF_FORMAT_H
#define SFPROF_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#define SFP_MAGIC "SFPROF\r\n"
#define SFP_VERSION 1
#define SFP_SUFFIX ".sfp"
#define SFP_DEFAULT_FOLDER "sfprof.data"
/* Holds copies of the user's programs and libraries until their names are stored. Each is named
 * by its build id (lower-case hex), or failing that NAME.SIZE.MTIME. */
#define SFP_KEPT_FOLDER "kept"

/* What `sfprof record` tells the runtime. */
#define SFP_ENV_FOLDER "SFPROF_DIR"    /* absolute path of the recording */
#define SFP_ENV_RECORD "SFPROF_RECORD" /* id of the record; unset in a run by hand */
#define SFP_ENV_WAITS "SFPROF_WAITS"   /* "0" turns the sampling of waits off */
/* Set by the SCons tool: lines that give a program's path, and then that of the build to run. */
#define SFP_ENV_SUBSTITUTES "SFPROF_SUBSTITUTES"
/* Set by the user: "1" treats the folder as if it were on a network file system. */
#define SFP_ENV_COPY "SFPROF_COPY"

enum sfp_state {
    SFP_RUNNING = 0, /* or killed */
    SFP_EXITED = 1,
    SFP_REPLACED = 2, /* by exec */
};

/* Reasons why a file holds less than what happened. */
enum sfp_gap {
    SFP_GAP_CALLS = 1 << 0,     /* calls were dropped, so counts are lower bounds */
    SFP_GAP_SPACE = 1 << 1,     /* the file could not grow */
    SFP_GAP_TIMER = 1 << 2,     /* a thread got no CPU timer */
    SFP_GAP_SIGNAL = 1 << 3,    /* the program blocked or took the sampling signal */
    SFP_GAP_WAITS = 1 << 4,     /* waits were asked for and could not be sampled */
    SFP_GAP_WAITS_OFF = 1 << 5, /* waits were not asked for */
    SFP_GAP_STALE = 1 << 6,     /* the file is a copy, made before the process ended */
    SFP_GAP_HEAP = 1 << 7,      /* some blocks of memory could not be followed */
};

/* Totals are the kernel's own, for the process since its fork: they run on
 * across exec, and the reader subtracts those of the image before. They are
 * refreshed while the process runs, and last when it ends. */
struct sfp_header {
    char magic[8]; /* stored last */
    uint32_t version;
    uint32_t header_size; /* offset of the first chunk */
    uint64_t used;        /* offset of the end of the last chunk; never past the file's end */
    uint32_t pid;
    uint32_t parent_pid;
    uint64_t birth_ticks; /* starttime of /proc/PID/stat: with host and pid, names the process */
    int32_t rank;         /* MPI rank, or -1 */
    uint32_t state;       /* enum sfp_state */
    uint32_t gaps;        /* enum sfp_gap */
    uint32_t period_ns;   /* mean CPU time between samples, at its longest */
    uint64_t start_ns;    /* CLOCK_REALTIME when this image began to record */
    uint64_t wall_ns;     /* since start_ns, by the monotonic clock */
    uint64_t cpu_ns;      /* total, user and system */
    uint64_t system_ns;   /* total, the part of cpu_ns spent in the kernel */
    uint64_t read_bytes;  /* total: rchar, less the runtime's own and that of reaped children */
    uint64_t written_bytes;
    uint64_t peak_bytes;    /* peak resident memory of this image */
    uint64_t paused_cpu_ns; /* CPU time of this image under moncontrol(0) */
    uint64_t lost_samples;
    uint64_t stdin_pipe; /* inode of the pipe on descriptor 0 at the start, or 0 */
    uint64_t stdout_pipe;
};

enum sfp_chunk_kind {
    SFP_CHUNK_PENDING = 0, /* reserved and not yet filled: skipped */
    SFP_CHUNK_FACTS = 1,
    SFP_CHUNK_MODULE = 2,
    SFP_CHUNK_THREAD = 3,
    SFP_CHUNK_ARCS = 4,
    SFP_CHUNK_NODES = 5,
    SFP_CHUNK_PADDING = 6,
    SFP_CHUNK_VALUES = 7,
    SFP_CHUNK_HEAP = 8,
    SFP_CHUNK_HOLDERS = 9,
    SFP_CHUNK_SNAPSHOTS = 10,
    SFP_CHUNK_EXCHANGES = 11, /* these two are laid out in format_operations.h */
    SFP_CHUNK_DEVICE = 12,
    SFP_CHUNK_CHILD = 13,
    SFP_CHUNK_PYTHON = 14,
    SFP_CHUNK_KINDS
};

/* `size` is stored before the header's `used` covers the chunk, and `kind`
 * after its contents. Readers skip kinds that they do not know. */
struct sfp_chunk {
    uint32_t kind;
    uint32_t owner; /* MODULE, PYTHON: its number, from 1. Else any thread's, from 0 (main) */
    uint64_t size;  /* with this struct; a multiple of 8 */
};

/* A FACTS chunk is NUL-terminated "key=value" strings, then NULs:
 *   host      the host's name
 *   program   absolute path of the executable
 *   arg       one for each word of the command line, in order
 *   record    the value of SFP_ENV_RECORD, if set
 *   job       the same for all ranks of one MPI job and no other, if a rank
 *   ranks     how many that job has, if its launcher says
 *   timed     "1" if the runtime writes VALUES chunks
 *   forked    "1" if this image was made by fork, and not by exec
 *   unread_python  the version of an interpreter whose frames cannot be read
 * There may be several such chunks. */

enum sfp_module_flag {
    SFP_MODULE_PROGRAM = 1 << 0,
    SFP_MODULE_RUNTIME = 1 << 1, /* libsfprof itself */
};

/* A MODULE chunk is this struct and then the absolute, NUL-terminated path
 * ("[vdso]" for the kernel's). It is written before any address names it. A
 * number is never given to another file, even at the same load address. */
struct sfp_module {
    uint64_t bias;      /* run-time address less link-time address */
    uint64_t file_size; /* with mtime_ns, names a file that has no build id; else may be 0 */
    uint64_t mtime_ns;
    uint32_t flags; /* enum sfp_module_flag */
    uint32_t build_id_size;
    uint8_t build_id[32];
};

/* A THREAD chunk. Once a process has had many threads, a new one takes over the
 * record of one that ended, so that the file does not grow with their number. */
struct sfp_thread {
    uint32_t tid;         /* of the latest thread */
    uint32_t threads;     /* how many have used this record */
    uint64_t runnable_ns; /* queued for a core, in this image */
};

/* An ARCS chunk is an array of these, in any order. One pair of addresses may
 * recur in many chunks, and its counts add. A slot with `to` of 0 is empty.
 * Addresses are run-time ones, in the low SFP_OFFSET_BITS bits; higher bits
 * are the runtime's own. */
struct sfp_arc {
    uint64_t from; /* return address in the caller */
    uint64_t to;   /* return address of the hook, in the callee; stored last */
    uint64_t count;
    uint32_t from_module; /* 0 when in no module */
    uint32_t to_module;
};

/* A NODES chunk is an array of these: part of a tree of one thread's stacks.
 * A slot with `address` of 0 is empty. Equal stacks may recur, and add. */
struct sfp_node {
    uint64_t address; /* SFP_ADDRESS(); stored last */
    uint64_t ns;      /* of the samples that ended here: CPU, or blocked under a wait mark */
    uint32_t parent;  /* file offset / 8 of the caller's node, which lies earlier; 0 at a root */
    uint32_t samples; /* saturates */
};

/* What a value measures. Readers skip those that they do not know. */
enum sfp_metric {
    /* Nanoseconds. A node's `ns` is the whole, and these values say when it was spent. */
    SFP_METRIC_CPU = 0,
    SFP_METRIC_WAIT = 1,
    SFP_METRIC_SYSTEM = 2, /* nanoseconds: the part of the CPU time that was the kernel's */
    SFP_METRIC_FAULTS = 3,
    SFP_METRIC_ALLOCATED = 4, /* bytes */
    SFP_METRIC_ALLOCATIONS = 5,
    /* Nanoseconds of CPU time in runs of an OpenMP region, under the first address of its body. */
    SFP_METRIC_TEAM_WORK = 6,    /* of all its threads */
    SFP_METRIC_TEAM_LONGEST = 7, /* of the busiest in each run */
    SFP_METRIC_TEAM_HELD = 8,    /* that, times the number of threads */
    SFP_METRIC_FREED = 9,        /* bytes, under the stack that allocated them */
    SFP_METRICS
};

/* A VALUES chunk is an array of these: how much of a metric a stack had in one bin of time.
 * A slot with `node` of 0 is empty. Equal slots add.
 *
 * A bin lasts 2^(SFP_BIN_BITS + level) ns, and they count from the header's `start_ns`. When a
 * run outgrows SFP_BINS of them, they merge in pairs, so the file does not grow with time. */
struct sfp_value {
    uint32_t node; /* file offset / 8; stored last */
    uint8_t metric;
    uint8_t level;
    uint16_t bin;
    uint64_t value;
};
#define SFP_BIN_BITS 22
#define SFP_BINS 256

/* The HEAP chunk: the greatest sum of live blocks so far. */
struct sfp_heap {
    uint64_t peaks; /* how often that has risen */
    uint64_t peak_bytes;
    uint64_t peak_ns; /* since `start_ns` */
};

struct sfp_holding {
    uint64_t bytes;
    uint64_t touched_bytes; /* the part that has been seen in memory */
};

/* A HOLDERS chunk is an array of these: the live blocks that one stack asked for. `at_peak` is
 * copied from `now` before the first change after a peak. So it holds only if `peaks` is the HEAP
 * chunk's, and otherwise `now` is what was live at the peak. A slot with `node` of 0 is empty. */
struct sfp_holder {
    uint64_t node; /* file offset / 8 */
    uint64_t peaks;
    struct sfp_holding now;
    struct sfp_holding at_peak;
};

/* A SNAPSHOTS chunk is an array of these: the general registers at some of one thread's CPU
 * samples, drawn evenly from all. A slot with `address` of 0 is empty. */
struct sfp_snapshot {
    uint64_t address; /* SFP_ADDRESS() of the interrupted instruction; stored last */
    uint64_t age_ns;  /* since `start_ns` */
    /* In DWARF's order. One that is too large for an address may hold the user's data, and is 0. */
    int64_t registers[16];
};

enum sfp_child_flag {
    SFP_CHILD_UNPRELOADED = 1 << 0, /* its environment lacked the runtime, or its folder */
};

/* A CHILD chunk is this struct and then the NUL-terminated base name of a program. It tells of a
 * child that was waited for; or, with the process's own pid and no time, of an exec that was tried.
 * A child of fork has its own file, and here no name, flags or start. */
struct sfp_child {
    uint32_t pid;      /* 0 for the shell of system or popen, whose name is its command's */
    uint32_t flags;    /* enum sfp_child_flag */
    uint64_t start_ns; /* since the header's */
    uint64_t cpu_ns;   /* with that of all that it waited for */
};

/* A node's address is a module's number above a link-time address. That lies
 * inside the instruction meant: it is the interrupted one's own address, or a
 * return address less 1 (for a blocked thread too). */
#define SFP_OFFSET_BITS 48
#define SFP_ADDRESS(module, offset) ((uint64_t)(module) << SFP_OFFSET_BITS | (uint64_t)(offset))
#define SFP_MODULE_OF(address) ((uint32_t)((address) >> SFP_OFFSET_BITS))
#define SFP_OFFSET_OF(address) ((address) & ((UINT64_C(1) << SFP_OFFSET_BITS) - 1))

/* A PYTHON chunk is this struct and then the NUL-terminated name of a function, and its file's. It
 * is written before any address names it. */
struct sfp_python_function {
    uint64_t file_size; /* these two are 0 if the file may not be what the interpreter read */
    uint64_t mtime_ns;
    uint32_t first_line;
    uint32_t unused;
};

/* The upper half of module 0 holds Python frames: a function's number, above a line or 0. */
#define SFP_PYTHON_FUNCTIONS (1 << 23)
#define SFP_PYTHON_LINES (1 << 24)
#define SFP_PYTHON_ADDRESS(function, line)                                                         \
    (((uint64_t)(function) + SFP_PYTHON_FUNCTIONS) * SFP_PYTHON_LINES + (line))
#define SFP_PYTHON_FUNCTION_OF(address) ((address) / SFP_PYTHON_LINES % SFP_PYTHON_FUNCTIONS)
#define SFP_PYTHON_LINE_OF(address) ((address) % SFP_PYTHON_LINES)

static inline bool sfp_is_python(uint64_t address)
{
    return address >> (SFP_OFFSET_BITS - 1) == 1;
}

/* Its lower half holds marks, which are not code. */
enum sfp_mark {
    SFP_MARK_UNKNOWN = 1,   /* code in no module, such as a JIT's */
    SFP_MARK_CUT = 2,       /* root: outer frames were lost */
    SFP_MARK_UNSAMPLED = 3, /* leaf: CPU time that no sample saw */
    SFP_MARK_PROFILER = 4,  /* leaf: CPU time of the handler and the watcher */
    SFP_MARK_DENORMAL = 5,  /* leaf, under an instruction: CPU samples that met subnormals */
    SFP_MARK_SIGNAL = 6,    /* between an interrupted frame and the program's signal handler */
    SFP_MARK_ASKED = 7, /* between a stack that asked for work and that of the thread that did it */
    SFP_MARK_PYTHON = 8,       /* the interpreter's own code, called by native code */
    SFP_MARK_PYTHON_START = 9, /* the same, in a thread that has no Python frame */

    /* Leaves under a blocked stack, by what it waited for. */
    SFP_MARK_WAIT_SLEEP = 16,
    SFP_MARK_WAIT_PIPE_READ = 17,
    SFP_MARK_WAIT_PIPE_WRITE = 18,
    SFP_MARK_WAIT_DISK = 19, /* regular files, and page faults */
    SFP_MARK_WAIT_LOCK = 20, /* futexes and file locks */
    SFP_MARK_WAIT_POLL = 21, /* poll, select, epoll, sockets and terminals */
    SFP_MARK_WAIT_CHILD = 22,
    SFP_MARK_WAIT_OTHER = 23,
};

#endif
