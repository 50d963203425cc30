#include "model/programs.h"

#include "sfprof/common.h"

#include <string.h>

static bool is_among(const char *name, const char *words)
{
    size_t length = strcspn(name, ".");
    for (size_t word; *words; words += word + (words[word] != '\0')) {
        word = strcspn(words, " ");
        if (word == length && strncmp(words, name, length) == 0)
            return true;
    }
    return false;
}

/* A script called make.py or time.exe is the user's own. */
static bool is_plainly_among(const char *name, const char *words)
{
    return strchr(name, '.') == NULL && is_among(name, words);
}

bool is_shell(const char *name)
{
    return is_plainly_among(name, SHELLS);
}

bool is_wrapper(const char *name)
{
    return is_plainly_among(name, WRAPPERS);
}

bool is_launcher(const char *name)
{
    return is_plainly_among(name, SHELLS " " WRAPPERS " " REMOTE_LAUNCHERS " " OTHER_LAUNCHERS) ||
           is_among(name, MPI_LAUNCHERS);
}
