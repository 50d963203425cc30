/* Reading one process file, which may be damaged or still being written. */
#include "base/clock.h"
#include "recording/parser.h"

#include <inttypes.h>
#include <string.h>

/* A file with more is damaged: the runtime reuses its records long before. */
enum { MAX_THREADS = 1 << 16 };

bool parser_damaged(struct parser *parser, uint64_t offset, const char *what)
{
    return fail(parser->error, "%s: damaged at byte %" PRIu64 ": %s", parser->path, offset, what);
}

static bool parse_facts(struct parser *parser, const struct piece *piece)
{
    struct image *image = parser->image;
    struct strings *pool = parser->recording->pool;
    const char *fact = (const char *)parser->data + piece->start;
    const char *end = fact + piece->size;
    if (piece->size > 0 && end[-1] != '\0')
        return parser_damaged(parser, piece->start, "a text has no end");
    for (; fact < end && *fact; fact += strlen(fact) + 1) {
        const char *equals = strchr(fact, '=');
        const char *value = equals ? intern(pool, equals + 1) : NULL;
        if (starts_with(fact, "host="))
            image->host = value;
        else if (starts_with(fact, "program="))
            image->program = value;
        else if (starts_with(fact, "arg="))
            *VEC_PUSH(image->arguments) = value;
        else if (starts_with(fact, "record=") && value && *value)
            image->record = value;
        else if (starts_with(fact, "job=") && value && *value)
            image->job = value;
        else if (starts_with(fact, "forked="))
            image->forked = true;
        else if (starts_with(fact, "unread_python="))
            image->unread_python = value;
        else if (starts_with(fact, "timed="))
            image->timed = true;
        else if (starts_with(fact, "ranks=") && value)
            image->ranks = (uint32_t)strtoul(value, NULL, 10);
    }
    return true;
}

static uint32_t add_module(struct recording *recording, const struct sfp_module *stored,
                           const char *path)
{
    char hex[2 * sizeof stored->build_id + 1] = "";
    for (size_t i = 0; i < stored->build_id_size; i++) {
        hex[2 * i] = "0123456789abcdef"[stored->build_id[i] >> 4];
        hex[2 * i + 1] = "0123456789abcdef"[stored->build_id[i] & 15];
    }
    const char *build_id = *hex ? intern(recording->pool, hex) : NULL;
    const char *name = intern(recording->pool, base_name(path));
    const char *key = build_id ? build_id
                               : intern_format(recording->pool, "%s.%" PRIu64 ".%" PRIu64, name,
                                               stored->file_size, stored->mtime_ns);

    uint32_t *slot = map_slot(&recording->seen, (uintptr_t)key, (uintptr_t)name);
    if (*slot == NONE) {
        *slot = recording->modules.count;
        *VEC_PUSH(recording->modules) = (struct module){
            .key = key,
            .build_id = build_id,
            .name = name,
            .size = stored->file_size,
            .mtime_ns = stored->mtime_ns,
        };
    }
    uint32_t index = *slot;
    struct module *module = &recording->modules.items[index];
    module->program |= (stored->flags & SFP_MODULE_PROGRAM) != 0;
    module->runtime |= (stored->flags & SFP_MODULE_RUNTIME) != 0;
    slot = map_slot(&recording->seen, index, (uintptr_t)path);
    if (*slot == NONE) {
        *slot = module->paths.count;
        *VEC_PUSH(module->paths) = path;
    }
    return index;
}

static bool parse_module(struct parser *parser, const struct piece *piece)
{
    struct sfp_module stored;
    if (piece->size <= sizeof stored)
        return parser_damaged(parser, piece->start, "a module is cut short");
    memcpy(&stored, parser->data + piece->start, sizeof stored);
    if (stored.build_id_size > sizeof stored.build_id)
        return parser_damaged(parser, piece->start, "a build id is too long");
    const char *path = intern_span(parser->recording->pool,
                                   (const char *)parser->data + piece->start + sizeof stored,
                                   piece->size - sizeof stored);
    *map_slot(&parser->by_number, piece->chunk.owner, BY_MODULE_NUMBER) = parser->numbered.count;
    *VEC_PUSH(parser->numbered) = (struct numbered){piece->chunk.owner, stored.bias};
    *VEC_PUSH(parser->image->modules) =
        (struct loaded){add_module(parser->recording, &stored, path), path};
    return true;
}

static bool reach_thread(struct parser *parser, const struct piece *piece)
{
    if (piece->chunk.owner >= MAX_THREADS)
        return parser_damaged(parser, piece->start, "a thread's number is over the limit of 65535");
    while (parser->image->threads.count <= piece->chunk.owner)
        VEC_PUSH(parser->image->threads);
    return true;
}

