#include "fatal.h"

#include "base/sys.h"

#include <signal.h>

static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS,  SIGFPE, SIGUSR1,
                            SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ};

static void (*before_death)(void);

static void on_signal(int number, siginfo_t *info, void *context)
{
    before_death();
    const struct signal_action by_default = {0};
    SYS(rt_sigaction, number, &by_default, NULL, sizeof by_default.mask);
    /* It arrives as the handler returns, so a core file shows the program's own registers. */
    if (SYS(rt_tgsigqueueinfo, SYS(getpid), SYS(gettid), number, info) < 0)
        SYS(tgkill, SYS(getpid), SYS(gettid), number);
    ((ucontext_t *)context)->uc_sigmask.__val[0] &= ~(1UL << (number - 1));
}

static void catch_if_default(int number)
{
    const struct signal_action ours = {on_signal,
                                       SA_SIGINFO | SA_RESTART | SA_ONSTACK | SIGNAL_HAS_RESTORER,
                                       machine_signal_return, UINT64_MAX};
    struct signal_action now = {0};
    SYS(rt_sigaction, number, NULL, &now, sizeof now.mask);
    if (now.handler == SIG_DFL)
        SYS(rt_sigaction, number, &ours, NULL, sizeof ours.mask);
}

void fatal_signals_catch(void (*on_death)(void))
{
    /* The kernel spares the first process of a container the default actions. */
    if (before_death || SYS(getpid) == 1)
        return;
    STORE(before_death, on_death);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        catch_if_default(fatal[i]);
}

void fatal_signal_recatch(int number)
{
    for (size_t i = 0; LOAD(before_death) && i < COUNT_OF(fatal); i++)
        if (fatal[i] == number)
            catch_if_default(number);
}

bool fatal_is_handler(const void *handler)
{
    return handler == on_signal;
}
