/* The program sees the default action where fatal.h has put its handler. */
#include "fatal.h"
#include "interpose/next.h"

#include <signal.h>

DECLARE_NEXT(sigaction)

EXPORT int sigaction(int number, const struct sigaction *wanted, struct sigaction *before)
{
    int result = NEXT(sigaction)(number, wanted, before);
    if (result == 0 && before && fatal_is_handler(before->sa_handler))
        *before = (struct sigaction){.sa_handler = SIG_DFL};
    if (result == 0 && wanted)
        fatal_signal_recatch(number);
    return result;
}

#define SET_HANDLER(name)                                                                          \
    DECLARE_NEXT(name)                                                                             \
    EXPORT sighandler_t name(int number, sighandler_t wanted)                                      \
    {                                                                                              \
        sighandler_t before = NEXT(name)(number, wanted);                                          \
        fatal_signal_recatch(number);                                                              \
        return fatal_is_handler(before) ? SIG_DFL : before;                                        \
    }

SET_HANDLER(signal)
SET_HANDLER(__sysv_signal) /* what `signal` means under -std=c99 */
