/* Reading a file whole, and replacing one in a single step. */
#ifndef SFPROF_BASE_FILE_H
#define SFPROF_BASE_FILE_H

#include "base/error.h"
#include "base/strings.h"

#include <stdint.h>
#include <stdio.h>

struct bytes {
    uint8_t *data; /* followed by a NUL; the caller frees it */
    size_t size;
};

/* Refuses what is not a regular file, and one of more than `limit` bytes. */
bool file_read(const char *path, size_t limit, struct bytes *bytes, struct error *error);

/* Reads the first bytes of any file, and gives how many. */
size_t file_read_start(const char *path, void *start, size_t size);

/* Makes the file, or replaces it in one step. */
bool file_write(const char *path, const struct bytes *bytes, struct error *error);

/* When a file was last written, or UINT64_MAX if that cannot be told. */
uint64_t modified_ns(const char *path);

struct entry {
    const char *name;
    bool folder; /* not so a link to one */
};
typedef VEC(struct entry) entries;

/* Appends what a folder holds, by name. */
bool folder_list(const char *path, struct strings *pool, entries *list, struct error *error);

/* Makes a folder and its missing parents. */
bool folder_make(const char *path, struct error *error);

/* Sixteen hex digits that no other process, on any host, will pick. */
enum { UNIQUE_SIZE = 17 };
void unique_name(char name[UNIQUE_SIZE]);

/* For the start of main. A file that took the number of a closed standard stream would get its
 * text. This fills those numbers with descriptors that cannot be read or written, and that a
 * recorded command does not inherit. */
void hold_closed_streams(void);

/* A file that takes its name only once it is whole. */
struct output {
    FILE *stream;
    const char *path;
    char *temporary; /* NULL when written directly, as a pipe or a device is */
};

/* A NULL path, or "-", is standard output. `path` must outlive the output. */
bool output_open(struct output *output, const char *path, struct error *error);
/* Puts the file in place if `keep` and every write succeeded; otherwise leaves
 * what was there. Gives whether it was kept; sets `error` only if `keep`. */
bool output_close(struct output *output, bool keep, struct error *error);

#endif
