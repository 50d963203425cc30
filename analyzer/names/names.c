#include "names/names.h"

#include "base/file.h"
#include <zlib.h>

/* The second word of a key in the index. */
enum { SITE_AT, ROUTINE_AT, ROUTINE_NAMED, SOURCE_NAMED };

void names_deinit(struct names *names)
{
    VEC_EACH (routine, names->routines)
        VEC_FREE(routine->exits);
    VEC_FREE(names->sites);
    VEC_FREE(names->routines);
    VEC_FREE(names->locations);
    VEC_FREE(names->sources);
    map_deinit(&names->index);
}

const struct site *names_site(const struct names *names, uint64_t address)
{
    uint32_t found = map_get(&names->index, address, SITE_AT);
    return found == NONE ? NULL : &names->sites.items[found];
}

const struct routine *names_routine(const struct names *names, uint64_t start)
{
    uint32_t found = map_get(&names->index, start, ROUTINE_AT);
    return found == NONE ? NULL : &names->routines.items[found];
}

const struct routine *names_exported(const struct names *names, const char *name)
{
    uint32_t found = map_get(&names->index, (uintptr_t)name, ROUTINE_NAMED);
    return found == NONE ? NULL : &names->routines.items[found];
}

bool names_has_source(const struct names *names, const char *path)
{
    return map_get(&names->index, (uintptr_t)path, SOURCE_NAMED) != NONE;
}

uint32_t names_add_routine(struct names *names, struct routine routine)
{
    uint32_t *slot = map_slot(&names->index, routine.start, ROUTINE_AT);
    if (*slot != NONE) {
        VEC_FREE(routine.exits);
        return *slot;
    }
    uint32_t index = *slot = names->routines.count;
    *VEC_PUSH(names->routines) = routine;
    if (routine.name && !routine.local)
        *map_slot(&names->index, (uintptr_t)routine.name, ROUTINE_NAMED) = index;
    return index;
}

void names_add_site(struct names *names, struct site site, const struct location *locations)
{
    uint32_t *slot = map_slot(&names->index, site.address, SITE_AT);
    if (*slot != NONE)
        return;
    *slot = names->sites.count;
    site.first_location = names->locations.count;
    for (uint32_t i = 0; i < site.location_count; i++)
        *VEC_PUSH(names->locations) = locations[i];
    *VEC_PUSH(names->sites) = site;
}

void names_add_source(struct names *names, struct source source)
{
    uint32_t *slot = map_slot(&names->index, (uintptr_t)source.path, SOURCE_NAMED);
    if (*slot == NONE) {
        *slot = names->sources.count;
        *VEC_PUSH(names->sources) = source;
    }
}

struct source source_as_it_is(const char *path)
{
    struct bytes bytes;
    struct error ignored;
    if (!file_read(path, MAX_SOURCE_BYTES, &bytes, &ignored))
        return (struct source){.path = path};
    struct source source = {path, true, bytes.size, crc32_z(0, bytes.data, bytes.size)};
    free(bytes.data);
    return source;
}
