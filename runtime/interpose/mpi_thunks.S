/* The entries of MPI's functions: see mpi_calls.h. */
#include "interpose/mpi_calls.h"

    .text
    .globl mpi_thunks
    .hidden mpi_thunks
    .type mpi_thunks, @function
    .balign MPI_THUNK_BYTES
mpi_thunks:
    .cfi_startproc
    .set number, 0
    .rept MPI_NUMBERS
    mov $number, %eax
    jmp 1f
    .balign MPI_THUNK_BYTES
    .set number, number + 1
    .endr

/* Makes an array for twelve arguments, and fills in those that came in registers.
 *
 *   112(%rsp)  the caller's seventh argument
 *   104(%rsp)  the return address
 *    96(%rsp)  a word that aligns the stack
 *     0(%rsp)  the array */
1:  sub $104, %rsp
    .cfi_adjust_cfa_offset 104
    mov %rdi, (%rsp)
    mov %rsi, 8(%rsp)
    mov %rdx, 16(%rsp)
    mov %rcx, 24(%rsp)
    mov %r8, 32(%rsp)
    mov %r9, 40(%rsp)
    mov %eax, %edi
    mov %rsp, %rsi
    lea 104(%rsp), %rdx
    call mpi_call
    add $104, %rsp
    .cfi_adjust_cfa_offset -104
    ret
    .cfi_endproc
    .size mpi_thunks, . - mpi_thunks

    .section .note.GNU-stack, "", @progbits
