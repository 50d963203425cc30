// Threads that throw, jump, allocate, load, unload and fork, all at once and under
// a storm of signals. Prints the calls that it made, as "name count" lines.
#include "cases.h"

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <dlfcn.h>
#include <stdexcept>
#include <string>
#include <sys/time.h>
#include <thread>

enum { ROUNDS = 200, FORKS = 20 };

static std::atomic<long> signals;

extern "C" {

COUNTED(in_child)

KEPT void thrower(int depth)
{
    std::string unwound(100, 'x');
    if (depth == 0)
        throw std::runtime_error(unwound);
    thrower(depth - 1);
}

KEPT void jumper(std::jmp_buf back)
{
    std::longjmp(back, 1);
}

KEPT void allocator(size_t size)
{
    void *volatile memory = malloc(size);
    free(memory);
}

KEPT void on_alarm(int)
{
    signals++;
}
}

static void throw_and_jump()
{
    TIMES(20L * ROUNDS)
    {
        try {
            thrower(4);
        } catch (const std::runtime_error &) {
            allocator(times_left * 100);
        }
        std::jmp_buf back;
        if (!setjmp(back))
            jumper(back);
    }
}

static void load(const char *path)
{
    TIMES(ROUNDS)
    {
        void *plugin = dlopen(path, RTLD_NOW);
        CHECK(plugin);
        reinterpret_cast<void (*)(long, double)>(dlsym(plugin, "enter"))(98, 0);
        dlclose(plugin);
    }
}

static void fork_children()
{
    TIMES(FORKS)
    {
        pid_t child = fork();
        if (child == 0) {
            in_child();
            BURN(0.002);
            _exit(0);
        }
        CHECK_CHILD(child);
    }
}

int main()
{
    signal(SIGALRM, on_alarm);
    itimerval storm = {{0, 200}, {0, 200}};
    setitimer(ITIMER_REAL, &storm, nullptr);
    std::thread threads[] = {std::thread(throw_and_jump),     std::thread(throw_and_jump),
                             std::thread(load, "./alpha.so"), std::thread(load, "./omega.so"),
                             std::thread(load, "./delta.so"), std::thread(fork_children)};
    for (auto &thread : threads)
        thread.join();
    signal(SIGALRM, SIG_IGN);
    printf("thrower %d\njumper %d\nallocator %d\n", 200 * ROUNDS, 40 * ROUNDS, 40 * ROUNDS);
    printf("alpha %d\nomega %d\ndelta %d\n", 100 * ROUNDS, 100 * ROUNDS, 100 * ROUNDS);
    printf("in_child %d\non_alarm %ld\n", FORKS, signals.load());
}
