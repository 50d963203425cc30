#include "sample/restart.h"

#include "base/sys.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>

enum { SYSCALL = 0x050f, SYSCALL_BYTES = 2, RED_ZONE_BYTES = 128, NO_CALL = -1 };

/* The size of a move that leaves %rax alone, or 0 for any other instruction. */
static size_t harmless_move_size(const uint8_t *code)
{
    enum { MOVSXD = 0x63, XOR = 0x31, TO = 0x89, FROM = 0x8b, LEA = 0x8d, CONSTANT = 0xb8 };
    uint8_t rex = (code[0] & 0xf0) == 0x40 ? code[0] : 0;
    const uint8_t *rest = code + (rex != 0);
    unsigned opcode = rest[0], mode = rest[1] >> 6, base = rest[1] & 7;
    size_t size = rest - code + 2;
    if ((opcode & 0xf8) == CONSTANT)
        return (opcode & 7 || rex & 1) && !(rex & 8) ? size + 3 : 0;
    if (opcode == TO || opcode == XOR) {
        if (mode == 3 && base == 0 && !(rex & 1))
            return 0;
    } else if ((opcode != FROM && opcode != LEA && opcode != MOVSXD) ||
               !(rest[1] & 0x38 || rex & 4)) {
        return 0;
    }
    if (mode == 3)
        return size;
    bool absolute = mode == 0 && (base == 4 ? rest[2] & 7 : base) == 5;
    return size + (base == 4) + (mode == 1) + (mode == 2 || absolute ? 4 : 0);
}

/* The result has replaced the number of the call that ends at `pc`. It is found in the
 * instruction that put it in %eax, if only plain moves lie between the two. */
static long call_number(struct peeker *peeker, uintptr_t pc, uintptr_t sp)
{
    enum { REACH = 32 };
    uintptr_t stored;
    if (pc == (uintptr_t)machine_finish_call_returned)
        return peek_word(peeker, sp + sizeof stored, &stored) ? (long)stored : NO_CALL;
    uint8_t code[REACH + SYSCALL_BYTES + 2] = {0};
    if (!peek(peeker, pc - SYSCALL_BYTES - REACH, code, REACH + SYSCALL_BYTES) ||
        (code[REACH] | code[REACH + 1] << 8) != SYSCALL)
        return NO_CALL;
    for (size_t start = REACH - 1; start-- > 0;) {
        const uint8_t *at = code + start;
        bool zeroes = at[0] == 0x31 && at[1] == 0xc0;
        bool sets = at[0] == 0xb8 && !at[3] && !at[4];
        if ((!zeroes && !sets) || (start && (at[-1] & 0xf0) == 0x40 && at[-1] & 1))
            continue;
        size_t next = start + (sets ? 5 : 2);
        while (next < REACH && harmless_move_size(code + next))
            next += harmless_move_size(code + next);
        if (next == REACH)
            return sets ? at[1] | at[2] << 8 : 0;
    }
    return NO_CALL;
}

/* These fail with EINTR in spite of SA_RESTART, the last ten only on a socket with a time limit.
 * A sample can hit one only as it starts, so its whole time limit still applies. */
