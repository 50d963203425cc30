#include "record/kept.h"

#include "base/sys.h"

#include <errno.h>

/* A larger file would hold the program up, and gets a hard link. That outlives a relink too, but
 * not a `cp` over the file. */
#define MOST_COPIED_BYTES (8 << 20)

static LARGE char kept[PATH_BYTES];

bool is_the_systems(const char *path)
{
    static const char *const folders[] = {"/usr/bin/", "/usr/sbin/", "/usr/lib",
                                          "/bin/",     "/sbin/",     "/lib"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (text_after(path, folders[i]))
            return true;
    return false;
}

static bool name_copy(const char *folder, const struct loaded *loaded)
{
    const struct sfp_module *record = &loaded->record;
    if (!record->build_id_size) {
        const char *name = loaded->path;
        for (const char *rest; (rest = text_find(name, "/"));)
            name = rest;
        return text_format(kept, sizeof kept, "%s/%s.%ld.%ld", folder, name,
                           (long)record->file_size, (long)record->mtime_ns);
    }
    char id[2 * sizeof record->build_id + 1];
    for (size_t i = 0; i < record->build_id_size; i++)
        text_format(id + 2 * i, 3, "%lx%lx", record->build_id[i] / 16L, record->build_id[i] % 16L);
    return text_format(kept, sizeof kept, "%s/%s", folder, id);
}

/* Of the many ranks that may try at once, the one that creates the file fills it. */
static void copy(const char *path, const struct stat *status)
{
    long to = SYS(openat, AT_FDCWD, kept, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                  status->st_mode & 0666);
    if (to < 0)
        return;
    long from = file_open(path, O_RDONLY);
    long copied = larger(SYS(sendfile, to, from, NULL, status->st_size), 0);
    ADD(own_traffic.read, copied);
    ADD(own_traffic.written, copied);
    /* Sources are shown only if they are older than the binary. */
    const struct timespec times[2] = {status->st_atim, status->st_mtim};
    SYS(utimensat, to, NULL, times, 0);
    SYS(close, from);
    if (SYS(close, to) < 0 || copied != status->st_size)
        SYS(unlinkat, AT_FDCWD, kept, 0);
}

void kept_add(const char *folder, const struct loaded *loaded)
{
    struct stat status;
    if (loaded->record.flags & SFP_MODULE_RUNTIME || is_the_systems(loaded->path) ||
        !name_copy(folder, loaded) || file_status(kept, &status) != -ENOENT ||
        file_status(loaded->path, &status) < 0 ||
        SYS(faccessat, AT_FDCWD, loaded->path, 2 /* W_OK */) == -EACCES)
        return;
    SYS(mkdirat, AT_FDCWD, folder, 0777);
    if (status.st_size <= MOST_COPIED_BYTES && file_size_allowed(status.st_size))
        copy(loaded->path, &status);
    else
        SYS(linkat, AT_FDCWD, loaded->path, AT_FDCWD, kept, AT_SYMLINK_FOLLOW);
}
