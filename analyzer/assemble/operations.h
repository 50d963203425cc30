/* What exchanges.c and devices.c share. */
#ifndef SFPROF_ASSEMBLE_OPERATIONS_H
#define SFPROF_ASSEMBLE_OPERATIONS_H

#include "assemble/account.h"

/* An empty operation of a name, at the function and line of a frame, which may be NONE. */
struct operation_sum operation_at(const struct profile *profile, const char *name, uint32_t frame);
void operation_add(struct operation_sum *operation, const struct image *image,
                   const struct series *series);

void add_exchanges(struct account *account);
void add_devices(struct account *account);

#endif
