/* A recording as its files hold it: addresses, not yet names. docs/formats.md
 * specifies the files. A recording starts zeroed but for `pool`, `with_times` and `coarse`. */
#ifndef SFPROF_RECORDING_RECORDING_H
#define SFPROF_RECORDING_RECORDING_H

#include "base/file.h"
#include "format.h"
#include "model/build.h"
#include "model/programs.h"
#include "recording/operations.h"
#include "recording/tables.h"

#define RUNS_FOLDER "runs"
#define RECORD_SUFFIX ".json"
#define MAX_RECORD_BYTES ((size_t)64 << 20)
#define NAMES_FOLDER "names"
#define BUILD_FILE "build.json"
#define ROOFLINE_FILE "roofline.json"

enum python_kind {
    NOT_PYTHON,
    PYTHON_FILE,    /* one of the user's */
    PYTHON_PACKAGE, /* installed, or of the standard library */
};

/* One build of an executable or library, under one base name; or some Python code. */
struct module {
    const char *key;      /* the build id, or failing that size and time; names the build */
    const char *build_id; /* or NULL */
    const char *name;
    VEC(const char *) paths;
    uint64_t size;
    uint64_t mtime_ns;
    bool program;
    bool runtime;
    enum python_kind python;
};

/* An offset in its module is its index in the recording times SFP_PYTHON_LINES, plus a line. */
struct python_function {
    const char *name;
    const char *file;
    uint32_t first_line;
    uint32_t module;
};

/* A module as one process loaded it. */
struct loaded {
    uint32_t module;
    const char *path;
};

struct address {
    uint32_t module; /* NONE for a mark */
    uint64_t offset; /* link-time address, or enum sfp_mark */
};

/* As one key. All marks have the same. */
static inline uint64_t packed_address(struct address address)
{
    return address.module == NONE ? 0 : SFP_ADDRESS(address.module + 1, address.offset);
}

/* A stack of one program. Its processes have mostly the same ones, so the recording holds each
 * once, after its parent. One with no parent is the program's empty stack. */
struct branch {
    struct address address;
    uint32_t parent;
};

/* Both addresses lie inside call instructions: the caller's, and the hook's. The recording holds
 * each pair once. */
struct call_pair {
    struct address from;
    struct address to;
};

struct child {
    struct sfp_child stored;
    const char *name;
};

/* Where a file was found. All are interned. */
struct file_place {
    const char *folder;
    const char *pack; /* the path of the pack in that folder which holds it, or NULL */
    const char *name;
};

/* The caller frees it. */
static inline char *file_path(struct file_place file)
{
    return format_text("%s/%s", file.pack ? file.pack : file.folder, file.name);
}

/* One process file: a process from its fork or exec to its exec or end. */
struct image {
    struct file_place file;
    struct sfp_header header;
    const char *host;
    const char *program;
    const char *record; /* or NULL */
    const char *job;    /* or NULL */
    const char
        *unread_python; /* the version of an interpreter whose frames were not read, or NULL */
    uint32_t ranks;     /* of the job, or 0 if that is not known */
    bool forked;        /* and did not exec */
    bool timed;         /* it has a time axis, which the first release did not record */
    VEC(const char *) arguments;
    VEC(struct loaded) modules;
    VEC(struct sfp_thread) threads;
    uint8_t *tables;        /* folded */
    double sampled_seconds; /* the CPU time of its samples */
    VEC(struct child) children;
    struct operations operations;
};

static inline const char *script_of(const struct image *image)
{
    return python_script(image->program, image->arguments.items, image->arguments.count);
}

/* Whether some of its calls may be missing, so that its counts are lower bounds. */
static inline bool lacks_calls(const struct image *image)
{
    return image->header.gaps & (SFP_GAP_CALLS | SFP_GAP_SPACE | SFP_GAP_STALE);
}