static bool can_repeat(long call)
{
    static const short calls[] = {
        SYS_poll,         SYS_ppoll,         SYS_select,          SYS_pselect6,
        SYS_epoll_wait,   SYS_epoll_pwait,   SYS_nanosleep,       SYS_clock_nanosleep,
        SYS_pause,        SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_futex,
        SYS_semop,        SYS_semtimedop,    SYS_msgsnd,          SYS_msgrcv,
        SYS_io_getevents, SYS_read,          SYS_readv,           SYS_write,
        SYS_writev,       SYS_recvfrom,      SYS_recvmsg,         SYS_sendto,
        SYS_sendmsg,      SYS_accept,        SYS_accept4,
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (calls[i] == call)
            return true;
    return false;
}

/* Whether the call would have moved its whole buffer, but for a signal. */
static bool moves_all(long call, const greg_t *registers)
{
    enum { MEMORY_DEVICES = 1 }; /* /dev/zero, /dev/urandom */
    struct stat status = {0};
    if (call == SYS_sendto || call == SYS_recvfrom)
        return call == SYS_sendto || (registers[REG_R10] & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL;
    if ((call != SYS_write && call != SYS_read) || SYS(fstat, registers[REG_RDI], &status) < 0)
        return false;
    if (call == SYS_read)
        return S_ISCHR(status.st_mode) && (status.st_rdev >> 8 & 0xfff) == MEMORY_DEVICES;
    return S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || S_ISCHR(status.st_mode);
}

/* A handler that ran on the alternate stack has left no trace: our frame is where its frame was. */
static bool has_handler_on_signal_stack(void)
{
    const uint64_t faults = 1U << SIGILL | 1U << SIGTRAP | 1U << SIGABRT | 1U << SIGBUS |
                            1U << SIGFPE | 1U << SIGSEGV | UINT64_C(3) << 32; /* and glibc's two */
    for (int number = 1; number <= 64; number++) {
        struct signal_action action = {0};
        if (!(faults >> number % 64 & 1))
            SYS(rt_sigaction, number, NULL, &action, sizeof action.mask);
        if (action.flags & SA_ONSTACK && action.restorer != machine_signal_return)
            return true;
    }
    return false;
}

/* One that ran on the thread's own stack has left a copy of these registers there. */
static bool handler_has_returned(struct peeker *peeker, const greg_t *registers)
{
    enum { LARGEST_FRAME_BYTES = 16384, WORD = sizeof(uintptr_t) };
    uintptr_t sp = registers[REG_RSP], saved_sp, saved_pc;
    for (uintptr_t at = (sp - RED_ZONE_BYTES) / WORD * WORD;
         at > sp - LARGEST_FRAME_BYTES && peek_word(peeker, at, &saved_sp); at -= WORD)
        if (saved_sp == sp && peek_word(peeker, at + WORD, &saved_pc) &&
            saved_pc == (uintptr_t)registers[REG_RIP])
            return true;
    return false;
}

/* If so, the program is owed its EINTR: it may be waiting for just that. */
static bool has_other_signal(struct peeker *peeker, const ucontext_t *context)
{
    uint64_t pending = 0;
    SYS(rt_sigpending, &pending, sizeof pending);
    return pending & ~context->uc_sigmask.__val[0] || has_handler_on_signal_stack() ||
           handler_has_returned(peeker, context->uc_mcontext.gregs);
}

static void finish_transfer(struct peeker *peeker, greg_t *registers, long call)
{
    greg_t done = registers[REG_RAX], *frame = (greg_t *)(registers[REG_RSP] - RED_ZONE_BYTES) - 3;
    uintptr_t mapped;
    if (!peek_word(peeker, (uintptr_t)frame, &mapped))
        return;
    frame[0] = done;
    frame[1] = call;
    frame[2] = registers[REG_RIP];
    registers[REG_RSI] += done;
    registers[REG_RDX] -= done;
    registers[REG_RAX] = call;
    registers[REG_RSP] = (greg_t)frame;
    registers[REG_RIP] = (greg_t)machine_finish_call;
}

void context_restart_call(struct peeker *peeker, ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs, result = registers[REG_RAX];
    /* The syscall instruction leaves its own end in %rcx. */
    if (registers[REG_RCX] != registers[REG_RIP] ||
        (result != -EINTR && (result <= 0 || result >= registers[REG_RDX])))
        return;
    peeker_forget(peeker);
    long call = call_number(peeker, registers[REG_RIP], registers[REG_RSP]);
    if (!(result < 0 ? can_repeat(call) : moves_all(call, registers)) ||
        has_other_signal(peeker, context))
        return;
    if (result > 0) {
        finish_transfer(peeker, registers, call);
        return;
    }
    registers[REG_RAX] = call;
    registers[REG_RIP] -= SYSCALL_BYTES;
}

bool context_repeats_fork(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    return registers[REG_RCX] == registers[REG_RIP] + SYSCALL_BYTES &&
           (registers[REG_RAX] == SYS_clone || registers[REG_RAX] == SYS_fork);
}
