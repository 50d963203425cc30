/* Holds memory of known sizes. The test finds each line by the name in its comment. */
#include "cases.h"

#include <signal.h>
#include <sys/mman.h>

#define MB ((size_t)1 << 20)

static void *volatile kept;

KEPT static void *sf_alloc(size_t size)
{
    void *block = malloc(size);
    CHECK(block);
    return block;
}

KEPT static float *sf_floatalloc2(size_t size)
{
    float *block = sf_alloc(size);
    NOT_LAST();
    return block;
}

KEPT static void *touched(void *block, size_t size)
{
    kept = memset(block, 1, size);
    __asm__ volatile("" : : : "memory");
    return block;
}

KEPT void peak(void)
{
    void *aligned = NULL;
    free(touched(sf_alloc(100 * MB), MB));                             /* before */
    void *field = touched(sf_floatalloc2(64 * MB), 64 * MB);           /* field */
    void *half = touched(calloc(48, MB), 24 * MB);                     /* half */
    void *grown = touched(realloc(touched(malloc(MB), 1), 8 * MB), 1); /* grown */
    CHECK(posix_memalign(&aligned, 4096, 65536) == 0);                 /* aligned */
    free(aligned);
    free(field);
    TIMES(50)
    free(touched(malloc(MB), 1)); /* after */
    free(grown);
    free(half);
}

KEPT void small(void)
{
    TIMES(500000)
    free(touched(malloc(100), 1)); /* passing */
    TIMES(500000)
    touched(malloc(200), 1); /* staying */
}

KEPT void churn(void)
{
    TIMES(2000000)
    free(touched(malloc(1000), 1)); /* churning */
}

/* Loops are given the same addresses again and again. */
KEPT void reuse(void)
{
    TIMES(50000)
    {
        void *first = touched(malloc(100000), 100000); /* first */
        free(touched(malloc(70000), 70000));           /* second */
        free(first);
    }
    for (int i = 0; i < 1000; i++) {
        void *block = touched(malloc(90000), 90000); /* sometimes */
        if (i % 100)
            free(block);
    }
    TIMES(1000)
    free(touched(malloc(80000), 80000)); /* brief */
    touched(malloc(20 * MB), 1);         /* last */
    raise(SIGKILL);
}

static void *passed;

/* Frees blocks of its own, and those that other threads leave. */
static void *pass_on(void *unused)
{
    for (int i = 0; i < 20000; i++) {
        void *block = touched(malloc(70000), 70000); /* shared */
        free(i % 8 ? block : __atomic_exchange_n(&passed, block, __ATOMIC_SEQ_CST));
    }
    return unused;
}

KEPT void passing(void)
{
    pthread_t ids[3];
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&ids[i], NULL, pass_on, NULL) == 0);
    pass_on(NULL);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_join(ids[i], NULL) == 0);
    touched(malloc(20 * MB), 1); /* end */
}

static void *hold(void *size)
{
    for (int i = 0; i < 2000; i++)
        free(touched(malloc(100000 + i), 1));
    return touched(malloc((size_t)size), 1); /* threads */
}

KEPT void threads(void)
{
    pthread_t ids[4];
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&ids[i], NULL, hold, (void *)(10 * MB)) == 0);
    for (int i = 0; i < 4; i++)
        CHECK(pthread_join(ids[i], NULL) == 0);
}

/* As the out-of-memory killer ends it. */
KEPT void killed(void)
{
    touched(malloc(80 * MB), 40 * MB); /* killed */
    usleep(600000);
    raise(SIGKILL);
}

KEPT void forked(void)
{
    void *block = touched(malloc(10 * MB), 1); /* parent */
    pid_t child = fork();
    if (child == 0) {
        free(block);
        touched(malloc(30 * MB), 1); /* child */
        _exit(0);
    }
    CHECK_CHILD(child);
    free(block);
}

KEPT void fault_pages(void){REPEAT_FOR(0.4,
                                       {
                                           char *pages = mmap(NULL, 16 * MB, PROT_READ | PROT_WRITE,
                                                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                                           madvise(pages, 16 * MB, MADV_NOHUGEPAGE);
                                           for (size_t at = 0; at < 16 * MB; at += 4096)
                                               ((volatile char *)pages)[at] = 1;
                                           munmap(pages, 16 * MB);
                                           puts("4096");
                                       })}

BURNER(compute, 0.3)

    KEPT void faults(void)
{
    fault_pages();
    compute();
}

int main(int argc, char **argv)
{
    CASE(peak)
    CASE(small)
    CASE(churn)
    CASE(reuse)
    CASE(passing)
    CASE(threads)
    CASE(killed)
    CASE(forked)
    CASE(faults)
    return NO_SUCH_CASE;
}
