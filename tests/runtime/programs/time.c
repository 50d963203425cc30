/* CPU time whose place is known. */
#include "cases.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>

void moncontrol(int on);

/* clang-format off */
COUNTED(counted)
BURNER(parent_work, 0.1)
BURNER(child_work, 0.2)
BURNER(brief, 0.005)
BURNER(setting_up, 0.1)
BURNER(time_loop, 0.04)

KEPT void costing(double seconds) { BURN(seconds); }
KEPT void cheap_caller(void) { costing(0.0003); NOT_LAST(); }
KEPT void dear_caller(void) { costing(0.3); NOT_LAST(); }
KEPT void callers(void) { cheap_caller(); dear_caller(); NOT_LAST(); }
/* clang-format on */

KEPT void forked(void)
{
    TIMES(10)
    counted();
    parent_work();
    pid_t child = fork();
    if (child == 0) {
        counted();
        child_work();
        exit(0);
    }
    CHECK_CHILD(child);
}

KEPT void replaced(void)
{
    parent_work();
    execl("/nonexistent", "time", NULL);
    execle("/proc/self/exe", "time", "child_work", NULL, environ);
}

KEPT void leaves(void)
{
    execl("/bin/true", "true", NULL);
}

KEPT void stays(void)
{
    CHECK(execl("/nonexistent", "time", NULL) == -1 && errno == ENOENT);
    raise(SIGKILL);
}

KEPT void spawned(void)
{
    char self[4096] = {0}, *words[] = {self, "brief", NULL};
    CHECK(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        execv(self, words);
        _exit(1);
    }
    CHECK_CHILD(child);
    CHECK(posix_spawn(&child, self, NULL, NULL, words, environ) == 0);
    CHECK_CHILD(child);
    setenv("SELF", self, 1);
    CHECK(system("\"$SELF\" brief") == 0);
    parent_work();
    NOT_LAST();
}

/* Only some of it is touched, so that a small machine can run this. */
KEPT void huge_fork(void)
{
    size_t size = (size_t)4 << 30;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += 1 << 17)
        memory[at] = 1;
    TIMES(3)
    {
        pid_t child = fork();
        if (child == 0)
            _exit(!memory[size - (1 << 17)]);
        CHECK_CHILD(child);
    }
}

KEPT void *short_lived(void *unused)
{
    for (int i = 0; i < 200000; i++)
        NOT_LAST();
    return unused;
}

KEPT void short_threads(void)
{
    TIMES(750)
    {
        pthread_t ids[4];
        for (int i = 0; i < 4; i++)
            CHECK(pthread_create(&ids[i], NULL, short_lived, NULL) == 0);
        for (int i = 0; i < 4; i++)
            pthread_join(ids[i], NULL);
    }
}

KEPT void paused(void)
{
    moncontrol(0);
    TIMES(5)
    {
        setting_up();
        counted();
        usleep(40000);
        moncontrol(1);
        time_loop();
        counted();
        moncontrol(0);
    }
}

int main(int argc, char **argv)
{
    CASE(callers)
    CASE(forked)
    CASE(replaced)
    CASE(leaves)
    CASE(stays)
    CASE(child_work)
    CASE(spawned)
    CASE(huge_fork)
    CASE(brief)
    CASE(short_threads)
    CASE(paused)
    return NO_SUCH_CASE;
}
