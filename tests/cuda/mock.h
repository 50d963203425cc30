/* How the mock of CUDA's driver tells the mock of CUPTI what happens. */
#ifndef SFPROF_TESTS_MOCK_H
#define SFPROF_TESTS_MOCK_H

#include <stdbool.h>
#include <stdint.h>

enum mock_action { MOCK_LAUNCH, MOCK_COPY, MOCK_PEER_COPY, MOCK_FILL, MOCK_RESET };

struct mock_event {
    enum mock_action action;
    uint32_t device;
    const char *name;
    int direction; /* enum cudaMemcpyKind */
    uint64_t bytes;
    uint64_t start_ns; /* by CLOCK_REALTIME, as are CUPTI's */
    uint64_t end_ns;
};

/* The driver calls this, if it is set. */
extern void (*mock_listener)(const struct mock_event *event);

#endif
