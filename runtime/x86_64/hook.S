/* The entry hooks that -pg calls. They run before the function has looked at
 * its arguments, so they change only %r11 and the flags.
 *
 *   __fentry__             in a nested function    mcount, after the prologue
 *   8(%rsp)  from          16(%rsp)  from          8(%rbp)  from
 *   0(%rsp)  to             8(%rsp)  pushed %r10   0(%rsp)  to
 *                           0(%rsp)  to
 *
 * `from` is the return address in the caller, and `to` the one in the callee.
 * A count is one instruction, which no signal can split. record/arcs.c owns the
 * table, and has the same hash. */
#include "record/arcs.h"

#define POP_R10 0x5a41
#define SAVED_RAX -8(%rsp) /* in the red zone, which signals leave alone */
#define SAVED_RCX -16(%rsp)
#define SAVED_RDX -24(%rsp)

.macro LOAD_TABLE
    mov arcs_table@gottpoff(%rip), %r11
    mov %fs:(%r11), %r11
.endm

/* Leaves in %rax the byte offset of a pair's first slot, not yet masked. */
.macro HASH from
    imul $ARCS_HASH_FROM, \from, %rax
    add (%rsp), %rax
    imul $ARCS_HASH_MIX, %rax, %rax
    shr $ARCS_HASH_SHIFT, %rax
.endm

/* Counts the call and returns if its arc is in its first slot. */
.macro COUNT from, miss
    mov %rax, SAVED_RAX
    cmpl $0, arcs_diversions(%rip)
    jne \miss
    LOAD_TABLE
    HASH \from
    and ARCS_TABLE_MASK(%r11), %rax
    mov ARCS_TABLE_SLOTS(%r11, %rax), %r11
    test %r11, %r11
    jz \miss
    mov \from, %rax
    cmp %rax, ARC_FROM(%r11)
    jne \miss
    mov (%rsp), %rax
    cmp %rax, ARC_TO(%r11)
    jne \miss
    incq ARC_COUNT(%r11)
    mov SAVED_RAX, %rax
    ret
.endm

.macro FUNCTION name
    .p2align 6
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
FUNCTION hook_fentry
    COUNT 8(%rsp), 1f
1:  mov %rcx, SAVED_RCX
    mov 8(%rsp), %rcx
    mov (%rsp), %rax
    cmpw $POP_R10, (%rax)
    cmove 16(%rsp), %rcx
    jmp probe
END hook_fentry

FUNCTION hook_mcount
    COUNT 8(%rbp), 1f
1:  mov %rcx, SAVED_RCX
    mov 8(%rbp), %rcx
    jmp probe
END hook_mcount

/* Looks through further slots for `from` in %rcx, and then goes on in C. */
    .type probe, @function
probe:
    .cfi_startproc
    mov %rdx, SAVED_RDX
    testl $ARCS_IGNORED, arcs_diversions(%rip)
    jnz 2f
    cmpl $0, arcs_diversions(%rip)
    jne 3f
    HASH %rcx
    sub $8, %rax
1:  add $8, %rax
    LOAD_TABLE
    and ARCS_TABLE_MASK(%r11), %rax
    mov ARCS_TABLE_SLOTS(%r11, %rax), %r11
    test %r11, %r11
    jz 3f
    cmp %rcx, ARC_FROM(%r11)
    jne 1b
    mov (%rsp), %rdx
    cmp %rdx, ARC_TO(%r11)
    jne 1b
    incq ARC_COUNT(%r11)
2:  mov SAVED_RDX, %rdx
    mov SAVED_RCX, %rcx
    mov SAVED_RAX, %rax
    ret

    /* The C code uses no vector registers. %r10 is the static chain. */
3:  sub $72, %rsp
    .cfi_adjust_cfa_offset 72
    mov %rsi, 40(%rsp)
    mov %rdi, 32(%rsp)
    mov %r8, 24(%rsp)
    mov %r9, 16(%rsp)
    mov %r10, 8(%rsp)
    mov %rbp, (%rsp)
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    and $-16, %rsp
    mov %rcx, %rdi
    mov 72(%rbp), %rsi
    call process_count_call
    mov %rbp, %rsp
    .cfi_def_cfa_register %rsp
    mov (%rsp), %rbp
    .cfi_restore %rbp
    mov 8(%rsp), %r10
    mov 16(%rsp), %r9
    mov 24(%rsp), %r8
    mov 32(%rsp), %rdi
    mov 40(%rsp), %rsi
    add $72, %rsp
    .cfi_adjust_cfa_offset -72
    jmp 2b
END probe

/* Our own version binds code that was linked with us, wherever libc stands in
 * the search order. glibc's binds stock -pg programs when we are preloaded. */
.macro EXPORT hook, name, glibc
    .globl hook_own_\name, hook_glibc_\name
    .set hook_own_\name, \hook
    .set hook_glibc_\name, \hook
    .symver hook_own_\name, \name@@SFPROF_1
    .symver hook_glibc_\name, \name@\glibc
.endm
EXPORT hook_fentry, __fentry__, GLIBC_2.13
EXPORT hook_mcount, mcount, GLIBC_2.2.5
EXPORT hook_mcount, _mcount, GLIBC_2.2.5

    .section .note.GNU-stack, "", @progbits
