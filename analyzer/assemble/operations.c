/* Adding one process's counted operations to a profile. */
#include "assemble/operations.h"

#include "base/clock.h"

struct operation_sum operation_at(const struct profile *profile, const char *name, uint32_t frame)
{
    const struct frame *at = frame == NONE ? NULL : &profile->frames.items[frame];
    return (struct operation_sum){
        .name = name, .function = at ? at->function : NONE, .line = at ? at->line : NONE};
}

void operation_add(struct operation_sum *operation, const struct image *image,
                   const struct series *series)
{
    operation->count += series->sum.count;
    operation->seconds += seconds(series->sum.ns);
    operation->divided |= series->divided;
    operation->lossy |= lacks_calls(image);
}

void add_operations(struct account *account)
{
    add_exchanges(account);
    add_devices(account);
}
