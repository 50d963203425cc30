/* Starts the program argv[2] in the way that argv[1] names. With "clear" after that, it first
 * empties its environment. With no arguments it works for 0.2 s. */
#include "cases.h"

#include <spawn.h>

static char *words[2];

static void by_exec(void)
{
    execv(words[0], words);
    CHECK(0);
}

static void by_fork(void)
{
    pid_t child = fork();
    if (child == 0)
        by_exec();
    CHECK_CHILD(child);
}

static void by_vfork(void)
{
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        execv(words[0], words);
        _exit(1);
    }
    CHECK(wait(NULL) == child);
}

static void by_spawn(void)
{
    siginfo_t info;
    CHECK(posix_spawnp(NULL, words[0], NULL, NULL, words, environ) == 0);
    CHECK(waitid(P_ALL, 0, &info, WEXITED) == 0 && info.si_status == 0);
}

static void by_system(void)
{
    CHECK(system(words[0]) == 0);
}

static void by_popen(void)
{
    FILE *output = popen(words[0], "r");
    CHECK(output && pclose(output) == 0);
}

int main(int argc, char **argv)
{
    BURN(argc == 1 ? 0.2 : 0.05);
    if (argc < 3)
        return 0;
    if (argc > 3)
        clearenv();
    words[0] = argv[2];
    CASE(by_exec)
    CASE(by_fork)
    CASE(by_vfork)
    CASE(by_spawn)
    CASE(by_system)
    CASE(by_popen)
    return NO_SUCH_CASE;
}
