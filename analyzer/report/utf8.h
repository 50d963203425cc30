/* Names for readers that insist on UTF-8. */
#ifndef SFPROF_REPORT_UTF8_H
#define SFPROF_REPORT_UTF8_H

#include "base/json.h"
#include "base/memory.h"

/* The text as the JSON report gives it, or "" for NULL. The caller frees the result. */
static inline char *utf8_text(const char *text)
{
    json_t *string = json_text(text ? text : "");
    char *copy = format_text("%s", json_string_value(string));
    json_decref(string);
    return copy;
}

#endif