static bool parse_thread(struct parser *parser, const struct piece *piece)
{
    if (piece->size < sizeof(struct sfp_thread))
        return parser_damaged(parser, piece->start, "a thread is cut short");
    if (!reach_thread(parser, piece))
        return false;
    memcpy(&parser->image->threads.items[piece->chunk.owner], parser->data + piece->start,
           sizeof(struct sfp_thread));
    return true;
}

static bool parse_child(struct parser *parser, const struct piece *piece)
{
    struct child child;
    if (piece->size <= sizeof child.stored)
        return parser_damaged(parser, piece->start, "a child is cut short");
    const char *contents = (const char *)parser->data + piece->start;
    memcpy(&child.stored, contents, sizeof child.stored);
    child.name = intern_span(parser->recording->pool, contents + sizeof child.stored,
                             piece->size - sizeof child.stored);
    *VEC_PUSH(parser->image->children) = child;
    return true;
}

/* Takes a link-time offset, or with `biased` a run-time address. */
static bool locate(struct parser *parser, uint32_t number, uint64_t offset, bool biased,
                   struct address *address)
{
    /* The runtime numbers modules in the order that it writes them, so the map is seldom needed. */
    uint32_t index = number - 1;
    if (index >= parser->numbered.count || parser->numbered.items[index].number != number)
        index = map_get(&parser->by_number, number, BY_MODULE_NUMBER);
    if (index >= parser->numbered.count) {
        *address = (struct address){NONE, SFP_MARK_UNKNOWN};
        return number == 0 || parser->live;
    }
    offset -= biased ? parser->numbered.items[index].bias : 0;
    *address = (struct address){parser->image->modules.items[index].module, SFP_OFFSET_OF(offset)};
    return true;
}

static bool parse_arcs(struct parser *parser, const struct piece *piece)
{
    struct sfp_arc arc;
    for (uint64_t at = piece->start; at + sizeof arc <= piece->start + piece->size;
         at += sizeof arc) {
        memcpy(&arc, parser->data + at, sizeof arc);
        if (arc.to == 0 || arc.count == 0)
            continue;
        struct call_pair addresses;
        if (!locate(parser, arc.from_module, arc.from - 1, true, &addresses.from) ||
            !locate(parser, arc.to_module, arc.to - 1, true, &addresses.to))
            return parser_damaged(parser, at, "a call names a module that is not there");
        image_add_count(parser->recording, addresses, arc.count);
    }
    return true;
}

static bool parse_nodes(struct parser *parser, const struct piece *piece)
{
    struct image *image = parser->image;
    if (!reach_thread(parser, piece))
        return false;
    struct sfp_node stored;
    for (uint64_t at = piece->start; at + sizeof stored <= piece->start + piece->size;
         at += sizeof stored) {
        memcpy(&stored, parser->data + at, sizeof stored);
        if (stored.address == 0)
            continue;
        struct address address = {NONE, stored.address};
        uint32_t parent = stored.parent < at / 8 ? parser->node_at[stored.parent] - 1 : NONE;
        if (stored.parent != 0 && parent == NONE) {
            if (parser->live && stored.parent < at / 8)
                continue;
            return parser_damaged(parser, at, "a stack's caller is not there");
        }
        uint32_t number = SFP_MODULE_OF(stored.address);
        if (number && !locate(parser, number, stored.address, false, &address))
            return parser_damaged(parser, at, "a stack names a module that is not there");
        if (sfp_is_python(stored.address) && !locate_python(parser, stored.address, &address))
            return parser_damaged(parser, at, "a stack names a Python function that is not there");
        if (stored.ns > 0)
            *VEC_PUSH(parser->tables->samples) =
                (struct sample){parser->tables->nodes.count,
                                is_wait_mark(address) ? METRIC_WAIT : METRIC_CPU,
                                seconds(stored.ns),
                                0,
                                -1,
                                stored.samples};
        parser->node_at[at / 8] =
            image_add_node(parser->recording, image, parent, address, piece->chunk.owner) + 1;
    }
    return true;
}

static bool parse_chunks(struct parser *parser, chunk_parser *const by_kind[SFP_CHUNK_KINDS])
{
    const struct sfp_header *header = &parser->image->header;
    struct piece piece;
    for (uint64_t at = header->header_size; at < header->used; at += piece.chunk.size) {
        if (header->used - at < sizeof piece.chunk)
            return parser_damaged(parser, at, "a chunk is cut short");
        memcpy(&piece.chunk, parser->data + at, sizeof piece.chunk);
        if (piece.chunk.size < sizeof piece.chunk || piece.chunk.size % 8 != 0 ||
            piece.chunk.size > header->used - at)
            return parser_damaged(parser, at, "a chunk has an impossible size");
        piece.start = at + sizeof piece.chunk;
        piece.size = piece.chunk.size - sizeof piece.chunk;
        chunk_parser *parse = piece.chunk.kind < SFP_CHUNK_KINDS ? by_kind[piece.chunk.kind] : NULL;
        if (parse && !parse(parser, &piece))
            return false;
    }
    return true;
}

