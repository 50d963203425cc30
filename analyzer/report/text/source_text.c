#include "report/text/source_text.h"

#include "base/file.h"

#include <errno.h>
#include <iconv.h>
#include <langinfo.h>
#include <locale.h>
#include <string.h>
#include <zlib.h>

#define UTF8 "UTF-8"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const struct source *find_source(const struct profile *profile, const char *path)
{
    VEC_EACH (source, profile->sources)
        if (strcmp(source->path, path) == 0)
            return source;
    return NULL;
}

/* Compilers end a line at LF, CR LF or a lone CR. */
static void split_lines(struct source_text *text, size_t size)
{
    char *end = text->buffer + size;
    char *line = text->buffer;
    while (line < end) {
        *VEC_PUSH(text->lines) = line;
        while (line < end && *line != '\n' && *line != '\r')
            line++;
        size_t ending = line[0] == '\r' && line[1] == '\n' ? 2 : 1;
        *line = '\0';
        line += ending;
    }
}

/* The caller frees the name. The C locale declares nothing, and is taken to be UTF-8. */
static char *locale_encoding(void)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "", NULL);
    const char *name = locale ? nl_langinfo_l(CODESET, locale) : UTF8;
    char *copy = format_text("%s", starts_with(name, "ANSI_X3.4") ? UTF8 : name);
    if (locale)
        freelocale(locale);
    return copy;
}

/* Appends the converted text, with '?' for each byte that has no counterpart. Gives how many those
 * were, or -1 for an unknown encoding. */
static long convert(char *text, size_t size, const char *from, const char *to, chars *converted)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return -1;
    long lost = 0;
    converted->count = 0;
    chars_append(converted, "", 0);
    while (size > 0) {
        char piece[4096];
        char *end = piece;
        size_t room = sizeof piece;
        bool stuck = iconv(converter, &text, &size, &end, &room) == (size_t)-1 && errno != E2BIG;
        chars_append(converted, piece, (size_t)(end - piece));
        if (stuck) {
            chars_append(converted, "?", 1);
            text++, size--, lost++;
        }
    }
    iconv_close(converter);
    return lost;
}

/* Text in another encoding is hardly ever valid UTF-8, so a project may mix the two. */
static bool decode(struct bytes bytes, const char *to, struct source_text *text,
                   struct error *error)
{
    /* Compilers skip it. */
    size_t mark = starts_with((char *)bytes.data, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    char *start = (char *)bytes.data + mark;
    size_t size = bytes.size - mark;
    AUTO_FREE char *of_locale = locale_encoding();
    const char *declared = getenv(ENCODING_VARIABLE);
    declared = declared && *declared ? declared : of_locale;

    chars converted = {0};
    bool is_utf8 = convert(start, size, UTF8, UTF8, &converted) == 0;
    text->undeclared = !is_utf8 && strcmp(declared, UTF8) == 0;
    if (text->undeclared) {
        converted.count = 0;
        chars_append(&converted, start, size);
    } else if (convert(start, size, is_utf8 ? UTF8 : declared, to, &converted) < 0) {
        VEC_FREE(converted);
        return fail(error, "unknown encoding of source files, '%s'; 'iconv --list' names them",
                    declared);
    }
    text->buffer = converted.items;
    split_lines(text, converted.count);
    return true;
}

static bool load(const struct profile *profile, const char *path, const char *encoding,
                 struct source_text *text, struct error *error)
{
    *text = (struct source_text){0};
    struct bytes bytes;
    struct error cause;
    if (!file_read(path, MAX_SOURCE_BYTES, &bytes, &cause))
        return fail(error, "the source is gone: %s", cause.message);
    const struct source *source = find_source(profile, path);
    bool same = source && source->verified && source->size == bytes.size &&
                source->crc == crc32_z(0, bytes.data, bytes.size);
    bool ok = same ? decode(bytes, encoding, text, error)
                   : fail(error, "%s has changed since %s; record again", path,
                          source && source->verified ? "the run" : "the program was built");
    free(bytes.data);
    return ok;
}

bool source_text_load(const struct profile *profile, const char *path, struct source_text *text,
                      struct error *error)
{
    AUTO_FREE char *encoding = locale_encoding();
    return load(profile, path, encoding, text, error);
}

bool source_text_load_utf8(const struct profile *profile, const char *path,
                           struct source_text *text, struct error *error)
{
    return load(profile, path, UTF8, text, error);
}

void source_text_deinit(struct source_text *text)
{
    free(text->buffer);
    VEC_FREE(text->lines);
}
