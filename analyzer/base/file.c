#include "base/file.h"

#include "base/clock.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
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

size_t file_read_start(const char *path, void *start, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return 0;
    ssize_t length = read(descriptor, start, size);
    close(descriptor);
    return length < 0 ? 0 : (size_t)length;
}

uint64_t modified_ns(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? nanoseconds(status.st_mtim) : UINT64_MAX;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct entry *)left)->name, ((const struct entry *)right)->name);
}

bool folder_list(const char *path, struct strings *pool, entries *list, struct error *error)
{
    DIR *folder = opendir(path);
    if (folder == NULL)
        return fail(error, "%s: %s", path, strerror(errno));
    for (const struct dirent *found; (found = readdir(folder));) {
        if (strcmp(found->d_name, ".") == 0 || strcmp(found->d_name, "..") == 0)
            continue;
        struct stat status;
        bool is_folder = found->d_type == DT_DIR || (found->d_type == DT_UNKNOWN &&
                                                     fstatat(dirfd(folder), found->d_name, &status,
                                                             AT_SYMLINK_NOFOLLOW) == 0 &&
                                                     S_ISDIR(status.st_mode));
        *VEC_PUSH(*list) = (struct entry){intern(pool, found->d_name), is_folder};
    }
    closedir(folder);
    VEC_SORT(*list, by_name);
    return true;
}

bool folder_make(const char *path, struct error *error)
{
    struct stat status;
    if ((stat(path, &status) == 0 && S_ISDIR(status.st_mode)) || mkdir(path, 0777) == 0)
        return true;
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

void unique_name(char name[UNIQUE_SIZE])
{
    static uint64_t noise;
    FILE *source = noise ? NULL : fopen("/dev/urandom", "re");
    if (source) {
        setbuf(source, NULL);
        noise += fread(&noise, sizeof noise, 1, source);
        fclose(source);
    }
    /* An odd step keeps this process's names apart, and the id those of its forks. */
    noise += UINT64_C(0x9e3779b97f4a7c15);
    snprintf(name, UNIQUE_SIZE, "%016" PRIx64,
             (noise + ((uint64_t)getpid() << 32)) ^ clock_ns(CLOCK_REALTIME));
}

void hold_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    if (path == NULL || strcmp(path, "-") == 0) {
        *output = (struct output){stdout, "standard output", NULL};
        return true;
    }
    *output = (struct output){NULL, path, NULL};
    char unique[UNIQUE_SIZE];
    unique_name(unique);
    struct stat status;
    if (lstat(path, &status) != 0 || S_ISREG(status.st_mode))
        output->temporary = format_text("%s.%s.tmp", path, unique);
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

bool file_write(const char *path, const struct bytes *bytes, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    fwrite(bytes->data, 1, bytes->size, output.stream);
    return output_close(&output, true, error);
}
