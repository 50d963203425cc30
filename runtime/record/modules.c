#include "record/modules.h"

#include "record/kept.h"
#include "record/section.h"
#include "record/store.h"

#include <string.h>

#define MOST_MODULES ((1U << (64 - SFP_OFFSET_BITS)) - 1)

static struct {
    struct lock lock;
    struct module *all;
    struct module *present; /* read without the lock */
    struct module *spare;
    size_t spare_count;
    uint32_t count;
    int unloading;
    bool users_added;
    const char *kept_folder;
} modules;

static LARGE struct loaded found; /* under the lock; too large for a handler's stack */

static struct module *create(void)
{
    if (!modules.spare_count) {
        modules.spare = pages_new(PAGE_BYTES);
        modules.spare_count = modules.spare ? PAGE_BYTES / sizeof *modules.spare : 0;
    }
    if (!modules.spare_count || modules.count == MOST_MODULES)
        return NULL;
    size_t path_size = text_length(found.path) + 1;
    struct sfp_module *record = store_reserve(modules.count + 1, sizeof *record + path_size);
    if (!record)
        return NULL;
    *record = found.record;
    struct module *module = &modules.spare[--modules.spare_count];
    module->path = memcpy(record + 1, found.path, path_size);
    store_publish(record, SFP_CHUNK_MODULE);
    module->record = record;
    module->number = ++modules.count;
    module->next = modules.all;
    modules.all = module;
    kept_add(modules.kept_folder, &found);
    return module;
}

static bool is_found(const struct module *module)
{
    return module->placement.bias == found.placement.bias &&
           module->placement.fingerprint == found.placement.fingerprint &&
           module->record->mtime_ns == found.record.mtime_ns &&
           text_equal(module->path, found.path);
}

/* A library that comes back to its old place takes its old number. */
static struct module *add_found(void)
{
    struct module *module = modules.all;
    while (module && !is_found(module))
        module = module->next;
    if (!module)
        module = create();
    if (module && !module->present) {
        module->placement = found.placement;
        module->present = true;
        module->next_present = modules.present;
        STORE(modules.present, module);
    }
    return module;
}

const struct module *modules_start(const char *kept_folder)
{
    memset(&modules, 0, sizeof modules);
    modules.kept_folder = kept_folder;
    return loaded_find_program(&found) ? add_found() : NULL;
}

static void retire_arc(struct sfp_arc *arc, void *context)
{
    const struct module *module = context;
    if (arc->from_module == module->number || arc->to_module == module->number)
        SET_BITS(arc->to, ARC_RETIRED);
}

static void drop_if_gone(struct module *module)
{
    if (loaded_is_still_there(&module->placement))
        return;
    struct module **link = &modules.present;
    while (*link != module)
        link = &(*link)->next_present;
    STORE(*link, module->next_present);
    module->present = false;
    if (module->has_arcs)
        store_each_arc(retire_arc, module);
}

static void drop_all_gone(void)
{
    for (struct module *module = modules.present; module; module = module->next_present)
        drop_if_gone(module);
}

struct module *module_known_at(uintptr_t address)
{
    struct module *module = LOAD(modules.present);
    while (module && !span_holds(module->placement.code, address))
        module = LOAD(module->next_present);
    return module;
}

struct module *module_numbered(uint32_t number)
{
    struct module *module = LOAD(modules.present);
    while (module && module->number != number)
        module = LOAD(module->next_present);
    return module;
}

struct module *module_at(uintptr_t address)
{
    bool unloading = LOAD(modules.unloading);
    struct module *module = module_known_at(address);
    if (module && (!unloading || module->placement.permanent))
        return module;
    lock(&modules.lock);
    module = module_known_at(address);
    if (module)
        drop_if_gone(module);
    if (!module || !module->present) {
        module = NULL;
        if (loaded_find(address, &found)) {
            drop_all_gone(); /* one of them may overlap the newcomer */
            module = add_found();
        }
    }
    unlock(&modules.lock);
    return module;
}

void modules_add_users(void)
{
    lock(&modules.lock);
    uintptr_t entry = 0;
    uintptr_t code;
    for (unsigned i = 0;
         !modules.users_added && i < MOST_MODULES && (code = loaded_next(&entry, &found)); i++)
        if (text_find(found.path, "/") && !is_the_systems(found.path) && !module_known_at(code) &&
            loaded_find(code, &found))
            add_found();
    modules.users_added = true;
    unlock(&modules.lock);
}

void module_note_arc(struct module *module, bool callee)
{
    if (callee ? LOAD(module->has_calls) : LOAD(module->has_arcs))
        return;
    lock(&modules.lock);
    module->has_arcs = true;
    module->has_calls |= callee;
    unlock(&modules.lock);
}

struct span module_debug_frame(struct module *module)
{
    if (!LOAD(module->debug_frame_sought)) {
        lock(&modules.lock);
        if (!module->debug_frame_sought)
            module->debug_frame = section_read(module->path, &module->placement, ".debug_frame");
        STORE(module->debug_frame_sought, true);
        unlock(&modules.lock);
    }
    return module->debug_frame;
}

void modules_check(void)
{
    lock(&modules.lock);
    drop_all_gone();
    unlock(&modules.lock);
}

void modules_begin_unload(void)
{
    ADD(modules.unloading, 1);
}

void modules_end_unload(void)
{
    modules_check();
    ADD(modules.unloading, -1);
}
