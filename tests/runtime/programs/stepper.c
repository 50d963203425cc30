/* Linked with the runtime's unwinder. Runs awkward code one instruction at a time,
 * and at each compares our stack with libgcc's. */
#include "cases.h"

#include "record/store.h"
#include "unwind/step.h"

#include <alloca.h>
#include <math.h>
#include <signal.h>
#include <unwind.h>

enum { TRAP_FLAG = 0x100, DEPTH = 128 };

struct trace {
    size_t depth;
    uintptr_t pcs[DEPTH];
};

static struct unwinder unwinder;
static volatile sig_atomic_t stepping;
static long steps, differences;

static _Unwind_Reason_Code note(struct _Unwind_Context *context, void *data)
{
    struct trace *trace = data;
    if (_Unwind_GetIP(context) && trace->depth < DEPTH)
        trace->pcs[trace->depth++] = _Unwind_GetIP(context);
    return _URC_NO_REASON;
}

static bool unwind_ours(const ucontext_t *context, struct trace *trace)
{
    struct frame frame = {.interrupted = true}, caller;
    registers_from_context(&frame.registers, context);
    peeker_forget(&unwinder.peeker);
    frame_locate(&unwinder, &frame);
    for (; trace->depth < DEPTH; frame = caller) {
        trace->pcs[trace->depth++] = frame.registers.value[REGISTER_PC];
        enum step step = frame_step(&unwinder, &frame, &caller);
        if (step != STEP_TAKEN)
            return step == STEP_OUTERMOST;
    }
    return false;
}

static void on_trap(int number, siginfo_t *info, void *data)
{
    (void)number;
    (void)info;
    ucontext_t *context = data;
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    struct trace ours = {0}, theirs = {0};
    _Unwind_Backtrace(note, &theirs);
    steps++;
    /* libgcc's begins with this function and the kernel's frame. */
    if (!unwind_ours(context, &ours) || ours.depth + 2 != theirs.depth ||
        memcmp(ours.pcs, theirs.pcs + 2, ours.depth * sizeof *ours.pcs) != 0) {
        differences++;
        dprintf(STDERR_FILENO, "at %#lx: %zu frames, against %zu\n", ours.pcs[0], ours.depth,
                theirs.depth - 2);
    }
}

KEPT static int compare(const void *a, const void *b)
{
    _Alignas(64) char text[64];
    char *more = alloca(*(const int *)a + 32);
    snprintf(more, 32, "%g", pow(*(const int *)a, 1.5));
    snprintf(text, sizeof text, "%g", exp(*(const int *)b));
    return strcmp(text, more);
}

static void run_awkward_code(int number)
{
    int numbers[] = {number, 3, 1, 2};
    stepping = 1;
    raise(SIGTRAP);
    qsort(numbers, 4, sizeof *numbers, compare);
    stepping = 0;
}

int main(void)
{
    CHECK(store_open("sfprof.data", "host") && modules_start("kept"));
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    signal(SIGUSR1, run_awkward_code);
    raise(SIGUSR1);
    printf("%ld %ld\n", steps, differences);
    return 0;
}
