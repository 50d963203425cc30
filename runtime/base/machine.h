/* What the rest of the runtime needs to know of x86-64. */
#ifndef SFPROF_MACHINE_H
#define SFPROF_MACHINE_H

#if !defined(__linux__) || !defined(__x86_64__) || defined(__ILP32__)
#error "sfprof's runtime supports only Linux on x86-64"
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#define PAGE_BYTES ((size_t)4096)

/* Registers have DWARF's numbers. */
enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_PC = 16, REGISTERS = 17 };

/* Those that a call preserves, and the return address. */
#define PRESERVED_COUNT 7
#define PRESERVED_REGISTERS 3, REGISTER_FP, 12, 13, 14, 15, REGISTER_PC

struct registers {
    uintptr_t value[REGISTERS];
    uint32_t known; /* a bit for each */
};

static inline void registers_set(struct registers *registers, unsigned number, uintptr_t value)
{
    registers->value[number] = value;
    registers->known |= 1U << number;
}

static inline bool registers_know(const struct registers *registers, unsigned number)
{
    return number < REGISTERS && (registers->known >> number & 1);
}

/* Enough to unwind from the calling function for as long as it has not returned. */
__attribute__((always_inline)) static inline void registers_capture(struct registers *registers)
{
    __asm__ volatile("mov %%rbx, 3*8(%0); mov %%rbp, 6*8(%0); mov %%rsp, 7*8(%0);"
                     "mov %%r12, 12*8(%0); mov %%r13, 13*8(%0); mov %%r14, 14*8(%0);"
                     "mov %%r15, 15*8(%0); lea 0(%%rip), %%rax; mov %%rax, 16*8(%0)"
                     :
                     : "D"(registers->value)
                     : "rax", "memory");
    registers->known = 1U << 3 | 3U << REGISTER_FP | 0x1fU << 12;
}

/* What pthread_self() gives. */
static inline uintptr_t machine_thread_id(void)
{
    uintptr_t id;
    __asm__("mov %%fs:0, %0" : "=r"(id));
    return id;
}

void registers_from_context(struct registers *registers, const ucontext_t *context);
void registers_from_syscall(struct registers *registers, const uint64_t arguments[6]);

/* In one instruction, so that a handler of the calling thread comes before it or after. */
static inline void machine_add(uint64_t *place, uint64_t value)
{
    __asm__("addq %1, %0" : "+m"(*place) : "er"(value) : "cc");
}

/* Returns -errno on failure. */
static inline long machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* The kernel's struct sigaction. */
struct signal_action {
    void *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};
#define SIGNAL_HAS_RESTORER 0x04000000
void machine_signal_return(void);

/* Starts `routine(stack_top)` in a thread that ends with the status it returns. The kernel
 * stores the thread's id in `*tid`, and clears it at the end. With CLONE_SETTLS, `stack_top` is its
 * thread pointer too. */
long machine_clone(unsigned long flags, void *stack_top, int *tid, int (*routine)(void *));

/* Where the handler sends a thread whose transfer it cut short: see x86_64/restart.c. */
void machine_finish_call(void);
extern const char machine_finish_call_returned[];

/* Calls `function` with `count` pointer-sized arguments. `words` holds at least 6. */
void machine_call(void *function, size_t count, void *const *words);

#endif
