#include "cli/child.h"

#include "base/clock.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };
enum { STACK_BYTES = 64 << 10 };

/* A terminal, mpirun or a batch system signals the whole process group, and the command must not
 * then get the signal twice. The witness is an idle member of the group: a signal that reached it
 * too is not passed on. */
struct witness {
    pid_t pid;
    int socket;
};

/* Job control stops the group as one, and needs no help. */
static void passed_signals(sigset_t *signals)
{
    sigfillset(signals);
    sigdelset(signals, SIGTSTP);
    sigdelset(signals, SIGTTIN);
    sigdelset(signals, SIGTTOU);
}

/* So that a pipe ends when the command closes it, and not when this process does. */
static void close_descriptors(int kept)
{
    close(STDIN_FILENO); /* so that there is one free */
    DIR *open_now = opendir("/proc/self/fd");
    if (open_now == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(open_now));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (*entry->d_name != '.' && descriptor != STDERR_FILENO && descriptor != kept &&
            descriptor != dirfd(open_now))
            close(descriptor);
    }
    closedir(open_now);
}

static void bear_witness(int socket)
{
    prctl(PR_SET_NAME, "witness");
    close_descriptors(socket);
    for (int number; read(socket, &number, sizeof number) == sizeof number;) {
        /* A batch system signals its processes one by one. */
        const struct timespec patience = {.tv_nsec = 20000000};
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, number);
        bool seen = sigtimedwait(&asked, NULL, &patience) == number;
        if (write(socket, &seen, sizeof seen) != sizeof seen)
            break;
    }
    _exit(EXIT_SUCCESS);
}

static struct witness start_witness(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct witness){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        bear_witness(ends[1]);
    }
    close(ends[1]);
    return (struct witness){pid, ends[0]};
}

static bool witnessed(const struct witness *witness, int number)
{
    bool seen = false;
    return send(witness->socket, &number, sizeof number, MSG_NOSIGNAL) == sizeof number &&
           read(witness->socket, &seen, sizeof seen) == sizeof seen && seen;
}

static void await(pid_t child, struct ending *ending)
{
    struct witness witness = start_witness();
    close_descriptors(witness.socket);
    sigset_t signals;
    passed_signals(&signals);
    struct rusage usage;
    while (wait4(child, &ending->wait_status, WNOHANG, &usage) == 0) {
        int number = sigwaitinfo(&signals, NULL);
        if (number > 0 && number != SIGCHLD &&
            !(witnessed(&witness, number) && getpgid(child) == getpgrp()))
            kill(child, number);
    }
    struct timeval total;
    timeradd(&usage.ru_utime, &usage.ru_stime, &total);
    ending->cpu_ns = nanoseconds((struct timespec){total.tv_sec, total.tv_usec * 1000});
    close(witness.socket);
    if (witness.pid > 0) {
        kill(witness.pid, SIGKILL);
        waitpid(witness.pid, NULL, 0);
    }
}

/* What the child needs, and what it tells. */
struct launch {
    char **words;
    sigset_t mask;
    sighandler_t child_action;
    int cause; /* the errno of a failed exec */
};

static int become_command(void *context)
{
    struct launch *launch = context;
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
    signal(SIGCHLD, launch->child_action);
    sigprocmask(SIG_SETMASK, &launch->mask, NULL);
    execvp(launch->words[0], launch->words);
    launch->cause = errno;
    _exit(launch->cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

/* As posix_spawn does, the child borrows this process's memory until it execs, which is cheaper
 * than a fork. execvp may copy PATH and the words' addresses to its stack. */
static pid_t start_command(struct launch *launch)
{
    const char *path = getenv("PATH");
    size_t size = STACK_BYTES + (path ? strlen(path) : 0);
    for (char **word = launch->words; *word; word++)
        size += sizeof *word;
    AUTO_FREE char *stack = allocated(malloc(size));
    return clone(become_command, stack + size - size % 16, CLONE_VM | CLONE_VFORK | SIGCHLD,
                 launch);
}

bool child_run(char **words, struct ending *ending, struct error *error)
{
    *ending = (struct ending){.wait_status = W_EXITCODE(STATUS_CANNOT_RUN, 0)};
    sigset_t signals;
    struct launch launch = {.words = words};
    passed_signals(&signals);
    sigprocmask(SIG_BLOCK, &signals, &launch.mask);
    launch.child_action = signal(SIGCHLD, SIG_DFL);
    pid_t child = start_command(&launch);
    if (child < 0)
        return fail(error, "cannot start %s: %s", words[0], strerror(errno));
    await(child, ending);
    return launch.cause == 0 || fail(error, "cannot run %s: %s; check its name and PATH", words[0],
                                     strerror(launch.cause));
}

int ending_status(const struct ending *ending)
{
    int status = ending->wait_status;
    return WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

int ending_repeat(const struct ending *ending)
{
    if (WIFSIGNALED(ending->wait_status)) {
        int number = WTERMSIG(ending->wait_status);
        prctl(PR_SET_DUMPABLE, 0); /* the command's core file is the one to keep */
        signal(number, SIG_DFL);
        sigset_t fatal;
        sigemptyset(&fatal);
        sigaddset(&fatal, number);
        sigprocmask(SIG_UNBLOCK, &fatal, NULL);
        raise(number);
    }
    return ending_status(ending);
}
