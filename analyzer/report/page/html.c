/* The page of report/page/, with a profile inside it. data.js says what the page makes of it. */
#include "model/libraries.h"
#include "report/export/json.h"
#include "report/page/columns.h"
#include "report/page/pack.h"
#include "report/page/parts.h"
#include "report/report.h"

static void put_build(const struct build *build, FILE *out)
{
    fprintf(out, ",\"scons_jobs\":%u,\"scons_seconds\":%.9g", build->jobs,
            build_own_seconds(build));
    begin_table(out, "critical_path", build->critical_path.count);
    COLUMN(out, "target", build->critical_path, put_text, build->steps.items[*item].target);
    COLUMN(out, "seconds", build->critical_path, put_seconds,
           build->steps.items[*item].work.seconds);
    COLUMN(out, "flow", build->critical_path, put_index, build->steps.items[*item].flow);
    putc('}', out);
}

static void put_frames(const struct profile *profile, FILE *out)
{
    const struct function *functions = profile->functions.items;
    begin_table(out, "frames", profile->frames.count);
    FIELD(out, profile->frames, put_index, parent);
    FIELD(out, profile->frames, put_number, function);
    FIELD(out, profile->frames, put_index, line);
    FIELD(out, profile->frames, put_number, program);
    COLUMN(out, "in_mpi", profile->frames, put_number,
           is_mpi_library(functions[item->function].module));
    putc('}', out);
}

static void put_processes(const struct profile *profile, FILE *out)
{
    begin_table(out, "processes", profile->processes.count);
    RISING(out, "pid", profile->processes, item->pid);
    FIELD(out, profile->processes, put_text, host);
    RISING(out, "run", profile->processes, item->run);
    FIELD(out, profile->processes, put_index, flow);
    FIELD(out, profile->processes, put_number, program);
    FIELD(out, profile->processes, put_text, command);
    COLUMN(out, "rank", profile->processes, put_index,
           item->rank < 0 ? NONE : (uint32_t)item->rank);
    FIELD(out, profile->processes, put_number, complete);
    RISING(out, "start_seconds", profile->processes, microseconds(item->start_seconds));
    FIELD(out, profile->processes, put_seconds, wall_seconds);
    COLUMN(out, "peak_bytes", profile->processes, put_number, (double)item->peak_bytes);
    putc('}', out);
}

static void put_flows(const struct profile *profile, FILE *out)
{
    const struct build_step *steps = profile->build.steps.items;
    begin_table(out, "flows", profile->flows.count);
    FIELD(out, profile->flows, put_text, target);
    FIELD(out, profile->flows, put_text, command);
    FIELD(out, profile->flows, put_number, status);
    RISING(out, "start_seconds", profile->flows, microseconds(item->start_seconds));
    FIELD(out, profile->flows, put_seconds, wall_seconds);
    FIELD(out, profile->flows, put_number, family);
    FIELD(out, profile->flows, put_number, critical);
    COLUMN(out, "peak_bytes", profile->flows, put_number, (double)item->work.peak_bytes);
    COLUMN(out, "cut_by_jobs", profile->flows, put_number,
           item->step != NONE && steps[item->step].cut_by_jobs);
    putc('}', out);
    begin_table(out, "families", profile->families.count);
    FIELD(out, profile->families, put_text, name);
    putc('}', out);
}

static const char *longest_wait(const struct stage *stage)
{
    enum wait_kind longest = 0;
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        longest = stage->waits[kind] > stage->waits[longest] ? kind : longest;
    return stage->waits[longest] > 0 ? wait_kind_name(longest) : "";
}

static void put_stages(const struct profile *profile, FILE *out)
{
    VEC(struct flow_stage {
        const struct stage *stage;
        uint32_t flow;
        bool bottleneck;
    })
    all = {0};
    VEC_EACH (flow, profile->flows)
        VEC_EACH (stage, flow->stages)
            *VEC_PUSH(all) =
                (struct flow_stage){stage, VEC_INDEX(profile->flows, flow),
                                    VEC_INDEX(flow->stages, stage) == flow->bottleneck};
    begin_table(out, "stages", all.count);
    RISING(out, "flow", all, item->flow);
    FIELD(out, all, put_number, bottleneck);
    COLUMN(out, "name", all, put_text, item->stage->name);
    COLUMN(out, "piped", all, put_number, item->stage->piped);
    COLUMN(out, "wall_seconds", all, put_seconds, item->stage->wall_seconds);
    COLUMN(out, "cpu_seconds", all, put_seconds, item->stage->cpu_seconds);
    COLUMN(out, "wait_seconds", all, put_seconds, item->stage->wait_seconds);
    COLUMN(out, "longest_wait", all, put_text, longest_wait(item->stage));
    COLUMN(out, "peak_bytes", all, put_number, (double)item->stage->peak_bytes);
    COLUMN(out, "read_bytes", all, put_number, (double)item->stage->read_bytes);
    COLUMN(out, "written_bytes", all, put_number, (double)item->stage->written_bytes);
    putc('}', out);
    VEC_FREE(all);
}

bool report_html(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    FILE *json = pack_open(page_html, out);
    struct json_writer overview = {.out = json, .compact = true};
    emit_open(&overview, NULL, '{');
    emit_open(&overview, "profile", '{');
    emit_overview(&overview, profile);
    emit_close(&overview, '}');
    put_build(&profile->build, json);
    put_frames(profile, json);
    put_processes(profile, json);
    put_flows(profile, json);
    put_stages(profile, json);
    put_samples(profile, json);
    put_sources(profile, json);
    putc('}', json);
    fclose(json);
    return true;
}
