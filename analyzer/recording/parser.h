/* What the parts of the reader of process files share. */
#ifndef SFPROF_RECORDING_PARSER_H
#define SFPROF_RECORDING_PARSER_H

#include "recording/recording.h"

/* A module as its process file knows it. */
struct numbered {
    uint32_t number;
    uint64_t bias;
};

/* The second word of a key in `by_number`. */
enum {
    BY_MODULE_NUMBER, /* gives its index in `numbered` */
    BY_PYTHON_NUMBER, /* gives the function's index in the recording */
    BY_PYTHON_MODULE, /* is there if the image lists it */
};

struct parser {
    struct recording *recording;
    struct image *image;
    struct tables *tables;
    const char *path;
    const uint8_t *data;
    struct error *error;
    bool live; /* what refers forward may be newer than this copy */
    struct map by_number;
    VEC(struct numbered) numbered;      /* the image's `modules` begin with these */
    uint32_t *node_at;                  /* by offset / 8: the node's index + 1 */
    uint32_t (*sample_at)[ALL_METRICS]; /* by node and metric: the sample's index + 1 */
    enum metric metric_of[SFP_METRICS]; /* ALL_METRICS for one whose values are not wanted */
    double merged_seconds; /* timed values of one node and metric are merged up to this length */
    struct sfp_heap heap;
};

/* A chunk, and where its contents are. */
struct piece {
    struct sfp_chunk chunk;
    uint64_t start;
    uint64_t size;
};

typedef bool chunk_parser(struct parser *parser, const struct piece *piece);

/* The index of the node that the file names so, or NONE. */
static inline uint32_t node_index(const struct parser *parser, uint64_t stored)
{
    return stored <= parser->image->header.used / 8 ? parser->node_at[stored] - 1 : NONE;
}

/* image.c. Gives false. */
bool parser_damaged(struct parser *parser, uint64_t offset, const char *what);

/* python.c. Functions come before the nodes, whose addresses name them. */
chunk_parser parse_python;
bool locate_python(struct parser *parser, uint64_t stored, struct address *address);

/* operations.c. These come once the nodes are read. */
chunk_parser parse_exchanges;
chunk_parser parse_device;

/* values.c. Values and holders come once the nodes and the heap are read. */
void prepare_values(struct parser *parser);
chunk_parser parse_values;
chunk_parser parse_heap;
chunk_parser parse_holders;
/* The first `wholes` samples are the nodes' own times. */
void finish_values(struct parser *parser, uint32_t wholes);

#endif