/* One `sfprof record`. */
struct record {
    const char *id;
    const char *outer; /* the id of the record that it ran under, or NULL */
    const char *command;
    const char *flow;    /* or NULL */
    const char *skipped; /* why the Flow was not run, or NULL */
    uint64_t start_ns;
    uint64_t wall_ns;
    uint64_t cpu_ns; /* what the kernel charged the command and all that it waited for */
    int status;      /* as a shell gives it; -1 until it ends */
    struct machine machine;
    const char *variables; /* those that set performance, as a JSON object; or NULL */
    uint32_t threads;      /* that OMP_NUM_THREADS or else the machine allowed, or 0 */
};

struct recording {
    struct strings *pool;
    bool with_times; /* samples are to be read with their times, which makes many more of them */
    bool coarse;     /* once there are very many, a thousandth of the recording is fine enough */
    uint64_t timed_samples;
    uint64_t earliest_ns; /* of the images so far */
    uint64_t latest_ns;
    VEC(struct image) images;
    VEC(struct record) records;
    VEC(struct module) modules;
    VEC(struct branch) branches;
    VEC(struct call_pair) call_pairs;
    struct tables tables; /* of the image that is being read */
    struct map branch_index;
    struct map call_pair_index;
    VEC(struct python_function) python_functions;
    struct map python_index;
    VEC(const char *) rooflines;    /* paths of roofline files */
    VEC(const char *) name_folders; /* and packs, where names are stored */
    VEC(const char *) kept_folders; /* where executables are kept */
    VEC(const char *) damaged;      /* a message for each file that was skipped */
    uint32_t unread_images;         /* the process files among those */
    struct map seen;                /* modules by key and name; their paths */
    struct build build;
    uint32_t builds_met;
    struct map outdated; /* the folders that a build file says to leave out */
};

/* files.c. Adds folders and those below them, or a build file alone. A file that is met twice, by
 * name, is added once. */
bool recording_add_folders(struct recording *recording, const char *const *folders, size_t count,
                           struct error *error);
/* Adds one process file, or a message to `damaged`. */
void recording_add_file(struct recording *recording, const char *path);
/* Removes the copies of the recording's binaries from a folder's kept/, if nothing is still
 * running. For when all the folder's names are stored. */
void recording_drop_kept(const struct recording *recording, const char *kept_folder);
void recording_deinit(struct recording *recording);

/* image.c: adds the process in `bytes`, which came from `file`. */
bool image_parse(struct recording *recording, struct file_place file, const struct bytes *bytes,
                 struct error *error);
void image_deinit(struct image *image);
bool is_wait_mark(struct address address);

/* addresses.c. These two add to the recording's `tables`. The first adds a node under `parent`,
 * which may be NONE, and gives its index. */
uint32_t image_add_node(struct recording *recording, const struct image *image, uint32_t parent,
                        struct address address, uint32_t thread);
void image_add_count(struct recording *recording, struct call_pair addresses, uint64_t calls);
/* Gives the image those tables. */
void image_set_tables(const struct recording *recording, struct image *image);

static inline struct address node_address(const struct recording *recording,
                                          const struct node *node)
{
    return recording->branches.items[node->branch].address;
}

/* record.c: the file of a record. The caller frees its path. */
char *record_path(const char *folder, const char *id);
bool record_read(const char *path, struct strings *pool, struct record *record,
                 struct error *error);
/* The same, from the file's bytes. */
bool record_parse(const char *path, const struct bytes *bytes, struct strings *pool,
                  struct record *record, struct error *error);
/* A record that has no machine is given this one, and this process's variables. The caller
 * frees the bytes. */
struct bytes record_file(const struct record *record);
bool record_write(const char *folder, const struct record *record, struct error *error);
void record_remove(const char *folder, const struct record *record);

/* build.c: reads a folder's build file, and the trials of threads beside it. */
bool build_read(struct recording *recording, const char *folder, struct error *error);

#endif
