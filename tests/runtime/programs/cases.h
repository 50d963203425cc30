/* A test program holds several cases, and its first argument names the one to run. */
#ifndef SFPROF_TESTS_CASES_H
#define SFPROF_TESTS_CASES_H

#include "../../support/burn.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CASE(name)                                                                                 \
    if (argc > 1 && strcmp(argv[1], #name) == 0) {                                                 \
        name();                                                                                    \
        return 0;                                                                                  \
    }
#define NO_SUCH_CASE 64

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s (%m)\n", __FILE__, __LINE__, #condition);                   \
            _exit(65);                                                                             \
        }                                                                                          \
    } while (0)

#define CHECK_CHILD(child)                                                                         \
    do {                                                                                           \
        int child_status = -1;                                                                     \
        CHECK(waitpid(child, &child_status, __WALL) > 0 && child_status == 0);                     \
    } while (0)

/* A function that does nothing, and is called all the same. */
#define COUNTED(name)                                                                              \
    KEPT void name(void)                                                                           \
    {                                                                                              \
        __asm__ volatile("# " #name);                                                              \
    }

#define BURNER(name, seconds)                                                                      \
    KEPT void name(void)                                                                           \
    {                                                                                              \
        __asm__ volatile("# " #name);                                                              \
        BURN(seconds);                                                                             \
    }

#define TIMES(count) for (long times_left = (count); times_left > 0; times_left--)

/* Tells the test that the program has got this far, and waits for its answer. */
#define HANDSHAKE()                                                                                \
    do {                                                                                           \
        puts("ready");                                                                             \
        fflush(stdout);                                                                            \
        getchar();                                                                                 \
    } while (0)

#endif
