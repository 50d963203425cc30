#include "base/sys.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

struct traffic own_traffic;

int64_t clock_ns(clockid_t clock)
{
    struct timespec time = {0};
    return SYS(clock_gettime, clock, &time) < 0 ? -1 : time.tv_sec * SECOND + time.tv_nsec;
}

clockid_t thread_clock(int tid)
{
    enum { SCHEDULER_TIME = 2, OF_THREAD = 4 };
    return (clockid_t)(~(unsigned)tid << 3 | OF_THREAD | SCHEDULER_TIME);
}

static void *map(size_t size, int flags, long fd, size_t offset)
{
    long address = SYS(mmap, 0, size, PROT_READ | PROT_WRITE, flags, fd, offset);
    return address < 0 ? NULL : (void *)address;
}

void *pages_new(size_t size)
{
    return map(size, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void *pages_new_uninherited(size_t size)
{
    void *pages = pages_new(size);
    if (pages)
        SYS(madvise, pages, size, 18); /* MADV_WIPEONFORK, from Linux 4.14 */
    return pages;
}

void *pages_of_file(long fd, size_t offset, size_t size)
{
    void *pages = map(size, MAP_SHARED, fd, offset);
    if (pages)
        SYS(madvise, pages, size, MADV_RANDOM); /* there is nothing to read ahead */
    return pages;
}

uint64_t signals_block(void)
{
    uint64_t all = UINT64_MAX, before = 0;
    SYS(rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    return before;
}

void signals_restore(uint64_t mask)
{
    SYS(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

enum { FREE, HELD, WANTED };

void lock(struct lock *lock)
{
    if (__sync_bool_compare_and_swap(&lock->state, FREE, HELD))
        return;
    while (__atomic_exchange_n(&lock->state, WANTED, __ATOMIC_ACQUIRE) != FREE)
        SYS(futex, &lock->state, FUTEX_WAIT_PRIVATE, WANTED);
}

void unlock(struct lock *lock)
{
    if (__atomic_exchange_n(&lock->state, FREE, __ATOMIC_RELEASE) == WANTED)
        SYS(futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
}

long file_open(const char *path, int flags)
{
    return SYS(openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
}

long file_status(const char *path, struct stat *status)
{
    *status = (struct stat){0};
    return SYS(newfstatat, AT_FDCWD, path, status, 0);
}

long file_read(const char *path, char *buffer, size_t size)
{
    buffer[0] = '\0';
    long fd = file_open(path, O_RDONLY);
    if (fd < 0)
        return fd;
    long length = SYS(read, fd, buffer, size - 1);
    SYS(close, fd);
    if (length > 0) {
        buffer[length] = '\0';
        ADD(own_traffic.read, length);
    }
    return length;
}

long thread_read(int tid, const char *name, char *buffer, size_t size)
{
    char path[64];
    text_format(path, sizeof path, "/proc/self/task/%ld/%s", (long)tid, name);
    return file_read(path, buffer, size);
}

bool file_read_at(long fd, uint64_t offset, void *buffer, size_t size)
{
    long length = SYS(pread64, fd, buffer, size, offset);
    ADD(own_traffic.read, larger(length, 0));
    return length == (long)size;
}

void folder_each_number(const char *path, void (*visit)(const char *, void *), void *context)
{
    long fd = file_open(path, O_RDONLY | O_DIRECTORY);
    _Alignas(struct dirent64) char entries[512] = {0};
    for (long size; (size = SYS(getdents64, fd, entries, sizeof entries)) > 0;) {
        const struct dirent64 *entry;
        for (long at = 0; at < size; at += entry->d_reclen) {
            entry = (const struct dirent64 *)(entries + at);
            if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9')
                visit(entry->d_name, context);
        }
    }
    SYS(close, fd);
}

long file_write(long fd, const void *data, size_t size)
{
    if (!file_size_allowed(larger(SYS(lseek, fd, 0, SEEK_CUR), 0) + size))
        return -EFBIG;
    for (size_t done = 0; done < size;) {
        long length = SYS(write, fd, (const char *)data + done, size - done);
        if (length <= 0)
            return length ? length : -EIO;
        ADD(own_traffic.written, length);
        done += length;
    }
    return 0;
}

struct errand {
    long (*action)(void *);
    void *context;
    long result;
};

static int run_errand(void *stack_top)
{
    struct errand *errand = stack_top;
    SYS(close, 0);
    errand->result = errand->action(errand->context);
    return 0;
}

long with_a_descriptor(long (*action)(void *), void *context)
{
    enum { STACK_BYTES = 8 * PAGE_BYTES };
    long result = action(context);
    uint8_t *stack = result == -EMFILE ? pages_new(STACK_BYTES + PAGE_BYTES) : NULL;
    if (!stack)
        return result;
    struct errand *errand = (struct errand *)(stack + STACK_BYTES);
    *errand = (struct errand){action, context, result};
    machine_clone(CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_VFORK, errand, NULL,
                  run_errand);
    result = errand->result;
    SYS(munmap, stack, STACK_BYTES + PAGE_BYTES);
    return result;
}

bool file_size_allowed(uint64_t size)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    SYS(getrlimit, RLIMIT_FSIZE, &limit);
    return size <= limit.rlim_cur;
}
