/* What C cannot say: see machine.h. */
#include <sys/syscall.h>

.macro FUNCTION name
    .globl \name
    .hidden \name
    .type \name, @function
\name:
.endm

    .text
/* Debuggers know a signal frame by these very bytes, where there is no CFI. */
    nop
FUNCTION machine_signal_return
    movq $SYS_rt_sigreturn, %rax
    syscall
    .size machine_signal_return, . - machine_signal_return

FUNCTION machine_clone
    .cfi_startproc
    mov %rdx, %r10
    mov %rcx, %r9
    mov %rsi, %r8
    mov $SYS_clone, %eax
    syscall
    test %rax, %rax
    jz 1f
    ret
1:  .cfi_undefined %rip
    mov %rsp, %rdi
    call *%r9
    mov %eax, %edi
    mov $SYS_exit, %eax
    syscall
    .cfi_endproc
    .size machine_clone, . - machine_clone

FUNCTION machine_call
    .cfi_startproc
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdi, %r11
    mov %rdx, %r10
    test $1, %sil
    jz 1f
    push %rax /* keeps the stack aligned under an odd number of words */
1:  cmp $6, %rsi
    jbe 2f
    dec %rsi
    push (%r10, %rsi, 8)
    jmp 1b
2:  and $-16, %rsp
    mov (%r10), %rdi
    mov 8(%r10), %rsi
    mov 16(%r10), %rdx
    mov 24(%r10), %rcx
    mov 32(%r10), %r8
    mov 40(%r10), %r9
    xor %eax, %eax
    call *%r11
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
    .cfi_endproc
    .size machine_call, . - machine_call

/* Moves the rest of a buffer, and goes back to just after the system call that moved its start.
 *
 *   24(%rsp)  the interrupted code's red zone, of 128 bytes
 *   16(%rsp)  where it goes on
 *    8(%rsp)  the call's number
 *    0(%rsp)  the bytes moved so far, by which %rsi and %rdx have been advanced */
FUNCTION machine_finish_call
    .cfi_startproc
    .cfi_def_cfa_offset 152
    .cfi_offset %rip, -136
    syscall
    .globl machine_finish_call_returned
    .hidden machine_finish_call_returned
machine_finish_call_returned:
    test %rax, %rax
    jns 1f
    xor %eax, %eax
1:  add (%rsp), %rax
    sub (%rsp), %rsi
    add (%rsp), %rdx
    mov 16(%rsp), %rcx
    add $152, %rsp
    .cfi_def_cfa_offset 0
    .cfi_register %rip, %rcx
    jmp *%rcx
    .cfi_endproc
    .size machine_finish_call, . - machine_finish_call

/* The compiler calls these two unasked, and libc's use vector registers. */
FUNCTION memcpy
    .cfi_startproc
    mov %rdi, %rax
    mov %rdx, %rcx
    rep movsb
    ret
    .cfi_endproc
    .size memcpy, . - memcpy

FUNCTION memset
    .cfi_startproc
    mov %rdi, %r8
    mov %esi, %eax
    mov %rdx, %rcx
    rep stosb
    mov %r8, %rax
    ret
    .cfi_endproc
    .size memset, . - memset

    .section .note.GNU-stack, "", @progbits