static bool parse_header(struct parser *parser, size_t size)
{
    struct sfp_header *header = &parser->image->header;
    const char *path = parser->path;
    memcpy(header, parser->data, size < sizeof *header ? size : sizeof *header);
    if (size == 0 || (size >= sizeof *header && memcmp(header->magic, "\0\0\0\0\0\0\0", 8) == 0))
        return fail(parser->error,
                    "%s: empty: the disk was full, or its process had not begun to record", path);
    if (memcmp(header->magic, SFP_MAGIC, size < 8 ? size : 8) != 0)
        return fail(parser->error, "%s: not an sfprof process file", path);
    if (header->version > SFP_VERSION)
        return fail(parser->error, "%s: format %u is newer than this sfprof's %d; upgrade sfprof",
                    path, header->version, SFP_VERSION);
    if (size < sizeof *header || header->used > size)
        return fail(parser->error, "%s: truncated at %zu bytes; copy it again", path, size);
    if (header->header_size < sizeof *header || header->header_size % 8 != 0 ||
        header->header_size > header->used)
        return parser_damaged(parser, 0, "the header has an impossible size");
    parser->live = header->state != SFP_EXITED || header->gaps & SFP_GAP_SPACE;
    return true;
}

static bool parse(struct parser *parser, size_t size)
{
    /* Tables fill after they are laid out, and so name modules that lie later. */
    static chunk_parser *const first[SFP_CHUNK_KINDS] = {
        [SFP_CHUNK_FACTS] = parse_facts,   [SFP_CHUNK_MODULE] = parse_module,
        [SFP_CHUNK_THREAD] = parse_thread, [SFP_CHUNK_HEAP] = parse_heap,
        [SFP_CHUNK_CHILD] = parse_child,   [SFP_CHUNK_PYTHON] = parse_python,
    };
    static chunk_parser *const second[SFP_CHUNK_KINDS] = {
        [SFP_CHUNK_ARCS] = parse_arcs,
        [SFP_CHUNK_NODES] = parse_nodes,
    };
    static chunk_parser *const third[SFP_CHUNK_KINDS] = {
        [SFP_CHUNK_VALUES] = parse_values,
        [SFP_CHUNK_HOLDERS] = parse_holders,
        [SFP_CHUNK_EXCHANGES] = parse_exchanges,
        [SFP_CHUNK_DEVICE] = parse_device,
    };
    if (!parse_header(parser, size) || !parse_chunks(parser, first))
        return false;
    if (parser->image->host == NULL || parser->image->program == NULL)
        return parser_damaged(parser, 0, "it names no host and program");
    parser->node_at = allocate(parser->image->header.used / 8 + 1, sizeof *parser->node_at);
    tables_clear(parser->tables);
    if (!parse_chunks(parser, second))
        return false;
    uint32_t wholes = parser->tables->samples.count;
    prepare_values(parser);
    parse_chunks(parser, third);
    finish_values(parser, wholes);
    image_set_tables(parser->recording, parser->image);
    return true;
}

bool image_parse(struct recording *recording, struct file_place file, const struct bytes *bytes,
                 struct error *error)
{
    struct image image = {.file = file};
    AUTO_FREE char *path = file_path(file);
    struct parser parser = {.recording = recording,
                            .image = &image,
                            .tables = &recording->tables,
                            .path = path,
                            .data = bytes->data,
                            .error = error};
    bool ok = parse(&parser, bytes->size);
    VEC_FIT(image.arguments, 0);
    VEC_FIT(image.modules, 0);
    VEC_FIT(image.threads, 0);
    VEC_FIT(image.children, 0);
    if (ok)
        *VEC_PUSH(recording->images) = image;
    else
        image_deinit(&image);
    map_deinit(&parser.by_number);
    VEC_FREE(parser.numbered);
    free(parser.node_at);
    free(parser.sample_at);
    return ok;
}

void image_deinit(struct image *image)
{
    VEC_FREE(image->arguments);
    VEC_FREE(image->modules);
    VEC_FREE(image->threads);
    free(image->tables);
    VEC_FREE(image->children);
    operations_deinit(&image->operations);
}

bool is_wait_mark(struct address address)
{
    return address.module == NONE && address.offset >= SFP_MARK_WAIT_SLEEP &&
           address.offset <= SFP_MARK_WAIT_OTHER;
}
