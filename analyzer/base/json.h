/* Text into JSON, and JSON from a file. */
#ifndef SFPROF_BASE_JSON_H
#define SFPROF_BASE_JSON_H

#include "base/file.h"

#include <jansson.h>

/* A string, or null for NULL. Paths and arguments are any bytes and JSON is
 * UTF-8, so a text that is not UTF-8 has its high bytes written as \xNN. */
json_t *json_text(const char *text);

/* Gives NULL for a file that cannot be read, is over `limit` bytes, or is not JSON. */
json_t *json_read(const char *path, size_t limit, struct error *error);
/* The same for one that has been read. */
json_t *json_parse(const char *path, const struct bytes *bytes, struct error *error);

#endif
