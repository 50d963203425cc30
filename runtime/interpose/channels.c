/* The calls by which threads hand each other work: see sample/pool.h. */
#include "interpose/next.h"
#include "process.h"
#include "python/interpreter.h"
#include "sample/pool.h"

#include <pthread.h>
#include <semaphore.h>

/* glibc has it from 2.30, and C++'s timed waits call it. */
int pthread_cond_clockwait(pthread_cond_t *, pthread_mutex_t *, clockid_t, const struct timespec *);

DECLARE_NEXT_VERSION(pthread_cond_signal, "GLIBC_2.3.2")
DECLARE_NEXT_VERSION(pthread_cond_broadcast, "GLIBC_2.3.2")
DECLARE_NEXT_VERSION(pthread_cond_wait, "GLIBC_2.3.2")
DECLARE_NEXT_VERSION(pthread_cond_timedwait, "GLIBC_2.3.2")
DECLARE_NEXT(pthread_cond_clockwait)
DECLARE_NEXT(pthread_barrier_wait)
DECLARE_NEXT(sem_post)
DECLARE_NEXT(sem_wait)
DECLARE_NEXT(sem_timedwait)

/* Python's threads signal each other only to take turns. */
#define IS_FOLLOWED() (process_is_started() && !python_holds(__builtin_return_address(0)))

#define SIGNAL(name, channel)                                                                      \
    if (IS_FOLLOWED())                                                                             \
        pool_note_signal(channel);                                                                 \
    return NEXT(name)(channel)

#define WAIT(name, drained, channel, ...)                                                          \
    if (!IS_FOLLOWED())                                                                            \
        return NEXT(name)(channel, ##__VA_ARGS__);                                                 \
    pool_note_wait(channel, drained);                                                              \
    int result = NEXT(name)(channel, ##__VA_ARGS__);                                               \
    pool_note_waking(channel, result == 0);                                                        \
    return result

EXPORT int stand_in_pthread_cond_signal(pthread_cond_t *condition)
{
    SIGNAL(pthread_cond_signal, condition);
}
STAND_IN(pthread_cond_signal, "GLIBC_2.3.2");

EXPORT int stand_in_pthread_cond_broadcast(pthread_cond_t *condition)
{
    SIGNAL(pthread_cond_broadcast, condition);
}
STAND_IN(pthread_cond_broadcast, "GLIBC_2.3.2");

EXPORT int stand_in_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    WAIT(pthread_cond_wait, true, condition, mutex);
}
STAND_IN(pthread_cond_wait, "GLIBC_2.3.2");

EXPORT int stand_in_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                           const struct timespec *until)
{
    WAIT(pthread_cond_timedwait, true, condition, mutex, until);
}
STAND_IN(pthread_cond_timedwait, "GLIBC_2.3.2");

EXPORT int stand_in_pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                           clockid_t clock, const struct timespec *until)
{
    WAIT(pthread_cond_clockwait, true, condition, mutex, clock, until);
}
STAND_IN(pthread_cond_clockwait, "GLIBC_2.30");

/* It moved from libpthread to libc, and got a new version there. */
EXPORT extern __typeof__(pthread_cond_clockwait) stand_in_moved_clockwait
    __attribute__((alias("stand_in_pthread_cond_clockwait")));
__asm__(".symver stand_in_moved_clockwait, pthread_cond_clockwait@GLIBC_2.34");

EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    if (!IS_FOLLOWED())
        return NEXT(pthread_barrier_wait)(barrier);
    pool_note_signal(barrier);
    pool_note_wait(barrier, true);
    int result = NEXT(pthread_barrier_wait)(barrier);
    pool_note_waking(barrier, true);
    return result;
}

EXPORT int sem_post(sem_t *semaphore)
{
    SIGNAL(sem_post, semaphore);
}

static bool is_empty(sem_t *semaphore)
{
    int value = 0;
    sem_getvalue(semaphore, &value);
    return value <= 0;
}

EXPORT int sem_wait(sem_t *semaphore)
{
    WAIT(sem_wait, is_empty(semaphore), semaphore);
}

EXPORT int sem_timedwait(sem_t *semaphore, const struct timespec *until)
{
    WAIT(sem_timedwait, is_empty(semaphore), semaphore, until);
}
