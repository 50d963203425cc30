#include "names/needs.h"

#include "names/builds.h"

static void want(struct needs *needs, const struct recording *recording, uint32_t folder,
                 struct address address)
{
    if (address.module == NONE || recording->modules.items[address.module].runtime)
        return;
    if (!map_add(&needs->index, pair(folder, address.module), address.offset))
        return;
    uint32_t *slot = map_slot(&needs->index, pair(folder, address.module), UINT64_MAX);
    if (*slot == NONE) {
        *slot = needs->all.count;
        *VEC_PUSH(needs->all) = (struct need){.module = address.module, .folder = folder};
    }
    *VEC_PUSH(needs->all.items[*slot].wanted) = address.offset;
}

/* Whether something is met for the first time since the folder changed. `last` starts at 0. */
static bool is_new(uint32_t *last, uint32_t folder)
{
    bool changed = *last != folder + 1;
    *last = folder + 1;
    return changed;
}

void needs_add_recorded(struct needs *needs, struct names_folders *folders)
{
    const struct recording *recording = folders->recording;
    AUTO_FREE uint32_t *of_branch = allocate(recording->branches.count, sizeof *of_branch);
    AUTO_FREE uint32_t *of_pair = allocate(recording->call_pairs.count, sizeof *of_pair);
    struct tables tables = {0};
    VEC_EACH (image, recording->images) {
        uint32_t folder = names_folders_beside(folders, image);
        tables_unfold(&tables, image->tables);
        VEC_EACH (node, tables.nodes)
            if (is_new(&of_branch[node->branch], folder))
                want(needs, recording, folder, node_address(recording, node));
        VEC_EACH (count, tables.counts)
            if (is_new(&of_pair[count->pair], folder)) {
                want(needs, recording, folder, recording->call_pairs.items[count->pair].from);
                want(needs, recording, folder, recording->call_pairs.items[count->pair].to);
            }
    }
    tables_deinit(&tables);
}

/* The starts of a library's functions that are among the imports, and have no names yet. */
static offsets find_imported(const struct recording *recording, const struct module *module,
                             const struct names *names, const struct map *imports)
{
    offsets imported = {0};
    struct binary *binary = NULL;
    struct error ignored;
    if (!may_be_users_library(module) || !find_build(recording, module, &binary, &ignored))
        return imported;
    size_t count = 0;
    const struct symbol *symbols = binary_symbols(binary, &count);
    for (size_t i = 0; i < count; i++)
        if (!symbols[i].local && !names_site(names, symbols[i].start) &&
            map_get(imports, (uintptr_t)symbols[i].name, 0) != NONE)
            *VEC_PUSH(imported) = symbols[i].start;
    binary_close(binary);
    return imported;
}

void needs_add_imported(struct needs *needs, struct names_folders *folders,
                        const struct map *imports)
{
    const struct recording *recording = folders->recording;
    const struct store *store = folders->store;
    AUTO_FREE offsets *imported = allocate(store->count, sizeof *imported);
    for (uint32_t i = 0; i < store->count; i++)
        imported[i] =
            find_imported(recording, &recording->modules.items[i], &store->modules[i], imports);
    VEC_EACH (image, recording->images)
        VEC_EACH (loaded, image->modules) {
            if (imported[loaded->module].count == 0)
                continue;
            uint32_t folder = names_folders_beside(folders, image);
            VEC_EACH (offset, imported[loaded->module])
                want(needs, recording, folder, (struct address){loaded->module, *offset});
        }
    for (uint32_t i = 0; i < store->count; i++)
        VEC_FREE(imported[i]);
}

static int by_module_and_folder(const void *left, const void *right)
{
    const struct need *one = left;
    const struct need *other = right;
    return COMPARE(pair(one->module, one->folder), pair(other->module, other->folder));
}

void needs_sort(struct needs *needs)
{
    VEC_SORT(needs->all, by_module_and_folder);
}

void needs_deinit(struct needs *needs)
{
    VEC_EACH (need, needs->all) {
        VEC_FREE(need->wanted);
        VEC_FREE(need->read);
    }
    VEC_FREE(needs->all);
    map_deinit(&needs->index);
}
