#include "sample/operations.h"

void operations_start(void)
{
}

void operations_finish(void)
{
}
