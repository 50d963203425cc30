#include "cli/glance.h"

#include "assemble/assemble.h"

enum { MOST_PROCESSES = 400 };

bool glance_take(struct glance *glance, struct survey *survey, const char *folder,
                 struct error *error)
{
    *glance = (struct glance){.survey = survey};
    if (!survey_update(survey, folder, error))
        return false;
    struct recording recording = {.pool = &glance->profile.strings};
    survey_read(survey, MOST_PROCESSES, &recording);
    if (recording.images.count > 0) {
        struct store store;
        store_init(&store, &recording);
        profile_assemble(&glance->profile, &recording, &store, &(struct selection){0});
        store_deinit(&store);
    }
    glance->states = allocate(recording.images.count, sizeof(void *));
    for (uint32_t i = 0; i < recording.images.count; i++)
        glance->states[i] = survey_find(survey, &recording.images.items[i]);
    recording_deinit(&recording);
    return true;
}

void glance_deinit(struct glance *glance)
{
    free(glance->states);
    profile_deinit(&glance->profile);
    *glance = (struct glance){0};
}
