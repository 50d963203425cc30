/* The parts of the JSON report, which docs/formats.md specifies. Each writes members of an object.
 */
#ifndef SFPROF_REPORT_JSON_H
#define SFPROF_REPORT_JSON_H

#include "model/profile.h"
#include "report/export/json_writer.h"

/* json.c: all but the processes and Flows, which the page holds in a form of its own. */
void emit_overview(struct json_writer *json, const struct profile *profile);
/* workflow_json.c: `processes`; and for a workflow `scons`, `flows` and `families`. */
void emit_processes_and_flows(struct json_writer *json, const struct profile *profile);
/* operations_json.c: `ranks`, `rank_groups`, `mpi_calls` and `devices`. */
void emit_operations(struct json_writer *json, const struct profile *profile);
/* plan_json.c: the critical path, the best plan and the results of tuning. */
void emit_outlook(struct json_writer *json, const struct profile *profile);
/* roofline_json.c: `kernels` and `roofline`, if one was measured. */
void emit_roofline(struct json_writer *json, const struct roofline *roofline);

/* What the parts share. */

void emit_spread(struct json_writer *json, const char *key, const struct spread *spread);
/* `function`, `file` and `line`. Both arguments are indices, or NONE. */
void emit_place(struct json_writer *json, const struct profile *profile, uint32_t function,
                uint32_t line);

#endif
