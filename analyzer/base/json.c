#include "base/json.h"

#include "base/file.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

json_t *json_text(const char *text)
{
    if (text == NULL)
        return json_null();
    json_t *string = json_string(text);
    if (string)
        return string;

    AUTO_FREE char *escaped = allocate(4 * strlen(text) + 1, 1);
    char *end = escaped;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        end += snprintf(end, sizeof "\\xff", *byte < 0x80 ? "%c" : "\\x%02x", *byte);
    return allocated(json_string(escaped));
}

json_t *json_parse(const char *path, const struct bytes *bytes, struct error *error)
{
    json_error_t cause;
    json_t *document = json_loadb((const char *)bytes->data, bytes->size, 0, &cause);
    if (document == NULL)
        error_set(error, "%s: damaged: %s", path, cause.text);
    return document;
}

json_t *json_read(const char *path, size_t limit, struct error *error)
{
    struct bytes bytes;
    if (!file_read(path, limit, &bytes, error))
        return NULL;
    json_t *document = json_parse(path, &bytes, error);
    free(bytes.data);
    return document;
}
