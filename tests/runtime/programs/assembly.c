/* Code with no unwind data. */
#include "cases.h"

/* As BLAS kernels do, it keeps the old stack pointer in a register, and makes a large aligned
 * frame. */
#define KERNEL(name, saved, bytes)                                                                 \
    void name(long count);                                                                         \
    __asm__(".text; .globl " #name "; .type " #name ", @function\n" #name ":\n"                    \
            "sub $96, %rsp; mov %" #saved ", (%rsp); mov %rsp, %" #saved "\n"                      \
            "sub $" #bytes ", %rsp; and $-4096, %rsp\n"                                            \
            "1: dec %rdi; jnz 1b\n"                                                                \
            "mov %" #saved ", %rsp; mov (%rsp), %" #saved "; add $96, %rsp; ret\n"                 \
            ".size " #name ", . - " #name)

KERNEL(wide_kernel, rbx, 32768);
KERNEL(huge_kernel, rbp, 1000000);

/* Leaves return addresses where the kernel's frame will be. */
KEPT void litter(int depth)
{
    volatile char room[512];
    room[0] = 0;
    if (depth)
        litter(depth - 1);
    room[1] = room[0];
}

KEPT void drive(void (*kernel)(long))
{
    litter(100);
    REPEAT_FOR(0.15, kernel(1000000));
}

KEPT void kernels(void)
{
    drive(wide_kernel);
    drive(huge_kernel);
    NOT_LAST();
}

/* Much of this time is in the PLT. */
KEPT void stubs(void)
{
    static volatile int number;
    REPEAT_FOR(0.3, TIMES(100000) number = abs(number));
}

int main(int argc, char **argv)
{
    CASE(kernels)
    CASE(stubs)
    return NO_SUCH_CASE;
}
