/* sfprof top: a live view of a growing recording. */
#include "base/clock.h"
#include "cli/commands.h"
#include "cli/glance.h"
#include "cli/screen.h"

#include <getopt.h>
#include <math.h>
#include <poll.h>
#include <unistd.h>

#define WORKFLOW_FOLDER "profile"
/* It waits at least this many times as long as a look took. */
#define REST_FACTOR 20
enum { LINES_WITHOUT_SCREEN = 50, USUAL_ROWS = 24 };

/* The other screen, with no cursor and no wrapping of lines. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"

static const char usage[] =
    "usage: sfprof top [OPTION]... [DIR]\n"
    "Shows the Flows, processes, hot functions and memory of a growing recording, until q is\n"
    "pressed. DIR is by default " WORKFLOW_FOLDER " or " SFP_DEFAULT_FOLDER
    ", whichever was last added to.\n"
    "\n"
    "  --interval=S   the least seconds between updates (default: 1)\n"
    "  --once         print one view and exit, as it does without a terminal\n";

struct request {
    const char *folder;
    double interval;
    bool once;
    bool help;
};

static const char *default_folder(void)
{
    uint64_t workflow = modified_ns(WORKFLOW_FOLDER "/flows");
    uint64_t other = modified_ns(SFP_DEFAULT_FOLDER);
    bool is_workflow = workflow != UINT64_MAX && (other == UINT64_MAX || workflow > other);
    return is_workflow ? WORKFLOW_FOLDER : SFP_DEFAULT_FOLDER;
}

static bool parse_interval(const char *text, double *interval, struct error *error)
{
    char *end;
    *interval = strtod(text, &end);
    return (*end == '\0' && *interval >= 0.1 && *interval <= 3600) ||
           fail(error, "--interval takes seconds from 0.1 to 3600, not '%s'", text);
}

static int parse_options(int argc, char **argv, struct request *request, struct error *error)
{
    static const struct option options[] = {
        {"interval", required_argument, NULL, 'i'},
        {"once", no_argument, NULL, '1'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int found; (found = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        request->help |= found == 'h';
        request->once |= found == '1';
        if (found == '?' || found == ':')
            return refuse_option(found, argv, error);
        if (found == 'i' && !parse_interval(optarg, &request->interval, error))
            return EXIT_USAGE;
    }
    request->folder = optind < argc ? argv[optind] : default_folder();
    if (argc - optind <= 1)
        return EXIT_SUCCESS;
    error_set(error, "top takes one folder; see 'sfprof top --help'");
    return EXIT_USAGE;
}

static void print_view(FILE *out, const char *folder, const struct glance *glance,
                       struct screen_size size, const char *between)
{
    AUTO_FREE char *text = NULL;
    size_t length;
    FILE *stream = allocated(open_memstream(&text, &length));
    print_top(stream, folder, glance, size.rows);
    fclose(stream);
    print_inert(out, text, size.columns, between);
}

static void draw(const char *folder, const struct glance *glance)
{
    struct screen_size size = screen_size();
    size.rows = size.rows ? size.rows : USUAL_ROWS;
    AUTO_FREE char *frame = NULL;
    size_t length;
    FILE *stream = allocated(open_memstream(&frame, &length));
    fputs("\033[H\033[J", stream);
    print_view(stream, folder, glance, size, "\r\n");
    fclose(stream);
    screen_write(frame);
}

/* Shows a glance until then, drawing it again after a signal. Gives false if the user quits. */
static bool show_until(double end, const char *folder, const struct glance *glance)
{
    enum { CONTROL_D = 4 };
    for (bool drawn = false; !drawn || monotonic_seconds() < end;) {
        bool is_ours = screen_hold(ENTER, LEAVE, true);
        if (is_ours && !drawn)
            draw(folder, glance);
        struct pollfd keys = {is_ours && isatty(STDIN_FILENO) ? STDIN_FILENO : -1, POLLIN, 0};
        int ready = poll(&keys, 1, (int)ceil(1000 * fmax(end - monotonic_seconds(), 0)));
        char key;
        if (ready > 0 && (read(keys.fd, &key, 1) != 1 || key == 'q' || key == CONTROL_D))
            return false;
        drawn = ready >= 0;
    }
    return true;
}

static bool watch(const struct request *request, struct survey *survey, struct error *error)
{
    for (bool goes_on = true; goes_on;) {
        double spent = -seconds(clock_ns(CLOCK_PROCESS_CPUTIME_ID));
        struct glance glance;
        bool ok = glance_take(&glance, survey, request->folder, error);
        spent += seconds(clock_ns(CLOCK_PROCESS_CPUTIME_ID));
        if (ok && request->once) {
            print_view(stdout, request->folder, &glance,
                       (struct screen_size){LINES_WITHOUT_SCREEN, 0}, "\n");
            putchar('\n');
        }
        /* A terminal that has hung up is one no longer. */
        goes_on = ok && !request->once && screen_exists() &&
                  show_until(monotonic_seconds() + fmax(request->interval, REST_FACTOR * spent),
                             request->folder, &glance);
        glance_deinit(&glance);
        if (!ok)
            return false;
    }
    return true;
}

int command_top(int argc, char **argv, struct error *error)
{
    struct request request = {.interval = 1, .once = !screen_exists()};
    int status = parse_options(argc, argv, &request, error);
    if (request.help)
        fputs(usage, stdout);
    if (request.help || status != EXIT_SUCCESS)
        return status;
    struct survey survey = {0};
    struct error cause;
    bool ok = watch(&request, &survey, &cause);
    screen_release();
    survey_deinit(&survey);
    if (!ok)
        error_set(error, "%s; name the folder that 'sfprof record' or 'scons profile=1' writes",
                  cause.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
