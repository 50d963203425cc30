#include "harness.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int __real_open(const char *path, int flags, ...);

/* Inputs name files, and the fuzzer must not open any outside its own folder. The analyzer
 * uses open only to read. */
int __wrap_open(const char *path, int flags, ...)
{
    static char *folder;
    if (folder == NULL) {
        AUTO_FREE char *current = allocated(getcwd(NULL, 0));
        folder = format_text("%s/", current);
    }
    if (strstr(path, "..") || (*path == '/' && !starts_with(path, folder))) {
        errno = ENOENT;
        return -1;
    }
    return __real_open(path, flags);
}

void write_file(const char *path, const uint8_t *data, size_t size)
{
    /* Some file systems flush a file that is truncated and written again. */
    unlink(path);
    FILE *file = fopen(path, "w");
    if (file == NULL || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
}

bool run_command(command *run, const char *line)
{
    AUTO_FREE char *copy = format_text("%s", line);
    VEC(char *) words = {0};
    for (char *rest = copy; rest;)
        *VEC_PUSH(words) = strsep(&rest, " ");
    *VEC_PUSH(words) = NULL;

    optind = 0;
    struct error error = {""};
    bool ok = run((int)words.count - 1, words.items, &error) == EXIT_SUCCESS;
    VEC_FREE(words);
    if (!ok && error.message[0] == '\0')
        abort();
    return ok;
}
