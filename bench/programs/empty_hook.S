/* The least that a hook in a shared library can cost. */
    .text
    .globl __fentry__
    .type __fentry__, @function
__fentry__:
    ret
    .section .note.GNU-stack, ""
