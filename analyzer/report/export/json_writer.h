/* JSON that is written as it is made. As a tree, the report of a large survey would take gigabytes.
 *
 * `key` names a member of an object, and is NULL inside an array and for the whole document. */
#ifndef SFPROF_REPORT_JSON_WRITER_H
#define SFPROF_REPORT_JSON_WRITER_H

#include "base/json.h"

struct json_writer {
    FILE *out;
    bool compact; /* on one line, and with fewer digits */
    unsigned depth;
    bool follows; /* the next value is not the first of its object or array */
};

/* `bracket` is one of {} or []. */
void emit_open(struct json_writer *json, const char *key, char bracket);
void emit_close(struct json_writer *json, char bracket);

void emit_null(struct json_writer *json, const char *key);
void emit_flag(struct json_writer *json, const char *key, bool flag);
void emit_whole(struct json_writer *json, const char *key, int64_t number);
/* These write null for a number that is not finite, for NONE and for NULL. */
void emit_real(struct json_writer *json, const char *key, double number);
void emit_index(struct json_writer *json, const char *key, uint32_t index);
void emit_text(struct json_writer *json, const char *key, const char *text);
/* It also releases the tree. */
void emit_tree(struct json_writer *json, const char *key, json_t *tree);

/* Chooses among those by the value's type. A comparison is an int, and needs emit_flag(). */
/* clang-format off */
#define EMIT(json, key, value)                                                                     \
    _Generic((value), bool: emit_flag, double: emit_real, json_t *: emit_tree,                     \
             char *: emit_text, const char *: emit_text, default: emit_whole)(json, key, value)
/* clang-format on */

#define EMIT_IF(json, key, known, value) ((known) ? EMIT(json, key, value) : emit_null(json, key))

/* A field of a struct, under its own name. */
#define EMIT_FIELD(json, owner, field) EMIT(json, #field, (owner)->field)

/* An array of the expression `value`, for each `item` of a vector. */
#define EMIT_VALUES(json, key, vec, value)                                                         \
    do {                                                                                           \
        emit_open(json, key, '[');                                                                 \
        VEC_EACH (item, vec)                                                                       \
            EMIT(json, NULL, value);                                                               \
        emit_close(json, ']');                                                                     \
    } while (0)

/* An array with an object for each `item` of a vector, which the call `members` fills. */
#define EMIT_OBJECTS(json, key, vec, members)                                                      \
    do {                                                                                           \
        emit_open(json, key, '[');                                                                 \
        VEC_EACH (item, vec) {                                                                     \
            emit_open(json, NULL, '{');                                                            \
            members;                                                                               \
            emit_close(json, '}');                                                                 \
        }                                                                                          \
        emit_close(json, ']');                                                                     \
    } while (0)

/* One value alone. A text is written as json_text() makes it. */
void put_whole(FILE *out, int64_t number);
void put_text(FILE *out, const char *text);

#endif
