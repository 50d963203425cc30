/* The few instructions that the unwinder has to recognise. */
#ifndef SFPROF_CODE_H
#define SFPROF_CODE_H

#include "base/peek.h"

/* Whether a call ends at `address`. If so, `*target` is the function that it
 * calls, through the PLT too, or 0 where a register chooses it. */
bool code_follows_call(struct peeker *peeker, uintptr_t address, uintptr_t *target);

/* gcc pushes the static chain around the hook, and its unwind data do not say so.
 * Gives the bytes pushed at `pc`, where those data claim an empty frame. */
int code_undeclared_push(struct peeker *peeker, uintptr_t function, uintptr_t pc);

/* The bytes that the prologue of `function` takes below its return address, of which
 * `saved` hold registers. Gives 0 if none before `pc` sets the frame pointer. */
size_t code_frame_size(struct peeker *peeker, uintptr_t function, uintptr_t pc, size_t saved);

/* Whether the code from `function` to `pc` may have moved the stack pointer by an
 * amount that varies: for alloca, or to align it. */
bool code_frame_varies(struct peeker *peeker, uintptr_t function, uintptr_t pc);

/* Whether the code at `pc` is the way out of a PLT stub, which has pushed nothing. */
bool code_is_stub(struct peeker *peeker, uintptr_t pc);

#endif
