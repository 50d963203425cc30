/* sfprof setup: loads the SCons tool from the user's own site_init.py. */
#include "base/file.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/prefix.h"

#include <errno.h>
#include <getopt.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "usage: sfprof setup [--undo]\n"
    "Teaches every scons of this user profile=1 and Profile(), by adding a few lines to\n"
    "~/.scons/site_scons/site_init.py.\n"
    "\n"
    "  --undo   take those lines out again\n";

/* Later releases find the block by these. The first line break is the block's own,
 * so that a file that ends without one is restored exactly. */
#define BLOCK_START "\n# >>> sfprof setup >>>"
#define BLOCK_END "# <<< sfprof setup <<<"

enum { SITE_INIT_LIMIT = 1 << 24 };

/* The folder that holds the tool's package, in an installation or else a checkout. */
static char *find_tool(struct error *error)
{
    AUTO_FREE char *prefix = find_prefix(error);
    if (prefix == NULL)
        return NULL;
    static const char *const places[] = {"share/sfprof/site_scons", "../../site_scons"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        AUTO_FREE char *folder = format_text("%s/%s", prefix, places[i]);
        AUTO_FREE char *module = format_text("%s/sfprof/hooks.py", folder);
        if (access(module, R_OK) == 0)
            return allocated(realpath(folder, NULL));
    }
    error_set(error, "%s/%s: the SCons tool is missing; install sfprof again", prefix, places[0]);
    return NULL;
}

/* The block does nothing once sfprof is gone, or under Python 2. */
static void print_block(FILE *stream, const char *tool)
{
    fputs(BLOCK_START "\nimport os, sys\n_sfprof = b'", stream);
    for (const unsigned char *at = (const unsigned char *)tool; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '\'' || *at == '\\')
            fprintf(stream, "\\x%02x", *at);
        else
            fputc(*at, stream);
    fputs("'\n"
          "if sys.version_info >= (3, 6) and os.path.isfile(_sfprof + b'/sfprof/hooks.py'):\n"
          "    sys.path.append(os.fsdecode(_sfprof))\n"
          "    __import__('sfprof.hooks').hooks.activate()\n"
          "del _sfprof\n" BLOCK_END "\n",
          stream);
}

/* A site_init.py, as the user's text before our block and after it. */
struct site_init {
    const char *path;
    const char *text;
    size_t before;
    const char *after;
    bool has_block;
};

static bool find_block(struct site_init *site, struct error *error)
{
    const char *start = strstr(site->text, BLOCK_START);
    /* An editor may have removed a blank first line. */
    if (starts_with(site->text, &BLOCK_START[1]))
        start = site->text;
    site->has_block = start != NULL;
    site->before = start ? (size_t)(start - site->text) : strlen(site->text);
    site->after = "";
    if (start == NULL)
        return true;
    const char *end = strstr(start, BLOCK_END);
    if (end == NULL)
        return fail(error, "%s: the line '" BLOCK_END "' is missing; remove sfprof's lines by hand",
                    site->path);
    site->after = strchrnul(end, '\n');
    site->after += *site->after == '\n';
    return true;
}

/* Writes the file with a block for `tool`, or with none if that is NULL. */
static bool rewrite(const struct site_init *site, const char *tool, struct error *error)
{
    struct output output;
    if (!output_open(&output, site->path, error))
        return false;
    struct stat status;
    if (stat(site->path, &status) == 0)
        fchmod(fileno(output.stream), status.st_mode);
    fwrite(site->text, 1, site->before, output.stream);
    if (tool)
        print_block(output.stream, tool);
    else if (*site->after && site->before > 0 && site->text[site->before - 1] != '\n')
        fputc('\n', output.stream);
    fputs(site->after, output.stream);
    return output_close(&output, true, error);
}

static bool add_block(const struct site_init *site, const char *folder, struct error *error)
{
    AUTO_FREE char *tool = find_tool(error);
    if (tool == NULL || !folder_make(folder, error) || !rewrite(site, tool, error))
        return false;
    printf("Every scons now knows profile=1 and Profile(), through %s\n", site->path);
    return true;
}

static bool remove_block(const struct site_init *site, bool linked, struct error *error)
{
    if (!site->has_block) {
        printf("sfprof is not set up in %s\n", site->path);
        return true;
    }
    if (site->before == 0 && *site->after == '\0' && !linked) {
        if (unlink(site->path) != 0)
            return fail(error, "cannot remove %s: %s", site->path, strerror(errno));
    } else if (!rewrite(site, NULL, error)) {
        return false;
    }
    printf("Took sfprof out of %s\n", site->path);
    return true;
}

static bool set_up(bool undo, struct error *error)
{
    const char *home = getenv("HOME");
    if (home == NULL || *home == '\0')
        return fail(error, "HOME is not set; setup writes under $HOME/.scons");
    AUTO_FREE char *folder = format_text("%s/.scons/site_scons", home);
    AUTO_FREE char *path = format_text("%s/site_init.py", folder);
    /* A link, as to a repository of dot files, stays one. */
    AUTO_FREE char *real = realpath(path, NULL);
    struct stat status;
    bool linked = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);

    struct bytes old = {0};
    if (real && !file_read(real, SITE_INIT_LIMIT, &old, error))
        return false;
    AUTO_FREE char *text = real ? (char *)old.data : format_text("%s", "");
    struct site_init site = {.path = linked && real ? real : path, .text = text};
    if (strlen(text) != old.size)
        return fail(error, "%s: not a text file; move it away", path);
    if (!find_block(&site, error))
        return false;
    return undo ? remove_block(&site, linked, error) : add_block(&site, folder, error);
}

int command_setup(int argc, char **argv, struct error *error)
{
    static const struct option options[] = {
        {"undo", no_argument, NULL, 'u'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    bool undo = false;
    for (int found; (found = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (found == 'h') {
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        }
        if (found != 'u')
            return refuse_option(found, argv, error);
        undo = true;
    }
    if (optind < argc) {
        error_set(error, "setup takes no '%s'; its one option is --undo", argv[optind]);
        return EXIT_USAGE;
    }
    return set_up(undo, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}
