/* Text into JSON. */
#ifndef SFPROF_BASE_JSON_H
#define SFPROF_BASE_JSON_H

#include <jansson.h>

/* A string, or null for NULL. Paths and arguments are any bytes and JSON is
 * UTF-8, so a text that is not UTF-8 has its high bytes written as \xNN. */
json_t *json_text(const char *text);

#endif
