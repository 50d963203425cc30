/* The call graph for Graphviz, without what is too small to matter. */
#include "report/report.h"
#include "report/text/text.h"
#include "report/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The least that is drawn, in percent of the CPU time or of the waiting. */
#define LEAST_NODE 0.5
#define LEAST_ARC 0.1

enum { LONGEST_NAME = 80 };

static double weight(const struct profile *profile, double cpu_seconds, double wait_seconds)
{
    return fmax(percent(cpu_seconds, profile->sum[METRIC_CPU]),
                wait_seconds < LEAST_PRINTED_SECONDS
                    ? 0
                    : percent(wait_seconds, profile->sum[METRIC_WAIT]));
}

static bool is_drawn(const struct profile *profile, uint32_t index)
{
    if (index == NONE)
        return false;
    const struct function *function = &profile->functions.items[index];
    return weight(profile, function->total[METRIC_CPU], function->total[METRIC_WAIT]) >= LEAST_NODE;
}

/* One line of a label, in which Graphviz would expand \N and &amp; alike. */
static void put_line(FILE *out, const char *name)
{
    AUTO_FREE char *text = utf8_text(name);
    int characters = 0;
    for (const unsigned char *at = (unsigned char *)text; *at; at++) {
        bool starts_character = (*at & 0xc0) != 0x80;
        if (starts_character && characters++ == LONGEST_NAME) {
            fputs("...", out);
            break;
        }
        if (*at == '"' || *at == '\\')
            putc('\\', out);
        if (*at == '&')
            fputs("&amp;", out);
        else
            putc(*at < ' ' ? ' ' : *at, out);
    }
    fputs("\\n", out);
}

static void put_node(FILE *out, const struct profile *profile, const struct function *function)
{
    double self = percent(function->self[METRIC_CPU], profile->sum[METRIC_CPU]);
    fprintf(out, "  f%u [label=\"", VEC_INDEX(profile->functions, function));
    put_line(out, function->name);
    if (*function->module)
        put_line(out, function->module);
    fprintf(out, "self %.2f s (%.1f%%)\\ntotal %.2f s (%.1f%%)", function->self[METRIC_CPU], self,
            function->total[METRIC_CPU],
            percent(function->total[METRIC_CPU], profile->sum[METRIC_CPU]));
    if (function->total[METRIC_WAIT] >= LEAST_PRINTED_SECONDS)
        fprintf(out, "\\nwaiting %.2f s", function->total[METRIC_WAIT]);
    if (function->counted)
        fprintf(out, "\\n%" PRIu64 " call%s", function->calls, plural(function->calls));
    /* From white to orange as self time grows: hue, saturation, value. */
    fprintf(out, "\", fillcolor=\"0.06 %.3f 1\"];\n", 0.75 * sqrt(self / 100));
}

static void put_arc(FILE *out, const struct profile *profile, const struct arc *arc)
{
    fprintf(out, "  f%u -> f%u [label=\"", arc->caller, arc->callee);
    if (arc->caller != arc->callee)
        fprintf(out, " %.2f s\\n", arc->total[METRIC_CPU]);
    if (arc->counted)
        fprintf(out, " %" PRIu64 " call%s", arc->calls, plural(arc->calls));
    fprintf(out, "\", penwidth=%.2f];\n",
            1 + percent(arc->total[METRIC_CPU], profile->sum[METRIC_CPU]) / 25);
}

bool report_dot(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    fputs("digraph sfprof {\n"
          "  node [shape=box, style=filled, fontname=\"sans-serif\"];\n"
          "  edge [fontname=\"sans-serif\"];\n",
          out);
    VEC_EACH (function, profile->functions)
        if (is_drawn(profile, VEC_INDEX(profile->functions, function)))
            put_node(out, profile, function);
    VEC_EACH (arc, profile->arcs)
        if (is_drawn(profile, arc->caller) && is_drawn(profile, arc->callee) &&
            (arc->caller == arc->callee ||
             weight(profile, arc->total[METRIC_CPU], arc->total[METRIC_WAIT]) >= LEAST_ARC))
            put_arc(out, profile, arc);
    fputs("}\n", out);
    return true;
}
