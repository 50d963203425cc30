#include "cli/screen.h"

#include "base/memory.h"
#include "report/utf8.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static struct {
    const char *volatile leave; /* NULL unless the terminal is held */
    bool has_keys;
    struct termios modes;
} held;

bool screen_exists(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDOUT_FILENO) && kind && *kind && strcmp(kind, "dumb") != 0;
}

struct screen_size screen_size(void)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return (struct screen_size){size.ws_row, size.ws_col};
}

void screen_write(const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        ssize_t written = write(STDOUT_FILENO, text, left);
        if (written < 0 && errno != EINTR)
            return;
        text += written < 0 ? 0 : written;
        left -= written < 0 ? 0 : (size_t)written;
    }
}

/* A signal handler calls this. */
void screen_release(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    if (held.leave) {
        screen_write(held.leave);
        if (held.has_keys)
            tcsetattr(STDIN_FILENO, TCSANOW, &held.modes);
    }
    held.leave = NULL;
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void on_signal(int number)
{
    int cause = errno;
    if (number != SIGWINCH) {
        screen_release();
        struct sigaction own;
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &own);
        raise(number);
        sigaction(number, &own, NULL); /* it was stopped, and now goes on */
    }
    errno = cause;
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1,
                                  SIGUSR2, SIGXCPU, SIGABRT, SIGSEGV, SIGBUS,  SIGTSTP, SIGWINCH};
    static bool caught;
    if (caught)
        return;
    caught = true;
    atexit(screen_release);
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_NODEFER};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

bool screen_hold(const char *enter, const char *leave, bool keys)
{
    catch_signals();
    pid_t foreground = tcgetpgrp(STDOUT_FILENO);
    if (foreground > 0 && foreground != getpgrp())
        return false;
    if (held.leave)
        return true;
    held.has_keys = keys && tcgetattr(STDIN_FILENO, &held.modes) == 0;
    held.leave = leave;
    if (held.has_keys) {
        struct termios modes = held.modes;
        modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        modes.c_cc[VMIN] = 1;
        modes.c_cc[VTIME] = 0;
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    screen_write(enter);
    return true;
}

static void print_line(FILE *out, const char *line, unsigned columns)
{
    AUTO_FREE char *text = utf8_text(line);
    unsigned count = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if ((*at & 0xc0) != 0x80 && ++count > columns && columns > 0)
            return;
        /* U+0080 to U+009F are controls too. */
        bool is_high_control = at[0] == 0xc2 && at[1] < 0xa0;
        putc(*at < ' ' || *at == 0x7f || is_high_control ? ' ' : *at, out);
        at += is_high_control;
    }
}

void print_inert(FILE *out, const char *lines, unsigned columns, const char *between)
{
    AUTO_FREE char *copy = format_text("%s", lines);
    for (char *rest = copy; rest && *rest;) {
        fputs(rest == copy ? "" : between, out);
        print_line(out, strsep(&rest, "\n"), columns);
    }
}
