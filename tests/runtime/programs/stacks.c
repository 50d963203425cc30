/* Stacks that are hard to unwind. */
#include "cases.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

KEPT long descend(long depth)
{
    if (depth == 0)
        BURN(0.1);
    volatile long below = depth ? descend(depth - 1) : 0;
    return below + 1;
}

KEPT long branch(int depth)
{
    volatile long left = depth ? branch(depth - 1) : 1, right = depth ? branch(depth - 1) : 0;
    return left + right;
}

/* Without its tail call, as at -O0, this needs more stack than there is. */
KEPT long tail(long depth, long (*volatile *next)(long, void *))
{
    return depth ? (*next)(depth - 1, (void *)next) : 42;
}

/* clang-format off */
KEPT void deep(void) { CHECK(descend(100000) == 100001); }
KEPT void fairly_deep(void) { CHECK(descend(1500) == 1501); }
KEPT void short_tree(void) { REPEAT_FOR(0.1, branch(16)); }
KEPT void long_tree(void) { REPEAT_FOR(1.0, branch(16)); }
/* clang-format on */

KEPT void deep_tail(void)
{
    long (*volatile next)(long, void *) = (long (*)(long, void *))tail;
    CHECK(tail(20000000, &next) == 42);
}

/* Like a hand-written kernel: it pushes registers, and says nothing of it. */
void bare_kernel(long steps);
__asm__(".text; .globl bare_kernel; .type bare_kernel, @function\n"
        "bare_kernel: push %rbx; push %rbp; xor %ebp, %ebp\n"
        "1: dec %rdi; jnz 1b; pop %rbp; pop %rbx; ret\n"
        ".size bare_kernel, . - bare_kernel");

KEPT void no_unwind_data(void)
{
    REPEAT_FOR(0.2, bare_kernel(1000000));
}

KEPT void generated_code(void)
{
    /* 1: dec %rdi; jnz 1b; ret */
    static const unsigned char loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
    void *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, loop, sizeof loop);
    REPEAT_FOR(0.2, ((void (*)(long))code)(1000000));
}

static sigjmp_buf escape;

KEPT void on_signal(int number)
{
    BURN(0.1);
    siglongjmp(escape, number);
}

KEPT void in_handler(void)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    if (!sigsetjmp(escape, 1))
        raise(SIGUSR1);
}

int main(int argc, char **argv)
{
    CASE(deep)
    CASE(fairly_deep)
    CASE(deep_tail)
    CASE(short_tree)
    CASE(long_tree)
    CASE(no_unwind_data)
    CASE(generated_code)
    CASE(in_handler)
    return NO_SUCH_CASE;
}
