/* The runtime's side of device_recorder.h. */
#include "device_recorder.h"
#include "interpose/next.h"
#include "process.h"
#include "record/totals.h"
#include "sample/thread.h"

static uint32_t launching_node(void)
{
    struct thread *thread = process_start() ? operations_thread() : NULL;
    return thread ? current_node(thread, &thread->operations.stacks, NULL, 0) : 0;
}

EXPORT const struct device_recorder DEVICE_RECORDER = {
    .is_recording = process_is_recording,
    .is_paused = threads_paused,
    .age_ns = totals_age_ns,
    .current_node = launching_node,
    .record = operations_device,
};
