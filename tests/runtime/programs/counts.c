/* Calls whose number is known. */
#include "cases.h"

#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <threads.h>

/* clang-format off */
#define TEN(f, p) f(p##0) f(p##1) f(p##2) f(p##3) f(p##4) f(p##5) f(p##6) f(p##7) f(p##8) f(p##9)
#define TWENTY(f, p) TEN(f, p##0) TEN(f, p##1)
#define SIXTY(f, p) TWENTY(f, p) TEN(f, p##2) TEN(f, p##3) TEN(f, p##4) TEN(f, p##5)
#define LISTED(name) name,
#define CALLED(name) name();
#define SITE(name) KEPT void name(void) { __asm__ volatile("# " #name); for (int i = 0; i < 60; i++) TIMES(i + 1) targets[i](); }

SIXTY(COUNTED, target)
void (*volatile targets[])(void) = {SIXTY(LISTED, target)};
TWENTY(SITE, site)
KEPT void table(void) { TWENTY(CALLED, site) NOT_LAST(); }

COUNTED(shared)
COUNTED(at_thread_end)
COUNTED(in_child)
/* clang-format on */

static pthread_key_t key;

static void end_thread(void *unused)
{
    (void)unused;
    at_thread_end();
    NOT_LAST();
}

static void *call_a_million(void *unused)
{
    pthread_setspecific(key, &key);
    TIMES(1000000)
    shared();
    return unused;
}

static int call_from_c11(void *unused)
{
    call_a_million(unused);
    return 7;
}

KEPT void threads(void)
{
    pthread_t ids[3];
    thrd_t c11;
    int result = 0;
    pthread_key_create(&key, end_thread);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&ids[i], NULL, call_a_million, NULL) == 0);
    CHECK(thrd_create(&c11, call_from_c11, NULL) == thrd_success);
    for (int i = 0; i < 3; i++)
        pthread_join(ids[i], NULL);
    CHECK(thrd_join(c11, &result) == thrd_success && result == 7);
}

static volatile sig_atomic_t handled;

/* Each time, it reaches arcs that the interrupted code is about to add too. */
static void on_alarm(int number)
{
    (void)number;
    handled++;
    table();
    NOT_LAST();
}

static void *fill_a_new_table(void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    table();
    sigfillset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    return unused;
}

KEPT void handlers(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    signal(SIGALRM, on_alarm);
    int tables = 0;
    for (; tables < 40; tables++) {
        pthread_t id;
        CHECK(pthread_create(&id, NULL, fill_a_new_table, NULL) == 0);
        struct itimerval once = {.it_value.tv_usec = 1 + 20L * tables};
        setitimer(ITIMER_REAL, &once, NULL);
        pthread_join(id, NULL);
    }
    printf("%d %d\n", tables, (int)handled);
}

KEPT void bare_clone(void)
{
    for (int round = 0; round < 2; round++) {
        pid_t child = round ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : -1;
        TIMES(child ? 10 : 1000)
        shared();
        if (child == 0) {
            in_child();
            _exit(0);
        }
        if (child > 0)
            CHECK_CHILD(child);
    }
}

/* These run before libc is ready, and before the runtime's constructor. */
COUNTED(very_early)

static void call_early(void)
{
    TIMES(5)
    very_early();
}

__attribute__((section(".preinit_array"), used)) static void (*const preinit)(void) = call_early;

__attribute__((destructor)) void very_late(void)
{
    NOT_LAST();
}

int main(int argc, char **argv)
{
    CASE(table)
    CASE(threads)
    CASE(handlers)
    CASE(bare_clone)
    return NO_SUCH_CASE;
}
