/* The text of the source files that the page lists. */
#include "report/page/columns.h"
#include "report/page/parts.h"
#include "report/text/source_text.h"

/* Source files go in hottest first, while they fit. */
#define SOURCE_BYTES ((size_t)4 << 20)

/* Writes the lines, and takes their size from `room`; or gives the reason why not. */
static bool put_lines(const struct profile *profile, const char *path, size_t *room, FILE *out,
                      struct error *reason)
{
    struct source_text text;
    if (!source_text_load_utf8(profile, path, &text, reason))
        return false;
    size_t size = 0;
    VEC_EACH (line, text.lines)
        size += strlen(*line) + 1;
    bool fits = size <= *room;
    if (fits) {
        *room -= size;
        COLUMN(out, "lines", text.lines, put_text, *item);
        fprintf(out, ",\"undeclared\":%d", text.undeclared);
    }
    source_text_deinit(&text);
    return fits ||
           fail(reason, "%s does not fit in the page; 'sfprof report --format=source' prints it",
                path);
}

void put_sources(const struct profile *profile, FILE *out)
{
    struct map seen = {0};
    size_t room = SOURCE_BYTES;
    fputs(",\"sources\":[", out);
    VEC_EACH (line, profile->lines) {
        if (!map_add(&seen, (uintptr_t)line->file, 0))
            continue;
        fputs(seen.count > 1 ? ",{\"file\":" : "{\"file\":", out);
        put_text(out, line->file);
        struct error reason;
        if (!put_lines(profile, line->file, &room, out, &reason)) {
            fputs(",\"missing\":", out);
            put_text(out, reason.message);
        }
        putc('}', out);
    }
    putc(']', out);
    map_deinit(&seen);
}
