/* The kernel, without libc. All here is safe in the hook, in a signal handler
 * and in the watcher: it touches no errno, vector register or thread storage. */
#ifndef SFPROF_SYS_H
#define SFPROF_SYS_H

#include "base/machine.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

/* SYS(name, up to six arguments) returns -errno on failure. */
#define SYS(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(name, a, b, c, d, e, f, ...)                                                    \
    machine_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define ADD(place, value) __atomic_fetch_add(&(place), value, __ATOMIC_SEQ_CST)
#define SET_BITS(place, bits) __atomic_fetch_or(&(place), bits, __ATOMIC_SEQ_CST)
#define CLEAR_BITS(place, bits) __atomic_fetch_and(&(place), ~(bits), __ATOMIC_SEQ_CST)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
/* For a large static variable that starts zeroed. These lie apart, so that the small ones share a
 * few pages: each page that a short process touches costs it a fault. */
#define LARGE __attribute__((section(".lbss")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define MS INT64_C(1000000) /* in nanoseconds */
#define SECOND (1000 * MS)

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* `unit` is a power of two. */
static inline size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) & ~(unit - 1);
}

static inline uint64_t scramble(uint64_t value)
{
    value *= UINT64_C(0x9e3779b97f4a7c15);
    return value ^ value >> 32;
}

static inline struct timespec to_timespec(int64_t ns)
{
    return (struct timespec){ns / SECOND, ns % SECOND};
}

/* Nanoseconds, or -1 if the clock has gone with its thread. */
int64_t clock_ns(clockid_t clock);
clockid_t thread_clock(int tid);

/* Zeroed pages, or NULL. */
void *pages_new(size_t size);
/* The same, but a forked child finds them zeroed again. */
void *pages_new_uninherited(size_t size);
/* A shared mapping of part of a file, or NULL. */
void *pages_of_file(long fd, size_t offset, size_t size);

/* Blocks every signal, and returns the mask to restore. */
uint64_t signals_block(void);
void signals_restore(uint64_t mask);

/* Starts zeroed. Held only with signals blocked, so no handler finds its own
 * thread inside. The order is process, watcher, threads, modules, heap, store. */
struct lock {
    int state;
};
void lock(struct lock *lock);
void unlock(struct lock *lock);

long file_open(const char *path, int flags);
long file_status(const char *path, struct stat *status);
/* Reads a file of /proc, and adds a NUL. Returns its length, or -errno. */
long file_read(const char *path, char *buffer, size_t size);
/* The same for /proc/self/task/TID/NAME. Linux has /proc/thread-self only from 3.17. */
long thread_read(int tid, const char *name, char *buffer, size_t size);
/* Reads all of `size` bytes from an offset. */
bool file_read_at(long fd, uint64_t offset, void *buffer, size_t size);
/* Calls `visit` with each name in a folder of /proc that starts with a digit. */
void folder_each_number(const char *path, void (*visit)(const char *, void *), void *context);
/* Returns 0 or -errno. */
long file_write(long fd, const void *data, size_t size);
/* Runs `action`, which returns -errno on failure and leaves nothing open. If the program has used
 * up its descriptors, runs it again in a short-lived thread that has descriptors of its own. */
long with_a_descriptor(long (*action)(void *), void *context);
/* Whether a file may reach this size: one that tries to pass the limit brings SIGXFSZ. */
bool file_size_allowed(uint64_t size);

/* Bytes moved by file_read() and file_write(), which are not the program's. */
struct traffic {
    uint64_t read;
    uint64_t written;
};
extern struct traffic own_traffic;

#endif
