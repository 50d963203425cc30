/* Finds a function's entry in .eh_frame, or in .debug_frame. */
#ifndef SFPROF_FDE_H
#define SFPROF_FDE_H

#include "unwind/cursor.h"

struct fde {
    struct span code;
    uint64_t code_unit;
    int64_t data_unit;
    uint8_t encoding; /* of its pointers */
    bool signal_frame;
    struct cursor common_program;
    struct cursor program;
};

/* `table` is the module's .eh_frame_hdr. */
bool fde_find(struct peeker *peeker, uintptr_t table, uintptr_t pc, struct fde *fde);
/* `section` is a copy that stays mapped. */
bool fde_find_in_debug_frame(struct peeker *peeker, struct span section, uintptr_t bias,
                             uintptr_t pc, struct fde *fde);

#endif
