#include "record/job.h"

#include "base/sys.h"
#include "base/text.h"

/* Between a rank and its launcher there may be shells, and sfprof itself. */
#define MOST_ANCESTORS 16

static const char *variable(const char *name)
{
    const char *value = text_variable(name);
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
    static char words[2048], stat[1024];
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

/* A batch script has SLURM_PROCID too, but is in no step; nor is a lone task a rank. */
static bool in_slurm_step(void)
{
    int step = number("SLURM_STEP_ID");
    return step >= 0 && step < INT32_MAX && number("SLURM_STEP_NUM_TASKS") > 1;
}

int job_identify(char *job, size_t size)
{
    /* mpirun comes first: within Slurm, its daemons are the tasks of a step. */
    int rank = number("OMPI_COMM_WORLD_RANK");
    if (rank >= 0) {
        text_format(job, size, "ompi %s %s %s", variable("PMIX_NAMESPACE"),
                    variable("OMPI_MCA_ess_base_jobid"),
                    variable("OMPI_MCA_orte_precondition_transports"));
        return rank;
    }
    rank = number("PMI_RANK") >= 0 ? number("PMI_RANK") : number("PMI_ID");
    if (rank >= 0 && text_variable("I_MPI_HYDRA_UUID")) {
        text_format(job, size, "intel %s", variable("I_MPI_HYDRA_UUID"));
        return rank;
    }
    if (rank >= 0 && name_hydra_job(job, size))
        return rank;
    if (in_slurm_step()) {
        text_format(job, size, "slurm %s.%s", variable("SLURM_JOB_ID"), variable("SLURM_STEP_ID"));
        return number("SLURM_PROCID");
    }
    text_format(job, size, "pmi %s%s", variable("PMIX_NAMESPACE"), variable("PMI_JOBID"));
    if (text_equal(job, "pmi "))
        return -1;
    return rank >= 0 ? rank : number("PMIX_RANK");
}
