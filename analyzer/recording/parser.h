/* What the two halves of the reader of process files share. */
#ifndef SFPROF_RECORDING_PARSER_H
#define SFPROF_RECORDING_PARSER_H

#include "recording/recording.h"

struct parser {
    struct recording *recording;
    struct image *image;
    const uint8_t *data;
    struct error *error;
    bool live;            /* what refers forward may be newer than this copy */
    struct map by_number; /* a module's number gives its place in `modules` and `biases` */
    VEC(uint64_t) biases;
    uint32_t *node_at;                  /* by offset / 8: the node's index + 1 */
    uint32_t (*sample_at)[ALL_METRICS]; /* by node and metric: the sample's index + 1 */
    struct sfp_heap heap;
};

/* A chunk, and where its contents are. */
struct piece {
    struct sfp_chunk chunk;
    uint64_t start;
    uint64_t size;
};

typedef bool chunk_parser(struct parser *parser, const struct piece *piece);

/* values.c. Values and holders come once the nodes and the heap are read. */
chunk_parser parse_values;
chunk_parser parse_heap;
chunk_parser parse_holders;
/* The first `wholes` samples are the nodes' own times. Shares them out as the values say. */
void spread_over_time(struct image *image, uint32_t wholes);

#endif
