#include "base/gzip.h"
#include "base/json.h"
#include "format.h"
#include "names/names_file.h"
#include "recording/pack.h"

/* Unpacked; a million sites take about half of this. */
#define MAX_NAMES_BYTES ((size_t)1 << 30)

static const char *text_of(struct names *names, json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    if (text == NULL || strstr(text, "\\x") == NULL)
        return intern(names->pool, text);
    AUTO_FREE char *bytes_key = format_text("%s" BYTES_SUFFIX, key);
    json_t *bytes = json_object_get(object, bytes_key);
    AUTO_FREE char *exact = allocate(json_array_size(bytes) + 1, 1);
    size_t i;
    json_t *byte;
    json_array_foreach (bytes, i, byte)
        exact[i] = (char)json_integer_value(byte);
    return intern(names->pool, *exact ? exact : text);
}

static uint64_t number_of(json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static bool flag_of(json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static struct formula formula_of(json_t *object, const char *key)
{
    int base = 0, index = 0, scale = 0, offset = 0;
    json_unpack(json_object_get(object, key), "[iiii]", &base, &index, &scale, &offset);
    if ((unsigned)base > GENERAL_REGISTERS || (unsigned)index > GENERAL_REGISTERS)
        return (struct formula){0};
    return (struct formula){(uint8_t)base, (uint8_t)index, scale, offset};
}

static struct walk unpack_walk(json_t *stored)
{
    return (struct walk){
        .accesses = (uint32_t)number_of(stored, "accesses"),
        .bytes = (uint32_t)number_of(stored, "bytes"),
        .by_rows = flag_of(stored, "by_rows"),
        .stride = formula_of(stored, "stride"),
        .distance = formula_of(stored, "distance"),
        .pace = formula_of(stored, "pace"),
    };
}

static struct loop unpack_loop(json_t *stored)
{
    return (struct loop){
        .start = number_of(stored, "start"),
        .instructions = (uint32_t)number_of(stored, "instructions"),
        .scalar = (uint32_t)number_of(stored, "scalar"),
        .packed = (uint32_t)number_of(stored, "packed"),
        .conversions = (uint32_t)number_of(stored, "conversions"),
        .truncations = (uint32_t)number_of(stored, "truncations"),
        .branches = (uint32_t)number_of(stored, "branches"),
        .calls = (uint32_t)number_of(stored, "calls"),
        .streams = (uint32_t)number_of(stored, "streams"),
        .chain = (enum chain)number_of(stored, "chain"),
        .narrowings = (uint32_t)number_of(stored, "narrowings"),
        .walk = unpack_walk(json_object_get(stored, "walk")),
    };
}

static void add_site(struct names *names, json_t *stored, uint32_t routine)
{
    struct location locations[MAX_LOCATIONS];
    size_t i;
    json_t *location;
    json_array_foreach (json_object_get(stored, "places"), i, location)
        locations[i] = (struct location){
            .function = text_of(names, location, "function"),
            .declared_file = text_of(names, location, "declared_file"),
            .declared_line = (uint32_t)number_of(location, "declared_line"),
            .file = text_of(names, location, "file"),
            .line = (uint32_t)number_of(location, "line"),
        };
    struct site site = {
        .address = number_of(stored, "address"),
        .routine = routine,
        .location_count = (uint32_t)i,
        .target = {number_of(stored, "target"), text_of(names, stored, "import")},
        .code.remark = text_of(names, stored, "remark"),
        .code.widens_float = flag_of(stored, "widens_float"),
        .code.store = formula_of(stored, "store"),
        .code.loop = unpack_loop(json_object_get(stored, "loop")),
    };
    names_add_site(names, site, locations);
}

static void add_routine(struct names *names, json_t *stored)
{
    struct routine routine = {
        .start = number_of(stored, "start"),
        .name = text_of(names, stored, "name"),
        .kind = (enum symbol_kind)number_of(stored, "kind"),
        .local = flag_of(stored, "local"),
        .namesake = flag_of(stored, "namesake"),
        .indirect = flag_of(stored, "indirect"),
        .hooked = flag_of(stored, "hooked"),
        .inlined = flag_of(stored, "inlined"),
        .producer = text_of(names, stored, "producer"),
    };
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(stored, "sites"), i, item)
        if (flag_of(item, "exit"))
            *VEC_PUSH(routine.exits) = number_of(item, "address");
    uint32_t index = names_add_routine(names, routine);
    json_array_foreach (json_object_get(stored, "sites"), i, item)
        add_site(names, item, index);
}

static bool site_is_whole(json_t *site)
{
    json_t *locations = json_object_get(site, "places");
    size_t i;
    json_t *location;
    json_array_foreach (locations, i, location)
        if (!json_is_string(json_object_get(location, "function")))
            return false;
    return i > 0 && i <= MAX_LOCATIONS && json_is_integer(json_object_get(site, "address"));
}

/* Gives the first routine that is not whole, or NONE. Routines may overlap, as the stubs of a PLT
 * do with the table itself, so a routine's entry may be among the sites of another. */
static uint32_t find_incomplete(json_t *routines)
{
    struct map addresses = {0};
    size_t i, k;
    json_t *routine, *site;
    uint32_t found = NONE;
    json_array_foreach (routines, i, routine)
        json_array_foreach (json_object_get(routine, "sites"), k, site) {
            *map_slot(&addresses, number_of(site, "address"), 0) = 0;
            if (found == NONE && !site_is_whole(site))
                found = (uint32_t)i;
        }
    json_array_foreach (routines, i, routine)
        if (found == NONE && (map_get(&addresses, number_of(routine, "start"), 0) == NONE ||
                              number_of(routine, "kind") > SYMBOL_OPENMP))
            found = (uint32_t)i;
    map_deinit(&addresses);
    return found;
}

bool names_unpack(struct names *names, json_t *document, const char *path, struct error *error)
{
    if (number_of(document, "format") > SFP_VERSION)
        return fail(error, "%s: its format is newer than this sfprof's; upgrade sfprof", path);
    json_t *routines = json_object_get(document, "routines");
    if (!json_is_array(routines))
        return fail(error, "%s: damaged: it lists no routines", path);
    uint32_t incomplete = find_incomplete(routines);
    if (incomplete != NONE)
        return fail(error, "%s: damaged: routine %u is incomplete", path, incomplete);

    size_t i;
    json_t *item;
    names->library = flag_of(document, "library");
    names->compressed = flag_of(document, "compressed");
    json_array_foreach (routines, i, item)
        add_routine(names, item);
    json_array_foreach (json_object_get(document, "sources"), i, item) {
        struct source source = {text_of(names, item, "path"), flag_of(item, "verified"),
                                number_of(item, "size"), (uint32_t)number_of(item, "crc")};
        if (source.path)
            names_add_source(names, source);
    }
    return true;
}

bool names_read(struct names *names, const char *path, struct error *error)
{
    struct bytes zipped = {0}, text = {0};
    json_t *document = stored_read(path, MAX_NAMES_BYTES, &zipped, error) &&
                               gunzip(path, &zipped, MAX_NAMES_BYTES, &text, error)
                           ? json_parse(path, &text, error)
                           : NULL;
    free(zipped.data);
    free(text.data);
    bool ok = document && names_unpack(names, document, path, error);
    json_decref(document);
    return ok;
}
