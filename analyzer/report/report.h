/* The reports. Each writes one profile in one format. */
#ifndef SFPROF_REPORT_REPORT_H
#define SFPROF_REPORT_REPORT_H

#include "base/error.h"
#include "model/profile.h"

#include <stdio.h>

typedef bool report_writer(const struct profile *profile, FILE *out, struct error *error);

/* Text for people, without the summary and findings that head it. */
report_writer report_flat;
report_writer report_graph;
report_writer report_lines;
report_writer report_source;
report_writer report_workflow;
report_writer report_threads;
report_writer report_memory;

/* What goes around those. The tables are left out where they would be empty. */
report_writer report_summary;
report_writer report_workflow_summary;
report_writer report_modules;
report_writer report_other_metrics;
report_writer report_waits;
report_writer report_regions;
report_writer report_ranks;
report_writer report_mpi_calls;
report_writer report_devices;
report_writer report_roofline;

/* Whole files. */
report_writer report_json;
report_writer report_html;
report_writer report_csv;
report_writer report_rsf;
report_writer report_folded;
report_writer report_pprof;
report_writer report_dot;
report_writer report_gmon;
report_writer report_trace; /* needs the profile's activities */

#endif
