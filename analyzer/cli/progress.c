/* sfprof progress DIR SINCE_NS
 *
 * Keeps the terminal's last row for the progress of a workflow that is recorded in DIR from that
 * date on, while other output scrolls above it. Each line of standard input replaces the last:
 *
 *     DONE TOTAL SECONDS SURE
 *
 * SECONDS are those left, or negative if they are not known. SURE is 0 if some of the Flows may
 * prove up to date. Being a process of its own, it gives the row back even if SCons is killed. */
#include "base/clock.h"
#include "cli/commands.h"
#include "cli/glance.h"
#include "cli/screen.h"
#include "report/text/text.h"

#include <math.h>
#include <poll.h>
#include <unistd.h>

/* A build that is over sooner shows nothing. */
#define FIRST_SECONDS 0.5
#define DRAW_SECONDS 0.25
/* Between looks for the hottest function it waits so long, and so many times what one took. */
#define LOOK_SECONDS 1.0
#define REST_FACTOR 100
/* Fewer do not single out a function. */
#define LEAST_SAMPLES 10

/* Scrolling is limited to the rows above the last, once the cursor is among them. */
#define ENTER "\033D\033M\0337\033[1;%ur\0338"
#define LEAVE "\0337\033[r\033[9999H\033[K\0338"
#define BEFORE_TEXT "\0337\033[9999H\033[m\033[K\033[?7l\033[7m"
#define AFTER_TEXT "\033[m\033[?7h\0338"

struct progress {
    unsigned long done;
    unsigned long total;
    double end; /* by monotonic_seconds() */
    bool is_sure;
    char *hottest; /* or NULL */
    chars input;   /* that has not been taken yet */
    struct screen_size size;
};

static void take_line(struct progress *progress, char *line)
{
    progress->done = strtoul(line, &line, 10);
    progress->total = strtoul(line, &line, 10);
    progress->end = monotonic_seconds() + strtod(line, &line);
    progress->is_sure = strtol(line, &line, 10) != 0;
}

/* Waits for the next drawing, and takes all that has come. Gives false at the input's end. */
static bool read_input(struct progress *progress, double wait_seconds)
{
    /* With no events it is woken only by the end, and not by each small Flow. */
    poll(&(struct pollfd){STDIN_FILENO, 0, 0}, 1, (int)(1000 * wait_seconds));
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) > 0) {
        char more[4096];
        ssize_t length = read(STDIN_FILENO, more, sizeof more);
        if (length <= 0)
            return false;
        chars_append(&progress->input, more, (size_t)length);
    }
    char *rest = progress->input.items;
    while (rest && strchr(rest, '\n'))
        take_line(progress, strsep(&rest, "\n"));
    if (rest) {
        progress->input.count = (uint32_t)strlen(rest);
        memmove(progress->input.items, rest, strlen(rest) + 1);
    }
    return true;
}

static void find_hottest(struct progress *progress, struct survey *survey, const char *folder)
{
    struct glance glance;
    struct error ignored;
    glance_take(&glance, survey, folder, &ignored);
    VEC_EACH (function, glance.profile.functions)
        if (function->role != ROLE_MARK && function->samples >= LEAST_SAMPLES) {
            size_t length;
            free(progress->hottest);
            FILE *stream = allocated(open_memstream(&progress->hottest, &length));
            print_function(stream, &glance.profile, VEC_INDEX(glance.profile.functions, function));
            fclose(stream);
            break;
        }
    glance_deinit(&glance);
}

static char *time_left(const struct progress *progress)
{
    double left = ceil(progress->end - monotonic_seconds());
    const char *word = progress->is_sure ? "about" : "up to";
    if (left <= 0)
        return format_text("%s", "");
    if (left < 100)
        return format_text(", %s %.0f s left", word, left);
    if (left < 6000)
        return format_text(", %s %.0f min left", word, left / 60);
    return format_text(", %s %.1f h left", word, left / 3600);
}

static void draw(struct progress *progress)
{
    struct screen_size size = screen_size();
    if (size.rows != progress->size.rows)
        screen_release();
    progress->size = size;
    AUTO_FREE char *enter = format_text(ENTER, size.rows - 1);
    if (size.rows < 3 || progress->total == 0 || !screen_hold(enter, LEAVE, false))
        return;
    AUTO_FREE char *left = time_left(progress);
    AUTO_FREE char *text =
        format_text("sfprof: %lu of %lu Flow%s done%s%s%s", progress->done, progress->total,
                    plural(progress->total), left, progress->hottest ? "; hottest: " : "",
                    progress->hottest ? progress->hottest : "");
    AUTO_FREE char *row = NULL;
    size_t length;
    FILE *stream = allocated(open_memstream(&row, &length));
    fputs(BEFORE_TEXT, stream);
    print_inert(stream, text, size.columns, "");
    fputs(AFTER_TEXT, stream);
    fclose(stream);
    screen_write(row);
}

int command_progress(int argc, char **argv, struct error *error)
{
    if (argc != 3) {
        error_set(error, "progress takes a folder and a time; it is for the SCons tool");
        return EXIT_USAGE;
    }
    if (!screen_exists())
        return EXIT_SUCCESS;
    struct progress progress = {0};
    struct survey survey = {.since_ns = strtoull(argv[2], NULL, 10)};
    double next_look = monotonic_seconds() + LOOK_SECONDS;
    for (double wait = FIRST_SECONDS; read_input(&progress, wait); wait = DRAW_SECONDS) {
        if (monotonic_seconds() >= next_look) {
            uint64_t before = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
            find_hottest(&progress, &survey, argv[1]);
            double spent = seconds(clock_ns(CLOCK_PROCESS_CPUTIME_ID) - before);
            next_look = monotonic_seconds() + fmax(LOOK_SECONDS, REST_FACTOR * spent);
        }
        draw(&progress);
    }
    screen_release();
    survey_deinit(&survey);
    free(progress.hottest);
    VEC_FREE(progress.input);
    return EXIT_SUCCESS;
}
