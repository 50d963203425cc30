#include "report/text/source_text.h"

#include "base/file.h"

#include <string.h>
#include <zlib.h>

static const struct source *find_source(const struct profile *profile, const char *path)
{
    VEC_EACH (source, profile->sources)
        if (strcmp(source->path, path) == 0)
            return source;
    return NULL;
}

/* Compilers end a line at LF, CR LF or a lone CR, and skip a byte order mark. */
static void split_lines(struct source_text *text, size_t size)
{
    char *end = text->buffer + size;
    char *line = text->buffer + (starts_with(text->buffer, "\xef\xbb\xbf") ? 3 : 0);
    while (line < end) {
        *VEC_PUSH(text->lines) = line;
        while (line < end && *line != '\n' && *line != '\r')
            line++;
        size_t ending = line[0] == '\r' && line[1] == '\n' ? 2 : 1;
        *line = '\0';
        line += ending;
    }
}

bool source_text_load(const struct profile *profile, const char *path, struct source_text *text,
                      struct error *error)
{
    *text = (struct source_text){0};
    struct bytes bytes;
    struct error cause;
    if (!file_read(path, MAX_SOURCE_BYTES, &bytes, &cause))
        return fail(error, "the source is gone: %s", cause.message);
    const struct source *source = find_source(profile, path);
    if (source && source->verified && source->size == bytes.size &&
        source->crc == crc32_z(0, bytes.data, bytes.size)) {
        text->buffer = (char *)bytes.data;
        split_lines(text, bytes.size);
        return true;
    }
    free(bytes.data);
    return fail(error, "%s has changed since %s; rebuild and record again", path,
                source && source->verified ? "the run" : "the program was built");
}

void source_text_deinit(struct source_text *text)
{
    free(text->buffer);
    VEC_FREE(text->lines);
}
