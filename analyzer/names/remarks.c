#include "names/remarks.h"

#include "base/file.h"

#include <string.h>

#define OPTION "-fopt-info-vec-missed="
#define MISSED ": missed: "
#define MAX_REMARK_BYTES ((size_t)64 << 20)

static bool read_remarks(struct binary *binary, uint64_t address, struct bytes *bytes)
{
    const char *folder = NULL;
    const char *producer = binary_producer(binary, address, &folder);
    const char *name = producer && folder ? strstr(producer, OPTION) : NULL;
    if (name == NULL)
        return false;
    name += strlen(OPTION);

    const char *next = strstr(name, " -");
    int length = (int)(next ? (size_t)(next - name) : strlen(name));
    AUTO_FREE char *path = *name == '/' ? format_text("%.*s", length, name)
                                        : format_text("%s/%.*s", folder, length, name);
    struct error ignored;
    return modified_ns(path) <= binary_facts(binary)->mtime_ns &&
           file_read(path, MAX_REMARK_BYTES, bytes, &ignored);
}

/* Splits "file:line:column: missed: text" in place. Gives the text, or NULL. */
static const char *split_remark(char *row, uint32_t *line)
{
    char *text = strstr(row, MISSED);
    if (text == NULL)
        return NULL;
    *text = '\0';
    for (int field = 0; field < 2; field++) {
        char *colon = strrchr(row, ':');
        if (colon == NULL)
            return NULL;
        *colon = '\0';
        *line = (uint32_t)strtoul(colon + 1, NULL, 10);
    }
    text += strlen(MISSED);
    return text + strspn(text, " ");
}

/* Drops the lead-in, and the statement in GCC's own notation that may follow. */
static const char *plain_reason(struct strings *pool, const char *text)
{
    if (starts_with(text, "not vectorized"))
        text += strlen("not vectorized");
    text += strspn(text, ":, ");
    size_t length = strcspn(text, ":");
    return intern_span(pool, text, length - (length > 0 && text[length - 1] == '.'));
}

/* Whether an instruction of the loop comes from a line. */
static bool loop_has_line(struct binary *binary, const struct step *first, const struct step *last,
                          const char *file, uint32_t line)
{
    struct location locations[MAX_LOCATIONS];
    for (const struct step *step = first; step <= last; step++) {
        const struct location *location =
            &locations[binary_locations(binary, step->address, locations) - 1];
        if (location->line == line && location->file &&
            strcmp(base_name(location->file), base_name(file)) == 0)
            return true;
    }
    return false;
}

const char *find_remark(struct binary *binary, struct strings *pool, const struct step *first,
                        const struct step *last)
{
    struct bytes bytes;
    if (!read_remarks(binary, first->address, &bytes))
        return NULL;

    /* GCC names a loop by the line of its test, and gives the reason in the next remark. An outer
     * loop's line may show in the inner one, but its reason is then that it is not innermost. */
    const char *reason = NULL;
    bool follows = false;
    char *rest = (char *)bytes.data;
    for (char *row; reason == NULL && (row = strsep(&rest, "\n"));) {
        uint32_t line = 0;
        const char *text = split_remark(row, &line);
        if (text && starts_with(text, "couldn't vectorize loop"))
            follows = loop_has_line(binary, first, last, row, line);
        else if (text && follows && (strstr(text, "nested loops") || strstr(text, "loop nest")))
            follows = false;
        else if (text && follows)
            reason = plain_reason(pool, text);
    }
    free(bytes.data);
    return reason;
}
