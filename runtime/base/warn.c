#include "base/warn.h"

#include "base/sys.h"
#include "base/text.h"

#include <errno.h>
#include <unistd.h>

enum { NONE, WRITING, READY, SAID };

static int state;
static LARGE char message[PATH_BYTES + 256];
static struct stat standard_error;

void warn_init(void)
{
    SYS(fstat, STDERR_FILENO, &standard_error);
}

static const char *cause(long error)
{
    switch (-error) {
    case EACCES:
    case EPERM:
        return "permission denied";
    case EROFS:
        return "the file system is read-only";
    case ENOSPC:
        return "the disk is full";
    case EDQUOT:
        return "the disk quota is used up";
    case EFBIG:
        return "the limit on file size is reached";
    case ENOENT:
        return "it was removed, or its folder is missing";
    case ENOTDIR:
        return "it is not a folder";
    case ENAMETOOLONG:
        return "the path is too long";
    case EMFILE:
    case ENFILE:
        return "too many files are open";
    case ENOMEM:
        return "out of memory";
    default:
        return "the system refused";
    }
}

void warn(const char *action, const char *path, long error)
{
    if (!__sync_bool_compare_and_swap(&state, NONE, WRITING))
        return;
    text_format(message, sizeof message,
                "sfprof: cannot %s %s: %s (errno %ld); the program runs on\n", action, path,
                cause(error), -error);
    STORE(state, READY);
    warn_flush();
}

void warn_flush(void)
{
    struct stat now = {0};
    if (LOAD(state) == READY && SYS(fstat, STDERR_FILENO, &now) == 0 &&
        now.st_dev == standard_error.st_dev && now.st_ino == standard_error.st_ino &&
        __sync_bool_compare_and_swap(&state, READY, SAID))
        file_write(STDERR_FILENO, message, text_length(message));
}
