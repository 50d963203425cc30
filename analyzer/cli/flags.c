/* sfprof flags: what profile=1 adds, for builds that do not use SCons. */
#include "base/shell.h"
#include "cli/commands.h"
#include "cli/prefix.h"
#include "sfprof/common.h"

#include <getopt.h>
#include <stdio.h>

/* GCC refuses -pg beside a build's own -fomit-frame-pointer, which only its opposite cancels.
 * Functions that call nothing, where registers matter most, still go without one. */
#define FRAME_FLAGS "-fno-omit-frame-pointer -momit-leaf-frame-pointer"

static const char usage[] =
    "usage: sfprof flags [--compile] [--link]\n"
    "Prints the flags that give a program exact call counts, quoted for a shell.\n"
    "\n"
    "  --compile   for compiling C, C++ and Fortran\n"
    "  --link      for linking programs and shared libraries\n";

static void print_link_flags(const char *folder)
{
    AUTO_FREE char *search = format_text("-L%s", folder);
    AUTO_FREE char *run_path = format_text("-Wl,-rpath,%s", folder);
    AUTO_FREE char *start_files = format_text("-B%s/sfprof/", folder);
    const char *words[] = {start_files, search, run_path};
    AUTO_FREE char *text = shell_join(words, COUNT_OF(words));
    printf(" %s -Wl," LINKER_OPTIONS " " RUNTIME_FLAGS, text);
}

int command_flags(int argc, char **argv, struct error *error)
{
    static const struct option options[] = {
        {"compile", no_argument, NULL, 'c'},
        {"link", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    bool compile = false;
    bool link = false;
    for (int found; (found = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (found == 'h') {
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        }
        if (found != 'c' && found != 'l')
            return refuse_option(found, argv, error);
        *(found == 'c' ? &compile : &link) = true;
    }
    if (optind < argc || !(compile || link)) {
        error_set(error, "flags takes --compile, --link or both, and nothing else");
        return EXIT_USAGE;
    }
    AUTO_FREE char *folder = link ? find_runtime_folder(error) : NULL;
    if (link && folder == NULL)
        return EXIT_FAILURE;

    fputs(compile ? COMPILE_FLAGS " " FRAME_FLAGS : "-pg", stdout);
    if (link)
        print_link_flags(folder);
    putchar('\n');
    return EXIT_SUCCESS;
}
