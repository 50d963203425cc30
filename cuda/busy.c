#include "busy.h"

#include <string.h>

bool busy_add(struct busy *busy, uint64_t start, uint64_t end)
{
    struct interval *latest = busy->latest;
    if (busy->count == BUSY_INTERVALS) {
        size_t forgotten = BUSY_INTERVALS / 4;
        busy->horizon = latest[forgotten - 1].end;
        busy->count -= forgotten;
        memmove(latest, latest + forgotten, busy->count * sizeof *latest);
    }
    if (start < busy->horizon)
        return false;
    /* Those from `first` up to `after` touch the new one, and join it. */
    size_t after = busy->count;
    while (after > 0 && latest[after - 1].start > end)
        after--;
    size_t first = after;
    for (; first > 0 && latest[first - 1].end >= start; first--) {
        struct interval old = latest[first - 1];
        busy->ns -= old.end - old.start;
        start = old.start < start ? old.start : start;
        end = old.end > end ? old.end : end;
    }
    memmove(latest + first + 1, latest + after, (busy->count - after) * sizeof *latest);
    latest[first] = (struct interval){start, end};
    busy->count += first + 1 - after;
    busy->ns += end - start;
    return true;
}
