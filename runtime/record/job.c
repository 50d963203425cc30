#include "record/job.h"

#include "base/sys.h"
#include "base/text.h"

/* Between a rank and its launcher there may be shells, and sfprof itself. */
#define MOST_ANCESTORS 16

static const char *variable(const char *name)
{
    const char *value = name ? text_variable(name) : NULL;
    return value ? value : "";
}

static int number(const char *name)
{
    const char *value = variable(name);
    return *value >= '0' && *value <= '9' ? (int)smaller(text_number(&value), INT32_MAX) : -1;
}

/* The word after `option` among NUL-terminated words, or "". */
static const char *option_value(const char *words, long size, const char *option)
{
    for (const char *word = words; word < words + size; word += text_length(word) + 1)
        if (text_equal(word, option) && word + text_length(word) + 1 < words + size)
            return word + text_length(word) + 1;
    return "";
}

/* Hydra, the launcher of MPICH and Intel MPI, puts no job id in the environment.
 * But each of its proxies is told the port of the one mpiexec. */
static bool name_hydra_job(char *job, size_t size)
{
    static LARGE char words[2048], stat[1024];
    long pid = SYS(getppid);
    for (int i = 0; i < MOST_ANCESTORS && pid > 1; i++) {
        char path[48];
        text_format(path, sizeof path, "/proc/%ld/cmdline", pid);
        long length = file_read(path, words, sizeof words);
        text_format(path, sizeof path, "/proc/%ld/stat", pid);
        file_read(path, stat, sizeof stat);
        const char *parent = text_stat_field(stat, 4), *birth = text_stat_field(stat, 22);
        if (text_find(words, "pmi_proxy")) {
            /* Ports come round again. With one proxy, its birth tells the jobs apart. */
            bool alone = number("MPI_LOCALNRANKS") == number("PMI_SIZE");
            text_format(job, size, "hydra %s%s:%s %s%s%s %ld",
                        option_value(words, length, "--control-port"),
                        option_value(words, length, "--upstream-host"),
                        option_value(words, length, "--upstream-port"), variable("SLURM_JOB_ID"),
                        variable("PBS_JOBID"), variable("LSB_JOBID"),
                        alone ? text_number(&birth) : 0);
            return true;
        }
        pid = text_number(&parent);
    }
    return false;
}

/* The shell of `srun --pty` has the variables of task 0, and passes them to every command typed in
 * it. So does an srun that is typed there; but its tasks read from pipes, and are seldom shells. */
static bool in_interactive_shell(void)
{
    if (!text_variable("SLURM_PTY_PORT") || number("SLURM_PROCID") != 0)
        return false;
    char path[48], name[32];
    struct stat input;
    long task = number("SLURM_TASK_PID");
    text_format(path, sizeof path, "/proc/%ld/fd/0", task);
    file_status(path, &input);
    text_format(path, sizeof path, "/proc/%ld/comm", task);
    return file_read(path, name, sizeof name) < 0 ||
           (text_find(name, "sh\n") && !S_ISFIFO(input.st_mode));
}

/* A batch script has SLURM_PROCID too, but is in no step; nor is a lone task a rank. */
static bool in_slurm_step(void)
{
    int step = number("SLURM_STEP_ID");
    return step >= 0 && step < INT32_MAX && number("SLURM_STEP_NUM_TASKS") > 1;
}

/* Within an allocation, mpirun has srun start a daemon on each node, which starts the ranks. */
static bool is_mpi_daemon(void)
{
    /* The kernel keeps 15 bytes of a name. */
    static const char *const daemons[] = {"orted\n", "prted\n", "hydra_pmi_proxy\n",
                                          "hydra_bstrap_pr\n", "pmi_proxy\n"};
    char name[32];
    file_read("/proc/self/comm", name, sizeof name);
    for (size_t i = 0; i < COUNT_OF(daemons); i++)
        if (text_equal(name, daemons[i]))
            return true;
    return false;
}

/* The variables in which a launcher gives the rank, the number of ranks and the job's name. */
struct launcher {
    const char *rank;
    const char *ranks;
    const char *job[3];
};

/* These come first: within Slurm, their daemons are the tasks of a step. */
static const struct launcher own_launchers[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"}},
    {"PMI_RANK", "PMI_SIZE", {"I_MPI_HYDRA_UUID"}},
    {"PMI_ID", "PMI_SIZE", {"I_MPI_HYDRA_UUID"}},
    {"PALS_RANKID", "PMI_SIZE", {"PALS_APID"}},
    {"ALPS_APP_PE", "PMI_SIZE", {"ALPS_APP_ID"}},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", {"MPIRUN_ID", "MPISPAWN_MPIRUN_ID"}},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", {"FLUX_JOB_ID"}},
};
static const struct launcher slurm = {
    "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_JOB_ID", "SLURM_STEP_ID"}};
static const struct launcher other_launchers[] = {
    {"PMI_RANK", "PMI_SIZE", {"PMIX_NAMESPACE", "PMI_JOBID"}},
    {"PMI_ID", "PMI_SIZE", {"PMIX_NAMESPACE", "PMI_JOBID"}},
    {"PMIX_RANK", "PMI_SIZE", {"PMIX_NAMESPACE", "PMI_JOBID"}},
};

static bool find_among(const struct launcher *launchers, size_t count, struct job *job)
{
    for (const struct launcher *each = launchers; each < launchers + count; each++) {
        const char *parts[] = {variable(each->job[0]), variable(each->job[1]),
                               variable(each->job[2])};
        /* Only Open MPI's variable is proof in itself of a launcher. */
        if (number(each->rank) < 0 || !(*parts[0] || *parts[1] || each == own_launchers))
            continue;
        *job = (struct job){.rank = number(each->rank), .ranks = number(each->ranks)};
        text_format(job->name, sizeof job->name, "%s %s %s %s", each->job[0], parts[0], parts[1],
                    parts[2]);
        return true;
    }
    return false;
}

bool job_identify(struct job *job)
{
    if (find_among(own_launchers, COUNT_OF(own_launchers), job))
        return true;
    job->rank = number("PMI_RANK") >= 0 ? number("PMI_RANK") : number("PMI_ID");
    job->ranks = number("PMI_SIZE");
    if (job->rank >= 0 && name_hydra_job(job->name, sizeof job->name))
        return true;
    return !in_interactive_shell() &&
           (in_slurm_step() ? !is_mpi_daemon() && find_among(&slurm, 1, job)
                            : find_among(other_launchers, COUNT_OF(other_launchers), job));
}
