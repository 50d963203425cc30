/* GCC's reasons for leaving a loop scalar. profile=1 has them written beside each
 * object, with -fopt-info-vec-missed=FILE, and DWARF records that option. */
#ifndef SFPROF_NAMES_REMARKS_H
#define SFPROF_NAMES_REMARKS_H

#include "symbols/disassembly.h"

/* The reason for the loop of the instructions from `first` to `last`, or NULL. */
const char *find_remark(struct binary *binary, struct strings *pool, const struct step *first,
                        const struct step *last);

#endif
