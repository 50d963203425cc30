#include "model/programs.h"

#include "base/strings.h"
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

/* "python" alone or before a version, such as python3.6m; or RHEL's platform-python. */
static bool is_python(const char *name)
{
    name += starts_with(name, "platform-") ? strlen("platform-") : 0;
    return starts_with(name, "python") && strchr("23", name[strlen("python")]);
}

const char *python_script(const char *executable, const char *const *arguments, uint32_t count)
{
    if (!is_python(base_name(executable)))
        return NULL;
    for (uint32_t i = 1; i < count; i++) {
        const char *word = arguments[i];
        const char *next = i + 1 < count ? arguments[i + 1] : NULL;
        if (*word != '-')
            return *word ? word : NULL;
        if (strcmp(word, "--") == 0)
            return next;
        if (word[1] == '-') {
            i += strcmp(word, "--check-hash-based-pycs") == 0;
            continue;
        }
        /* These options take a value: the rest of their word, or else the next word. */
        const char *option = strpbrk(word, "cmWX");
        if (word[1] == '\0' || (option && *option == 'c'))
            return NULL;
        if (option && *option == 'm')
            return option[1] ? option + 1 : next;
        i += option && option[1] == '\0';
    }
    return NULL;
}
