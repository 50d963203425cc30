/* GCC's reasons for leaving a loop scalar. profile=1 has them written beside each
 * object, with -fopt-info-vec-missed=FILE, and DWARF records that option. */
#ifndef SFPROF_NAMES_REMARKS_H
#define SFPROF_NAMES_REMARKS_H

#include "symbols/binary.h"

/* The reason for the loop that the jump at an address closes, or NULL. */
const char *find_remark(struct binary *binary, struct strings *pool, uint64_t address);

#endif
