/* Follows threads from start to end. One made some other way is adopted at its
 * first counted call. */
#include "interpose/next.h"
#include "process.h"
#include "python/interpreter.h"
#include "sample/sampler.h"

#include <pthread.h>
#include <unistd.h>

/* As in <threads.h>, which glibc has from 2.28. */
int thrd_create(pthread_t *id, void *(*routine)(void *), void *argument);

DECLARE_NEXT(pthread_create)
DECLARE_NEXT(thrd_create)
DECLARE_NEXT(sigaltstack)

/* Its value is the number of rounds of destructors that a thread has left. */
static pthread_key_t ending;
static bool has_key;

/* Other keys' destructors are the program's code, so ours waits for the last round. */
static void end(void *rounds)
{
    if ((uintptr_t)rounds > 1) {
        pthread_setspecific(ending, (char *)rounds - 1);
    } else if (process_is_recording()) {
        uint64_t mask = signals_block();
        thread_end();
        signals_restore(mask);
    }
}

static void create_key(void)
{
    has_key = pthread_key_create(&ending, end) == 0;
}

/* A C11 routine returns an int, which passes through in the same register. */
static void *begin(void *context)
{
    struct thread *thread = context;
    void *(*routine)(void *) = thread->routine;
    uint64_t mask = signals_block();
    thread_end(); /* a signal handler's call may have had it adopted already */
    /* glibc puts a thread's descriptor within a page or so of the top of its stack. */
    uintptr_t top = pthread_self();
    thread->own_stack = (struct span){top - thread->stack_size + 2 * PAGE_BYTES, top};
    thread_begin(thread);
    signals_restore(mask & ~SAMPLE_SIGNAL_BIT);
    pthread_setspecific(ending, (void *)sysconf(_SC_THREAD_DESTRUCTOR_ITERATIONS));
    return routine(thread->argument);
}

static size_t stack_size(const pthread_attr_t *attributes)
{
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    size_t size = 0;
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

static struct thread *reserve(const pthread_attr_t *attributes, void *routine, void *argument)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!process_start() || pthread_once(&once, create_key) != 0 || !has_key)
        return NULL;
    uint64_t mask = signals_block();
    struct thread *thread = thread_reserve();
    signals_restore(mask);
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
        thread->stack_size = stack_size(attributes);
        if (!python_holds(routine))
            pool_note_creation(thread);
    }
    return thread;
}

static int created(struct thread *thread, int error)
{
    sampler_take_signal();
    if (error)
        STORE(thread->state, THREAD_ENDED);
    return error;
}

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument)
{
    struct thread *thread = reserve(attributes, routine, argument);
    return thread ? created(thread, NEXT(pthread_create)(id, attributes, begin, thread))
                  : NEXT(pthread_create)(id, attributes, routine, argument);
}

EXPORT int thrd_create(pthread_t *id, void *(*routine)(void *), void *argument)
{
    struct thread *thread = reserve(NULL, routine, argument);
    return thread ? created(thread, NEXT(thrd_create)(id, begin, thread))
                  : NEXT(thrd_create)(id, routine, argument);
}

EXPORT int sigaltstack(const stack_t *wanted, stack_t *before)
{
    struct thread *thread = this_thread;
    if (!thread || !process_is_recording())
        return NEXT(sigaltstack)(wanted, before);
    uint64_t mask = signals_block();
    signal_stack_leave(&thread->signal_stack);
    int result = NEXT(sigaltstack)(wanted, before);
    signal_stack_enter(&thread->signal_stack);
    signals_restore(mask);
    return result;
}
