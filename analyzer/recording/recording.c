/* A recording's lifetime, and that of the binaries that it keeps. */
#include "recording/recording.h"

#include <sys/stat.h>
#include <unistd.h>

static bool is_over(const struct recording *recording)
{
    VEC_EACH (record, recording->records)
        if (record->status < 0)
            return false;
    VEC_EACH (image, recording->images)
        if (image->header.state == SFP_RUNNING && image->record == NULL)
            return false;
    return recording->damaged.count == 0;
}

void recording_drop_kept(const struct recording *recording, const char *kept_folder)
{
    /* A link leads to a folder that other recordings share. */
    struct stat status;
    if (lstat(kept_folder, &status) != 0 || !S_ISDIR(status.st_mode) || !is_over(recording))
        return;
    VEC_EACH (module, recording->modules) {
        AUTO_FREE char *path = format_text("%s/%s", kept_folder, module->key);
        unlink(path);
    }
    rmdir(kept_folder);
}

void recording_deinit(struct recording *recording)
{
    VEC_EACH (image, recording->images)
        image_deinit(image);
    VEC_EACH (module, recording->modules)
        VEC_FREE(module->paths);
    VEC_FREE(recording->images);
    VEC_FREE(recording->records);
    tables_deinit(&recording->tables);
    VEC_FREE(recording->branches);
    VEC_FREE(recording->call_pairs);
    map_deinit(&recording->branch_index);
    map_deinit(&recording->call_pair_index);
    VEC_FREE(recording->modules);
    VEC_FREE(recording->rooflines);
    VEC_FREE(recording->name_folders);
    VEC_FREE(recording->kept_folders);
    VEC_FREE(recording->damaged);
    VEC_FREE(recording->python_functions);
    map_deinit(&recording->python_index);
    map_deinit(&recording->seen);
    map_deinit(&recording->outdated);
    build_deinit(&recording->build);
}
