#include "assemble/outdated.h"

#include "base/clock.h"
#include "model/libraries.h"

/* Hosts differ in these without anybody having rebuilt anything. */
static bool comes_with_system(const struct module *module, const char *path)
{
    static const char *const folders[] = {"/bin/",      "/sbin/",   "/lib", "/usr/bin/",
                                          "/usr/sbin/", "/usr/lib", NULL};
    return module->runtime || is_system_library(module->name) || starts_with_any(path, folders);
}

/* A Python file may be written as the run goes, and SCons does not remake a Flow for every file
 * that its program imports. */
static bool tells_builds_apart(const struct recording *recording, const struct ancestry *ancestry,
                               const struct loaded *loaded)
{
    const struct module *module = &recording->modules.items[loaded->module];
    if (module->python)
        return module->mtime_ns &&
               (ancestry->record == NONE || !recording->records.items[ancestry->record].flow);
    return !comes_with_system(module, loaded->path);
}

void find_outdated(const struct recording *recording, const struct ancestry *ancestry,
                   const char **outdated_by)
{
    struct map newest = {0};
    struct map used = {0};
    VEC_EACH (image, recording->images)
        VEC_EACH (loaded, image->modules) {
            const struct module *module = &recording->modules.items[loaded->module];
            if (!module->python || module->mtime_ns)
                *map_slot(&newest, (uintptr_t)loaded->path, 0) = loaded->module;
            *map_slot(&used, ancestry[VEC_INDEX(recording->images, image)].run, loaded->module) = 0;
        }
    VEC_EACH (image, recording->images)
        VEC_EACH (loaded, image->modules) {
            uint32_t run = ancestry[VEC_INDEX(recording->images, image)].run;
            if (map_get(&used, run, map_get(&newest, (uintptr_t)loaded->path, 0)) == NONE &&
                tells_builds_apart(recording, &ancestry[VEC_INDEX(recording->images, image)],
                                   loaded))
                outdated_by[run] = loaded->path;
        }
    map_deinit(&newest);
    map_deinit(&used);
}

void warn_outdated(const struct recording *recording, const struct ancestry *ancestry,
                   const char **outdated_by, struct profile *profile)
{
    uint32_t runs = 0;
    uint64_t cpu_ns = 0;
    const char *path = NULL;
    for (uint32_t i = 0; i < recording->images.count; i++) {
        if (outdated_by[ancestry[i].run] == NULL)
            continue;
        path = outdated_by[ancestry[i].run];
        runs += ancestry[i].run == i;
        cpu_ns += ancestry[i].cpu_ns;
    }
    if (runs > 0)
        profile_warn(profile, "left out %u run%s (%.2f s of CPU time) of an older build of %s",
                     runs, runs == 1 ? "" : "s", seconds(cpu_ns), path);
}
