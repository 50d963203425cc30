/* Names as gzipped JSON. docs/formats.md specifies it. */
#ifndef SFPROF_NAMES_NAMES_FILE_H
#define SFPROF_NAMES_NAMES_FILE_H

#include "base/file.h"
#include "names/names.h"

#include <jansson.h>

#define NAMES_SUFFIX ".json.gz"
/* Of the key under which a text that is not UTF-8 is also given as an array of bytes. */
#define BYTES_SUFFIX "_bytes"

/* Each adds to `names`, and adds nothing if it fails. `path` is for the message. */
bool names_read(struct names *names, const char *path, struct error *error);
bool names_unpack(struct names *names, json_t *document, const char *path, struct error *error);

/* The bytes of the file, which the caller frees. */
struct bytes names_file(const struct names *names);

#endif
