/* The text of a source file, but only if it is still what was profiled. */
#ifndef SFPROF_REPORT_SOURCE_TEXT_H
#define SFPROF_REPORT_SOURCE_TEXT_H

#include "base/error.h"
#include "model/profile.h"

struct source_text {
    char *buffer;
    VEC(const char *) lines; /* line n is items[n - 1], without its line ending */
    bool undeclared; /* it is not UTF-8 and no other encoding is declared: it is as it was */
};

/* Names the encoding of source files that are not UTF-8. Without it, they are in the locale's. */
#define ENCODING_VARIABLE "SFPROF_SOURCE_ENCODING"

/* Gives the text in the locale's encoding, for a terminal. Fails with a message that says whether
 * the file has changed or gone. */
bool source_text_load(const struct profile *profile, const char *path, struct source_text *text,
                      struct error *error);
/* The same, in UTF-8. */
bool source_text_load_utf8(const struct profile *profile, const char *path,
                           struct source_text *text, struct error *error);
void source_text_deinit(struct source_text *text);

#endif
