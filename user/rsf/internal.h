/* What the library's files share. */
#ifndef SFPROF_USER_RSF_INTERNAL_H
#define SFPROF_USER_RSF_INTERNAL_H

#include "rsf.h"

/* Between a header and the data that follow it in one stream. */
#define RSF_HEADER_END "\f\f\004"

/* key=value words, newest first: the last one given wins. */
struct rsf_word {
    struct rsf_word *older;
    char text[];
};

struct sf_File {
    char *name; /* for messages */
    FILE *stream;
    char *header; /* its text so far */
    size_t header_size;
    struct rsf_word *words;                       /* of an input */
    enum { RSF_NATIVE, RSF_XDR, RSF_ASCII } form; /* likewise */
    FILE *draft; /* writes `header`, until an output's first data */
};

/* Standard input's header, or NULL if it has not been read. */
extern char *rsf_history;

/* The caller frees the result. */
char *rsf_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Opens the file that a tag stands for, or takes the standard stream. */
sf_file rsf_open(const char *tag, FILE *standard);

/* Adds one word, if it is key=value. */
void rsf_add_word(struct rsf_word **words, const char *text, size_t length);
/* Adds the words of a header. */
void rsf_add_text(struct rsf_word **words, const char *text);
void rsf_free_words(struct rsf_word *words);

/* `where` names the words' origin, for the message about a bad value. */
bool rsf_int(const struct rsf_word *words, const char *where, const char *key, int *value);
bool rsf_float(const struct rsf_word *words, const char *where, const char *key, float *value);
char *rsf_string(const struct rsf_word *words, const char *key);

#endif
