/* How a finding names a function and its line. */
#include "findings/kinds.h"

#include <ctype.h>
#include <string.h>

enum { LONG_NAME = 60 };

/* The length of an operator's name at `at`, if it has brackets that enclose nothing; or 0. */
static size_t operator_length(const char *name, const char *at)
{
    static const char *const symbols[] = {"()", "<=>", "<<=", ">>=", "->*", "<<",
                                          ">>", "<=",  ">=",  "->",  "<",   ">"};
    if (!starts_with(at, "operator") ||
        (at > name && (isalnum((unsigned char)at[-1]) || at[-1] == '_')))
        return 0;
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (starts_with(at + strlen("operator"), symbols[i]))
            return strlen("operator") + strlen(symbols[i]);
    return 0;
}

const char *brief_name(struct profile *profile, uint32_t function)
{
    const char *name = profile->functions.items[function].name;
    if (strlen(name) <= LONG_NAME)
        return name;
    AUTO_FREE char *brief = format_text("%s", name);
    char *end = brief;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        size_t whole = operator_length(name, at);
        if (whole > 0) {
            end = mempcpy(end, at, depth == 0 ? whole : 0);
            at += whole - 1;
            continue;
        }
        depth -= depth > 0 && (*at == '>' || *at == ')');
        if (depth == 0)
            *end++ = *at;
        depth += *at == '<' || *at == '(';
    }
    return intern_span(&profile->strings, brief, (size_t)(end - brief));
}

const char *place_name(struct profile *profile, uint32_t function, uint32_t line)
{
    const struct function *row = &profile->functions.items[function];
    const char *name = brief_name(profile, function);
    if (line == NONE)
        return intern_format(&profile->strings, "%s (%s)", name,
                             row->file ? base_name(row->file) : row->module);
    const struct line *source = &profile->lines.items[line];
    return intern_format(&profile->strings, "%s (%s:%u)", name, base_name(source->file),
                         source->line);
}
