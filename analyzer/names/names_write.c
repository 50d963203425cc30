#include "base/gzip.h"
#include "base/json.h"
#include "format.h"
#include "names/names_file.h"

#define LEVEL 6

/* What is null, 0 or false is left out. */
static void put_text(json_t *object, const char *key, const char *text)
{
    if (text == NULL)
        return;
    json_t *string = json_text(text);
    json_object_set_new(object, key, string);
    if (json_string_length(string) == strlen(text))
        return;
    /* It is not UTF-8, and a path must come back as it was. */
    json_t *bytes = json_array();
    for (; *text; text++)
        json_array_append_new(bytes, json_integer((unsigned char)*text));
    AUTO_FREE char *bytes_key = format_text("%s" BYTES_SUFFIX, key);
    json_object_set_new(object, bytes_key, bytes);
}

static void put_number(json_t *object, const char *key, uint64_t number)
{
    if (number)
        json_object_set_new(object, key, json_integer((json_int_t)number));
}

static void put_flag(json_t *object, const char *key, bool flag)
{
    if (flag)
        json_object_set_new(object, key, json_true());
}

static json_t *pack_location(const struct location *location)
{
    json_t *object = json_object();
    put_text(object, "function", location->function);
    put_text(object, "declared_file", location->declared_file);
    put_number(object, "declared_line", location->declared_line);
    put_text(object, "file", location->file);
    put_number(object, "line", location->line);
    return object;
}

static json_t *pack_formula(struct formula formula)
{
    return json_pack("[i, i, i, i]", formula.base, formula.index, formula.scale, formula.offset);
}

static json_t *pack_walk(const struct walk *walk)
{
    json_t *object = json_pack("{s:o, s:o, s:o}", "stride", pack_formula(walk->stride), "distance",
                               pack_formula(walk->distance), "pace", pack_formula(walk->pace));
    put_number(object, "accesses", walk->accesses);
    put_number(object, "bytes", walk->bytes);
    put_flag(object, "by_rows", walk->by_rows);
    return object;
}

static json_t *pack_loop(const struct loop *loop)
{
    json_t *object = json_object();
    put_number(object, "start", loop->start);
    put_number(object, "instructions", loop->instructions);
    put_number(object, "scalar", loop->scalar);
    put_number(object, "packed", loop->packed);
    put_number(object, "conversions", loop->conversions);
    put_number(object, "truncations", loop->truncations);
    put_number(object, "branches", loop->branches);
    put_number(object, "calls", loop->calls);
    put_number(object, "streams", loop->streams);
    put_number(object, "chain", loop->chain);
    put_number(object, "narrowings", loop->narrowings);
    if (loop->walk.accesses > 0)
        json_object_set_new(object, "walk", pack_walk(&loop->walk));
    return object;
}

static json_t *pack_site(const struct names *names, const struct site *site)
{
    json_t *locations = json_array();
    for (uint32_t i = 0; i < site->location_count; i++)
        json_array_append_new(locations,
                              pack_location(&names->locations.items[site->first_location + i]));
    json_t *object =
        json_pack("{s:I, s:o}", "address", (json_int_t)site->address, "places", locations);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every site has its routine */
    VEC_EACH (address, names->routines.items[site->routine].exits)
        put_flag(object, "exit", *address == site->address);
    put_number(object, "target", site->target.address);
    put_text(object, "import", site->target.import);
    put_flag(object, "widens_float", site->code.widens_float);
    put_text(object, "remark", site->code.remark);
    if (site->code.store.base != NO_REGISTER)
        json_object_set_new(object, "store", pack_formula(site->code.store));
    if (site->code.loop.start)
        json_object_set_new(object, "loop", pack_loop(&site->code.loop));
    return object;
}

static json_t *pack_routine(const struct routine *routine)
{
    json_t *object = json_pack("{s:I, s:[]}", "start", (json_int_t)routine->start, "sites");
    put_text(object, "name", routine->name);
    put_number(object, "kind", routine->kind);
    put_flag(object, "local", routine->local);
    put_flag(object, "namesake", routine->namesake);
    put_flag(object, "indirect", routine->indirect);
    put_flag(object, "hooked", routine->hooked);
    put_flag(object, "inlined", routine->inlined);
    put_text(object, "producer", routine->producer);
    return object;
}

static json_t *pack_source(const struct source *source)
{
    json_t *object = json_object();
    put_text(object, "path", source->path);
    put_flag(object, "verified", source->verified);
    put_number(object, "size", source->size);
    put_number(object, "crc", source->crc);
    return object;
}

static json_t *pack(const struct names *names)
{
    json_t *routines = json_array();
    VEC_EACH (routine, names->routines)
        json_array_append_new(routines, pack_routine(routine));
    VEC_EACH (site, names->sites)
        json_array_append_new(json_object_get(json_array_get(routines, site->routine), "sites"),
                              pack_site(names, site));
    json_t *sources = json_array();
    VEC_EACH (source, names->sources)
        json_array_append_new(sources, pack_source(source));
    json_t *document =
        allocated(json_pack("{s:i, s:b, s:o, s:o}", "format", SFP_VERSION, "library",
                            names->library, "routines", routines, "sources", sources));
    put_flag(document, "compressed", names->compressed);
    return document;
}

struct bytes names_file(const struct names *names)
{
    json_t *document = pack(names);
    AUTO_FREE char *text = allocated(json_dumps(document, JSON_COMPACT));
    json_decref(document);
    return gzip(text, strlen(text), LEVEL);
}
