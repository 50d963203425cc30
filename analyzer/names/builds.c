#include "names/builds.h"

#include "model/libraries.h"

static bool open_build(const struct module *module, const char *path, struct strings *pool,
                       struct binary **binary, struct error *error)
{
    if (!binary_open(path, pool, binary, error))
        return false;
    const struct binary_facts *facts = binary_facts(*binary);
    /* The runtime keeps the first 32 bytes of a build id. */
    if (module->build_id ? facts->build_id && starts_with(facts->build_id, module->build_id)
                         : facts->size == module->size && facts->mtime_ns == module->mtime_ns)
        return true;
    binary_close(*binary);
    return fail(error, "%s: not the build that was recorded", path);
}

bool find_build(const struct recording *recording, const struct module *module,
                struct binary **binary, struct error *error)
{
    struct binary *kept = NULL;
    VEC_EACH (folder, recording->kept_folders) {
        AUTO_FREE char *path = format_text("%s/%s", *folder, module->key);
        if (open_build(module, path, recording->pool, binary, error)) {
            if (binary_has_debuginfo(*binary))
                return true;
            kept = *binary;
            break;
        }
    }
    VEC_EACH (path, module->paths) {
        if (!open_build(module, *path, recording->pool, binary, error))
            continue;
        bool worse = kept && binary_facts(*binary)->stripped && !binary_facts(kept)->stripped;
        binary_close(worse ? *binary : kept);
        *binary = worse ? kept : *binary;
        return true;
    }
    *binary = kept;
    return kept != NULL;
}

bool may_be_users_library(const struct module *module)
{
    return !module->program && !module->runtime && !module->python &&
           !is_system_library(module->name);
}
