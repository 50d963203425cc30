/* A member of the archive that no program links, unless USE_SPARE is defined. */
#include "scale.h"

#ifdef BREAK_SPARE
#error spare.c was compiled
#endif

int spare(int value)
{
    return value + 1000;
}
