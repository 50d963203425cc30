/* The output of `sfprof plan`, and its parts that other reports show too. */
#ifndef SFPROF_REPORT_PLANS_H
#define SFPROF_REPORT_PLANS_H

#include "plan/plan.h"

#include <stdio.h>

/* text/plan.c. There is at least one plan. */
void print_plans(const struct profile *profile, const struct planning *planning, FILE *out);
/* Elapsed time, the critical path, SCons's own time and the best plan, as far as they are known. */
void print_outlook(const struct profile *profile, FILE *out);

/* export/plan_json.c */
void print_plans_json(const struct profile *profile, const struct planning *planning, FILE *out);

#endif
