#ifndef SFPROF_OPERATIONS_H
#define SFPROF_OPERATIONS_H

struct thread_operations {
    int unused;
};

void operations_start(void);
void operations_finish(void);

#endif
