#include "base/clock.h"
#include "model/profile.h"

int compare_operations(const void *left, const void *right)
{
    const struct operation_sum *one = left;
    const struct operation_sum *other = right;
    int order = COMPARE(one->divided, other->divided);
    order = order ? order : compare_seconds(other->seconds, one->seconds);
    order = order ? order : strcmp(one->name, other->name);
    return order ? order
                 : COMPARE(pair(one->function, one->line), pair(other->function, other->line));
}

work_list sum_device_work(const struct profile *profile)
{
    work_list sums = {0};
    struct map index = {0};
    VEC_EACH (device, profile->devices)
        VEC_EACH (work, device->work) {
            const struct operation_sum *part = &work->operation;
            uint32_t *slot =
                map_slot(&index, (uintptr_t)part->name, pair(part->function, part->line));
            if (*slot >= sums.count) {
                *slot = sums.count;
                *VEC_PUSH(sums) = *work;
                continue;
            }
            struct device_work *sum = &sums.items[*slot];
            sum->operation.count += part->count;
            sum->operation.seconds += part->seconds;
            sum->operation.divided |= part->divided;
            sum->operation.lossy |= part->lossy;
            sum->bytes += work->bytes;
        }
    map_deinit(&index);
    VEC_SORT(sums, compare_operations);
    return sums;
}
