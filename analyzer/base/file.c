#include "base/file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_open_file(int descriptor, const char *path, size_t limit, struct bytes *bytes,
                           struct error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail(error, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s: not a regular file", path);
    size_t size = (size_t)status.st_size;
    if (size > limit)
        return fail(error, "%s: %zu bytes, over the limit of %zu", path, size, limit);

    uint8_t *data = allocated(malloc(size + 1));
    size_t have = 0;
    while (have < size) {
        ssize_t got = read(descriptor, data + have, size - have);
        if (got == 0)
            break;
        if (got < 0) {
            error_set(error, "%s: %s", path, strerror(errno));
            free(data);
            return false;
        }
        have += (size_t)got;
    }
    data[have] = '\0';
    *bytes = (struct bytes){data, have};
    return true;
}

bool file_read(const char *path, size_t limit, struct bytes *bytes, struct error *error)
{
    /* O_NONBLOCK, so that a FIFO is refused and not waited for. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail(error, "%s: %s", path, strerror(errno));
    bool ok = read_open_file(descriptor, path, limit, bytes, error);
    close(descriptor);
    return ok;
}

bool folder_make(const char *path, struct error *error)
{
    AUTO_FREE char *prefix = format_text("%s/", path);
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST && access(prefix, F_OK) != 0)
            return fail(error, "cannot make the folder %s: %s", prefix, strerror(errno));
        *slash = '/';
    }
    if (access(prefix, F_OK) != 0)
        return fail(error, "cannot make the folder %s: %s", path, strerror(errno));
    return true;
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    if (path == NULL || strcmp(path, "-") == 0) {
        *output = (struct output){stdout, "standard output", NULL};
        return true;
    }
    *output = (struct output){NULL, path, NULL};
    struct stat status;
    if (lstat(path, &status) != 0 || S_ISREG(status.st_mode))
        output->temporary = format_text("%s.%08x.tmp", path, (unsigned)getpid());
    output->stream = fopen(output->temporary ? output->temporary : path, "we");
    if (output->stream)
        return true;
    error_set(error, "cannot write %s: %s", path, strerror(errno));
    free(output->temporary);
    return false;
}

bool output_close(struct output *output, bool keep, struct error *error)
{
    bool written = fflush(output->stream) == 0 && !ferror(output->stream);
    if (output->stream != stdout && fclose(output->stream) != 0)
        written = false;
    if (keep && written && output->temporary)
        written = rename(output->temporary, output->path) == 0;
    if (keep && !written)
        error_set(error, "cannot write %s: %s", output->path, strerror(errno));
    if (output->temporary && !(keep && written))
        unlink(output->temporary);
    free(output->temporary);
    return keep && written;
}
