/* The finding that a workflow's hottest program cannot be shown by line. */
#include "findings/kinds.h"

/* Of all CPU time, in the program's own code that has no lines. */
#define HOT_SHARE 0.10

void find_no_lines(struct profile *profile)
{
    if (profile->build.jobs == 0 || profile->build.has_source || profile->programs.count == 0)
        return;
    AUTO_FREE double *unplaced = allocate(profile->programs.count, sizeof *unplaced);
    VEC_EACH (frame, profile->frames)
        if (frame->line == NONE && profile->functions.items[frame->function].role == ROLE_USER &&
            !profile->programs.items[frame->program].script)
            unplaced[frame->program] += frame->self[METRIC_CPU];
    uint32_t hottest = NONE;
    for (uint32_t i = 0; i < profile->programs.count; i++)
        if ((starts_with(profile->programs.items[i].name, "sf") || !is_installed(profile, i)) &&
            (hottest == NONE || unplaced[i] > unplaced[hottest]))
            hottest = i;
    if (hottest == NONE || !stands_out(profile, unplaced[hottest], HOT_SHARE))
        return;
    const char *name = profile->programs.items[hottest].name;
    bool has_tree = starts_with(name, "sf");
    const char *command =
        has_tree ? "scons profile=1 source=$RSFSRC" : "scons profile=1 source=DIR";
    struct finding *finding =
        add_finding(profile, "no-lines", NONE, NULL,
                    "%s has no source lines for %.0f%% of the CPU time. For lines and call counts, "
                    "name the tree that %s:",
                    name, cpu_percent(profile, unplaced[hottest]),
                    has_tree ? "it was built from" : "builds it with SCons, as DIR");
    finding->command = command;
}
