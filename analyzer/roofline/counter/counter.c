/* libsfprof-count.so: what a counting build for the roofline needs as it runs.
 *
 * Each process makes a folder $SFPROF_COUNTS/process-*, with a file `modules` of "BASE PATH\0" rows
 * and a file `thread-*` for each thread, which holds a struct area. %gs points at the thread's
 * area, where the program's own code adds to the counters. The files are mapped, so they are
 * complete however the process ends.
 *
 * Now and then a timer has the processor trap after each of the next instructions. The registers of
 * such a burst give the addresses that a loop touches. Only runs aside use this library. */
#include <asm/prctl.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* site_scons/sfprof/roofline/counts.py reads this layout. */
enum { COUNTERS = 1 << 14, BURSTS = 400, BURST_STEPS = 128, REGISTERS = REG_RIP + 1 };
/* Each pause is longer than the last by one part in PAUSE_GROWTH, so bursts cover many hours. */
enum { FIRST_PAUSE_NS = 10000000, PAUSE_GROWTH = 32, TRAP_FLAG = 0x100 };
#define BURST_SIGNAL (SIGRTMAX - 5)

struct area {
    int64_t counters[COUNTERS];
    uint64_t bursts;
    greg_t steps[BURSTS][BURST_STEPS][REGISTERS]; /* zeros follow a burst that was cut short */

    uint32_t step; /* of the burst under way */
    int64_t pause_ns;
    timer_t timer;
    bool has_timer;
    struct area *next_spare;
};

static char folder[PATH_MAX];
static pthread_key_t ending;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct area *spare; /* those of threads that have ended, for new ones to go on with */
static __thread struct area *own __attribute__((tls_model("initial-exec")));

/* Counts that lack a thread would be wrong, so the run fails. */
static void require(bool ok, const char *doing)
{
    if (!ok) {
        fprintf(stderr, "sfprof: a counting build cannot %s: %s\n", doing, strerror(errno));
        _exit(EXIT_FAILURE);
    }
}

static void pause_bursts(struct area *area)
{
    struct itimerspec once = {
        .it_value = {area->pause_ns / 1000000000, area->pause_ns % 1000000000}};
    if (area->has_timer && area->bursts < BURSTS)
        timer_settime(area->timer, 0, &once, NULL);
}

static void on_step(int number, siginfo_t *info, void *interrupted)
{
    (void)info;
    ucontext_t *context = interrupted;
    greg_t *registers = context->uc_mcontext.gregs;
    struct area *area = own;
    registers[REG_EFL] &= ~(greg_t)TRAP_FLAG;
    if (area == NULL || (number == SIGTRAP ? area->bursts == 0 : area->bursts == BURSTS))
        return;
    if (number != SIGTRAP) {
        area->bursts++;
        area->step = 0;
    }
    if (area->step < BURST_STEPS)
        memcpy(area->steps[area->bursts - 1][area->step++], registers, sizeof area->steps[0][0]);
    /* A system call could block the trap, which is fatal, or hand the flag to another process. */
    const uint8_t *next =
        (const uint8_t *)registers[REG_RIP]; /* NOLINT(performance-no-int-to-ptr) */
    bool calls_system = next[0] == 0x0f && next[1] == 0x05;
    if (area->step < BURST_STEPS && !calls_system && !sigismember(&context->uc_sigmask, SIGTRAP)) {
        registers[REG_EFL] |= TRAP_FLAG;
    } else {
        area->pause_ns += area->pause_ns / PAUSE_GROWTH;
        pause_bursts(area);
    }
}

/* The trap is claimed for each burst, since Fortran's library takes it as the program starts. */
static void on_timer(int number, siginfo_t *info, void *interrupted)
{
    struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaddset(&action.sa_mask, BURST_SIGNAL);
    sigaction(SIGTRAP, &action, NULL);
    on_step(number, info, interrupted);
}

static struct area *new_area(void)
{
    char path[PATH_MAX + sizeof "/thread-XXXXXX"];
    snprintf(path, sizeof path, "%s/thread-XXXXXX", folder);
    int file = mkstemp(path);
    require(file >= 0 && ftruncate(file, sizeof(struct area)) == 0, "make its file");
    struct area *area = mmap(NULL, sizeof *area, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    require(area != MAP_FAILED, "map its file");
    close(file);
    area->pause_ns = FIRST_PAUSE_NS;
    return area;
}

static void begin_thread(void)
{
    pthread_mutex_lock(&lock);
    struct area *area = spare;
    spare = area ? area->next_spare : NULL;
    pthread_mutex_unlock(&lock);
    own = area = area ? area : new_area();
    require(syscall(SYS_arch_prctl, ARCH_SET_GS, area) == 0, "set %gs");
    pthread_setspecific(ending, area);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = BURST_SIGNAL};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    area->has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &area->timer) == 0;
    pause_bursts(area);
}

static void end_thread(void *held)
{
    struct area *area = held;
    own = NULL;
    if (area->has_timer)
        timer_delete(area->timer);
    pthread_mutex_lock(&lock);
    area->next_spare = spare;
    spare = area;
    pthread_mutex_unlock(&lock);
}

static int list_module(struct dl_phdr_info *module, size_t size, void *out)
{
    (void)size;
    char path[PATH_MAX];
    if (realpath(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe", path))
        fprintf(out, "%lx %s%c", (unsigned long)module->dlpi_addr, path, '\0');
    return 0;
}

static void begin_process(void)
{
    const char *parent = getenv("SFPROF_COUNTS");
    errno = EINVAL;
    require(parent != NULL, "run without SFPROF_COUNTS");
    snprintf(folder, sizeof folder, "%s/process-XXXXXX", parent);
    require(mkdtemp(folder) != NULL, "make its folder");
    char path[PATH_MAX + sizeof "/modules"];
    snprintf(path, sizeof path, "%s/modules", folder);
    FILE *out = fopen(path, "w");
    require(out != NULL, "list its modules");
    dl_iterate_phdr(list_module, out);
    require(fclose(out) == 0, "list its modules");
    spare = NULL;
    pthread_mutex_init(&lock, NULL);
    begin_thread();
    errno = 0;
}

__attribute__((constructor)) static void start(void)
{
    struct sigaction action = {.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(BURST_SIGNAL, &action, NULL);
    pthread_key_create(&ending, end_thread);
    pthread_atfork(NULL, NULL, begin_process);
    begin_process();
}

struct launch {
    void *(*routine)(void *);
    void *argument;
};

static void *run_thread(void *held)
{
    struct launch launch = *(struct launch *)held;
    free(held);
    begin_thread();
    return launch.routine(launch.argument);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument)
{
    __typeof__(pthread_create) *next = dlsym(RTLD_NEXT, "pthread_create");
    struct launch *launch = malloc(sizeof *launch);
    if (launch == NULL)
        return EAGAIN;
    *launch = (struct launch){routine, argument};
    int status = next(thread, attributes, run_thread, launch);
    if (status != 0)
        free(launch);
    return status;
}
