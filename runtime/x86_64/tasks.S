#include "base/stubs.h"

    .text
/* Each passes on two arguments, and adds its own number as the third. */
    .balign 16
    .globl machine_task_stubs
    .hidden machine_task_stubs
    .type machine_task_stubs, @function
machine_task_stubs:
    .cfi_startproc
    .set number, 0
    .rept MACHINE_TASK_STUBS
    .balign MACHINE_TASK_STUB_BYTES
    .byte 0xf3, 0x0f, 0x1e, 0xfa /* endbr64, which old assemblers lack */
    mov $number, %edx
    jmp origins_run
    .set number, number + 1
    .endr
    .cfi_endproc
    .size machine_task_stubs, . - machine_task_stubs

    .section .note.GNU-stack, "", @progbits
