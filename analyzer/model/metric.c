#include "model/metric.h"

#include "format.h"

#include <stddef.h>

const struct metric_row metrics[ALL_METRICS] = {
    [METRIC_CPU] = {"cpu", NULL, UNIT_SECONDS, SFP_METRIC_CPU, false, "self_seconds",
                    "total_seconds"},
    [METRIC_WAIT] = {"wait", NULL, UNIT_SECONDS, SFP_METRIC_WAIT, false, "self_wait_seconds",
                     "total_wait_seconds"},
    [METRIC_SYSTEM] = {"system", "system s", UNIT_SECONDS, SFP_METRIC_SYSTEM, false,
                       "system_seconds", "total_system_seconds"},
    [METRIC_FAULTS] = {"page_faults", "page faults", UNIT_COUNT, SFP_METRIC_FAULTS, false,
                       "page_faults", "total_page_faults"},
    [METRIC_ALLOCATED] = {"allocated", NULL, UNIT_BYTES, SFP_METRIC_ALLOCATED, false, NULL,
                          "total_allocated_bytes"},
    [METRIC_ALLOCATIONS] = {"allocations", NULL, UNIT_COUNT, SFP_METRIC_ALLOCATIONS, false, NULL,
                            NULL},
    [METRIC_HELD] = {"peak", NULL, UNIT_BYTES, -1, true, NULL, "total_peak_bytes"},
    [METRIC_TOUCHED] = {"touched", NULL, UNIT_BYTES, -1, true, NULL, NULL},
    [METRIC_TEAM_WORK] = {.unit = UNIT_SECONDS, .stored = SFP_METRIC_TEAM_WORK},
    [METRIC_TEAM_LONGEST] = {.unit = UNIT_SECONDS, .stored = SFP_METRIC_TEAM_LONGEST},
    [METRIC_TEAM_HELD] = {.unit = UNIT_SECONDS, .stored = SFP_METRIC_TEAM_HELD},
    [METRIC_FREED] = {.name = "freed", .unit = UNIT_BYTES, .stored = SFP_METRIC_FREED},
};
