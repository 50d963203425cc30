/* The tables of OpenMP regions, MPI ranks and threads. */
#include "report/report.h"
#include "report/text/text.h"

#include <stddef.h>

enum { FUNCTIONS_OVER_RANKS = 10, RANK_LIST_WIDTH = 48 };

bool report_regions(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    if (profile->regions.count == 0)
        return true;
    fputs("\nOpenMP regions (seconds of work, without waiting):\n\n"
          "    total  threads   mean thread  busiest thread  imbalance  region\n",
          out);
    VEC_EACH (region, profile->regions) {
        fprintf(out, "%9.2f %8u %13.2f %15.2f %9.0f%%  ", region->seconds, region->threads,
                region->mean_seconds, region->longest_seconds, 100 * region_imbalance(region));
        print_place(out, profile, region->function, region->file, region->line);
        putc('\n', out);
    }
    putc('\n', out);
    VEC_EACH (program, profile->programs) {
        if (program->parallel_seconds == 0)
            continue;
        fputs("Serial share of ", out);
        print_text(out, program->name, 0);
        fprintf(
            out, ": %.1f%% of its main thread's time is outside regions.\n",
            percent(program->serial_seconds, program->serial_seconds + program->parallel_seconds));
    }
    return true;
}

static void print_spread(FILE *out, const struct spread *spread)
{
    fprintf(out, "%9.2f %9.2f %9.2f  ", spread->minimum, spread->mean, spread->maximum);
}

static void print_over_ranks(const struct profile *profile, FILE *out, const char *label,
                             size_t field)
{
    struct spread spread = {0};
    int32_t most = 0;
    VEC_EACH (rank, profile->ranks) {
        double value = *(const double *)((const char *)rank + field);
        most = spread.count == 0 || value > spread.maximum ? rank->rank : most;
        spread_add(&spread, value);
    }
    print_spread(out, &spread);
    fprintf(out, "%s (most on rank %d)\n", label, most);
}

static void print_groups(const struct profile *profile, FILE *out)
{
    fputs("\nGroups of alike ranks (mean seconds):\n\n"
          "    count  CPU outside MPI  inside MPI   blocked  ranks\n",
          out);
    VEC_EACH (group, profile->rank_groups) {
        uint32_t count = group->work_seconds.count;
        int indent = fprintf(out, "%9u %16.2f %11.2f %9.2f  ", count, group->work_seconds.mean,
                             group->mpi_seconds.mean, group->wait_seconds.mean);
        if (group->outliers)
            fprintf(out, "outlier%s ", plural(count));
        print_text(out, group->ranks, RANK_LIST_WIDTH);
        if (group->host && !profile->rank_groups.items->host) {
            fputs(" on ", out);
            print_text(out, group->host, 0);
        }
        if (group->function != NONE) {
            fprintf(out, "\n%*s%.2f s more in ", indent + 1, "", group->excess_seconds);
            print_function(out, profile, group->function);
        }
        putc('\n', out);
    }
}

bool report_ranks(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    if (profile->ranks.count < 2)
        return true;
    fprintf(out,
            "\nSeconds over %u MPI ranks (--rank N shows one):\n\n  minimum      mean   maximum\n",
            profile->ranks.count);
    print_over_ranks(profile, out, "wall", offsetof(struct rank, wall_seconds));
    print_over_ranks(profile, out, "CPU outside MPI", offsetof(struct rank, work_seconds));
    print_over_ranks(profile, out, "inside MPI", offsetof(struct rank, mpi_seconds));
    print_over_ranks(profile, out, "blocked", offsetof(struct rank, wait_seconds));
    putc('\n', out);
    uint32_t shown = 0;
    VEC_EACH (function, profile->functions) {
        if (function->over_ranks.maximum == 0 || shown++ >= FUNCTIONS_OVER_RANKS)
            continue;
        print_spread(out, &function->over_ranks);
        print_function(out, profile, VEC_INDEX(profile->functions, function));
        putc('\n', out);
    }
    if (profile->rank_groups.count > 1)
        print_groups(profile, out);
    return true;
}

static void print_thread(const struct profile *profile, const struct thread *thread, FILE *out)
{
    fprintf(out, "%9s %9.2f %9s %9s %9s    thread %u", "", thread->cpu_seconds,
            seconds_or_blank(thread->openmp_wait_seconds).text,
            seconds_or_blank(thread->wait_seconds).text,
            seconds_or_blank(thread->runnable_seconds).text, thread->tid);
    if (thread->threads > 1)
        fprintf(out, " and %u before it", thread->threads - 1);
    if (thread->hottest != NONE) {
        fputs(", mostly ", out);
        print_function(out, profile, thread->hottest);
    }
    putc('\n', out);
}

bool report_threads(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    fputs("Processes and threads (seconds):\n\n"
          "     wall       CPU  spinning   waiting  runnable\n",
          out);
    VEC_EACH (process, profile->processes) {
        fprintf(out, "%9.2f %9.2f %9s %9s %9s  run %u, ", process->wall_seconds,
                process->cpu_seconds, "", seconds_or_blank(process->wait_seconds).text,
                seconds_or_blank(process->runnable_seconds).text, process->run);
        if (process->rank >= 0)
            fprintf(out, "rank %d, ", process->rank);
        fprintf(out, "process %u on ", process->pid);
        print_text(out, process->host, 0);
        fputs(process->complete ? ": " : " (running or killed): ", out);
        print_text(out, process->command, 60);
        putc('\n', out);
        if (process->threads.count > 1)
            VEC_EACH (thread, process->threads)
                print_thread(profile, thread, out);
    }
    return true;
}
