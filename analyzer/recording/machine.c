#include "recording/machine.h"

#include "base/file.h"

#include <cpuid.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#define SLURM_MEGABYTE 1048576.0

/* From the processor itself: /proc/cpuinfo takes milliseconds on a large host. */
static const char *cpu_name(void)
{
    static unsigned words[13];
    for (size_t i = 0; i < 3; i++) {
        unsigned *part = &words[4 * i];
        if (!__get_cpuid(0x80000002 + (unsigned)i, &part[0], &part[1], &part[2], &part[3]))
            return NULL;
    }
    char *name = (char *)words;
    for (size_t end = strlen(name); end > 0 && name[end - 1] == ' '; end--)
        name[end - 1] = '\0';
    return name + strspn(name, " ");
}

static uint32_t allowed_cores(void)
{
    cpu_set_t sets[MOST_CORES / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof sets, sets) == 0)
        return (uint32_t)CPU_COUNT_S(sizeof sets, sets);
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (uint32_t)online : 1;
}

/* Gives an empty text where the file cannot be read. The kernel's files do not state their size. */
static char *read_start(const char *path, char *text, size_t size)
{
    text[file_read_start(path, text, size - 1)] = '\0';
    return text;
}

/* A file's first number, or its second. "max" and a missing file give 0. */
static double number_in(const char *folder, const char *name, bool second)
{
    AUTO_FREE char *path = format_text("%s/%s", folder, name);
    char text[64];
    read_start(path, text, sizeof text);
    return strtod(text + (second ? strcspn(text, " ") : 0), NULL);
}

/* A limit that is not above 0 is none. */
static void limit(struct machine *machine, double cores, double bytes)
{
    if (cores > 0 && cores < machine->cores)
        machine->cores = (uint32_t)cores + (cores > (uint32_t)cores);
    if (bytes >= 1 && bytes < (double)machine->memory_bytes)
        machine->memory_bytes = (uint64_t)bytes;
}

static bool has_controller(const char *list, const char *name)
{
    AUTO_FREE char *padded = format_text(",%s,", list);
    AUTO_FREE char *wanted = format_text(",%s,", name);
    return strstr(padded, wanted) != NULL;
}

static void limit_by_group(struct machine *machine, const char *controllers, const char *folder)
{
    bool unified = *controllers == '\0';
    if (unified || has_controller(controllers, "memory"))
        limit(machine, 0,
              number_in(folder, unified ? "memory.max" : "memory.limit_in_bytes", false));
    if (!unified && !has_controller(controllers, "cpu"))
        return;
    double quota = number_in(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", false);
    if (quota > 0)
        limit(machine,
              quota / number_in(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified), 0);
}

void limit_by_cgroups(struct machine *machine, const char *membership, const char *mount)
{
    AUTO_FREE char *lines = format_text("%s", membership);
    char *rest = lines;
    for (char *path; (path = strsep(&rest, "\n"));) {
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (path == NULL)
            continue;
        /* Each group above this one limits it too. */
        AUTO_FREE char *folder = format_text("%s/%s%s", mount, controllers, path);
        char *below = folder + strlen(mount) + 1 + strlen(controllers);
        for (char *slash = strchr(below, '\0'); slash; slash = strrchr(below, '/')) {
            *slash = '\0';
            limit_by_group(machine, controllers, folder);
        }
    }
}

static double variable(const char *name)
{
    const char *value = getenv(name);
    return value ? strtod(value, NULL) : 0;
}

struct machine this_machine(void)
{
    struct machine machine = {
        .cpu = cpu_name(),
        .cores = allowed_cores(),
        .memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
    };
    char membership[4096];
    limit_by_cgroups(&machine, read_start("/proc/self/cgroup", membership, sizeof membership),
                     "/sys/fs/cgroup");
    /* Not every cluster enforces its allocations by control groups. */
    double cpus = variable("SLURM_CPUS_ON_NODE");
    limit(&machine, cpus, variable("SLURM_MEM_PER_NODE") * SLURM_MEGABYTE);
    limit(&machine, 0, variable("SLURM_MEM_PER_CPU") * cpus * SLURM_MEGABYTE);
    return machine;
}

json_t *machine_json(const struct machine *machine)
{
    if (machine->cores == 0)
        return json_null();
    return json_pack("{s:o, s:i, s:I}", "cpu", json_text(machine->cpu), "cores", machine->cores,
                     "memory_bytes", (json_int_t)machine->memory_bytes);
}
