#include "substitute.h"

#include "base/sys.h"
#include "base/text.h"
#include "format.h"

#include <unistd.h>

/* Copies one line, and returns the start of the next. */
static const char *take_line(const char *text, char *line)
{
    size_t length = 0;
    for (; *text && *text != '\n'; text++)
        if (length < PATH_BYTES - 1)
            line[length++] = *text;
    line[length] = '\0';
    return text + (*text != '\0');
}

void substitute_program(char **words)
{
    static LARGE char own[PATH_BYTES], original[PATH_BYTES], other[PATH_BYTES];
    const char *list = text_variable(SFP_ENV_SUBSTITUTES);
    if (!list || SYS(readlinkat, AT_FDCWD, "/proc/self/exe", own, sizeof own - 1) < 0)
        return;
    while (*list) {
        list = take_line(take_line(list, original), other);
        if (text_equal(original, own))
            SYS(execve, other, words, environ);
    }
}
