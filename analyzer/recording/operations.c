/* Reading a process file's counts of MPI calls and of work on devices. A record whose stack is not
 * in the file, as in one that is still being written, is kept without it. */
#include "recording/parser.h"

#include <string.h>

static struct series series_of(struct parser *parser, const char *name, size_t room, uint32_t node,
                               struct sfp_operations sum)
{
    return (struct series){
        .name = intern_span(parser->recording->pool, name, strnlen(name, room)),
        .node = node_index(parser, node),
        .sum = sum,
    };
}

bool parse_exchanges(struct parser *parser, const struct piece *piece)
{
    struct operations *operations = &parser->image->operations;
    struct sfp_exchange stored;
    for (uint64_t at = 0; at + sizeof stored <= piece->size; at += sizeof stored) {
        memcpy(&stored, parser->data + piece->start + at, sizeof stored);
        if (stored.kind == SFP_EXCHANGE_EMPTY || stored.kind > SFP_EXCHANGE_UNKNOWN_LIBRARY)
            continue;
        struct series series =
            series_of(parser, stored.name, sizeof stored.name, stored.node, stored.calls);
        if (stored.kind == SFP_EXCHANGE_UNKNOWN_LIBRARY)
            operations->unknown_mpi = series.name;
        else
            *VEC_PUSH(operations->exchanges) = (struct exchange){
                .series = series,
                .peer = stored.peer,
                .sized = stored.kind == SFP_EXCHANGE_SIZED,
                .awaited_ns = stored.awaited_ns,
                .sent_bytes = stored.sent_bytes,
                .received_bytes = stored.received_bytes,
            };
    }
    operations->counts_mpi = operations->exchanges.count > 0;
    return true;
}

bool parse_device(struct parser *parser, const struct piece *piece)
{
    struct sfp_device stored;
    if (piece->size <= sizeof stored)
        return true;
    const char *contents = (const char *)parser->data + piece->start;
    memcpy(&stored, contents, sizeof stored);
    if (stored.kind <= SFP_DEVICE_GAP)
        *VEC_PUSH(parser->image->operations.device_records) = (struct device_record){
            .series = series_of(parser, contents + sizeof stored, piece->size - sizeof stored,
                                stored.node, stored.work),
            .kind = stored.kind,
            .device = stored.device,
            .inexact = stored.inexact,
            .bytes = stored.bytes,
        };
    return true;
}

void operations_deinit(struct operations *operations)
{
    VEC_FREE(operations->exchanges);
    VEC_FREE(operations->device_records);
}
