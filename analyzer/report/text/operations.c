/* The tables of MPI calls and of work on devices. */
#include "report/report.h"
#include "report/text/text.h"

#include <inttypes.h>

enum { MOST_ROWS = 20, NAME_WIDTH = 40 };
/* A shorter wait would print as 0.000. */
#define NOTABLE_SECONDS 0.0005

static struct figure bytes_if(bool known, uint64_t bytes)
{
    if (!known || bytes >= 1000)
        return known ? size_text(bytes) : (struct figure){"?"};
    struct figure figure = {""};
    if (bytes > 0)
        snprintf(figure.text, sizeof figure.text, "%" PRIu64 "  B", bytes);
    return figure;
}

static void print_figures(FILE *out, const struct operation_sum *operation)
{
    if (operation->divided)
        fprintf(out, "%9s", "?");
    else
        fprintf(out, "%9.3f", operation->seconds);
    fprintf(out, " %10s",
            operation_is_counted(operation) ? count_or_blank(operation->count).text : "?");
}

static void print_origin(FILE *out, const struct profile *profile,
                         const struct operation_sum *operation)
{
    fputs("  ", out);
    print_text(out, operation->name, NAME_WIDTH);
    if (operation->function == NONE)
        return;
    fputs(operation->line == NONE ? " in " : " at ", out);
    print_line(out, profile, operation->function, operation->line);
}

/* `last` is the table's last row, whether it was shown or not. */
static void print_notes(FILE *out, uint32_t rows, const struct operation_sum *last)
{
    if (rows > MOST_ROWS)
        fprintf(out, "\n%u more are in --format=json.\n", rows - MOST_ROWS);
    if (last->divided)
        fputs(
            "\n? marks a line that also ran outside the selection: its counts cannot be divided.\n",
            out);
}

static void print_peers(FILE *out, const struct mpi_call *call)
{
    const struct peer *peers = call->peers.items;
    if (call->together && call->late.rank >= 0) {
        fprintf(out, "waits for rank %d, judged the latest of %u", call->late.rank,
                call->peers.count);
        return;
    }
    fprintf(out, "waits for rank %d (%.3f s)", peers->rank, peers->seconds);
    uint32_t named = 1 + (call->peers.count > 1 && peers[1].seconds >= NOTABLE_SECONDS);
    if (named > 1)
        fprintf(out, ", %d (%.3f s)", peers[1].rank, peers[1].seconds);
    if (call->peers.count > named)
        fprintf(out, " and %u more", call->peers.count - named);
    fputs(call->together ? ", at once" : "", out);
}

static void print_whom(FILE *out, const struct mpi_call *call)
{
    enum { INDENT = 43 };
    if (call->peers.count > 0 && call->peers.items->seconds >= NOTABLE_SECONDS) {
        fprintf(out, "%*s", INDENT, "");
        print_peers(out, call);
        putc('\n', out);
    }
    if (call->most.seconds >= NOTABLE_SECONDS && call->most.seconds > 2 * call->least.seconds)
        fprintf(out, "%*sleast on rank %d (%.3f s), most on rank %d (%.3f s)\n", INDENT, "",
                call->least.rank, call->least.seconds, call->most.rank, call->most.seconds);
}

bool report_mpi_calls(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    uint32_t rows = profile->mpi_calls.count;
    if (rows == 0)
        return true;
    fputs("\nMPI calls (wall time inside them, summed over ranks):\n\n"
          "  seconds      calls      sent  received  call\n",
          out);
    for (uint32_t i = 0; i < rows && i < MOST_ROWS; i++) {
        const struct mpi_call *call = &profile->mpi_calls.items[i];
        bool sized = call->sized && operation_is_counted(&call->operation);
        print_figures(out, &call->operation);
        fprintf(out, " %9s %9s", bytes_if(sized, call->traffic.sent_bytes).text,
                bytes_if(sized, call->traffic.received_bytes).text);
        print_origin(out, profile, &call->operation);
        putc('\n', out);
        if (!call->operation.divided)
            print_whom(out, call);
    }
    print_notes(out, rows, &profile->mpi_calls.items[rows - 1].operation);
    return true;
}

static void print_use(const struct profile *profile, FILE *out)
{
    double busy = 0, idle = 0;
    bool timed = true, alike = true;
    VEC_EACH (device, profile->devices) {
        busy += device->busy_seconds;
        idle += device->idle_seconds;
        timed &= device->timed;
        alike &= device->name == profile->devices.items->name;
    }
    fputs("\nWork on ", out);
    print_text(out, profile->devices.items->name, 0);
    fputs(alike ? "" : " and others", out);
    if (profile->devices.count > 1)
        fprintf(out, ", summed over %u devices or processes", profile->devices.count);
    if (timed)
        fprintf(out, ": busy %.3f s, idle %.3f s (%.0f%%)", busy, idle, percent(idle, busy + idle));
    fputs("\n\n  seconds      count     bytes  kernel or copy\n", out);
}

bool report_devices(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    work_list sums = sum_device_work(profile);
    if (sums.count == 0)
        return true;
    print_use(profile, out);
    for (uint32_t i = 0; i < sums.count && i < MOST_ROWS; i++) {
        const struct device_work *work = &sums.items[i];
        print_figures(out, &work->operation);
        fprintf(
            out, " %9s",
            bytes_if(!work->is_copy || operation_is_counted(&work->operation), work->bytes).text);
        print_origin(out, profile, &work->operation);
        putc('\n', out);
    }
    print_notes(out, sums.count, &sums.items[sums.count - 1].operation);
    VEC_FREE(sums);
    return true;
}
