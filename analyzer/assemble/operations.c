#include "assemble/account.h"

void add_operations(struct account *account, const uint32_t *stack_of)
{
    (void)account;
    (void)stack_of;
}
