/* Times the threads of single runs of an OpenMP region. Samples give each thread's sum over all
 * runs, which is even where threads take turns at being the slow one. */
#ifndef SFPROF_TEAM_H
#define SFPROF_TEAM_H

#include "sample/thread.h"

/* Lies on the opener's stack. */
struct team {
    int64_t weight; /* how many runs this one stands for; 0 if it is not timed */
    int64_t threads;
    int64_t work_ns;
    int64_t longest_ns;
    bool has_tasks; /* which may run after the body, where no clock sees them */
};

/* These two are called by the opener. `library` is an address in the OpenMP library. */
void team_open(struct team *team, uintptr_t body);
void team_close(struct team *team, uintptr_t body, uintptr_t library);

/* Each thread calls these round the body, and passes the result of the first to the second. */
int64_t team_enter(const struct team *team);
void team_leave(struct team *team, int64_t start_ns);

#endif
