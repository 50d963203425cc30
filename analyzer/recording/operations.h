#ifndef SFPROF_RECORDING_OPERATIONS_H
#define SFPROF_RECORDING_OPERATIONS_H

struct operations {
    int unused;
};

void operations_deinit(struct operations *operations);

#endif
