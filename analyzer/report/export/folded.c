/* Folded stacks: "program;main;kernel 1234", in microseconds of CPU time. */
#include "report/report.h"
#include "report/stack_tree.h"
#include "report/utf8.h"

#include <math.h>
#include <string.h>

/* The format has no escapes, so what a reader would split at is replaced: a semicolon, a line
 * break, and a space before a final number, which would pass for a count. */
static char *fold_name(const char *name)
{
    char *text = utf8_text(name);
    for (char *at = text; *at; at++) {
        if (*at == ';')
            *at = ':';
        else if ((unsigned char)*at < ' ')
            *at = ' ';
    }
    char *space = strrchr(text, ' ');
    if (space && space[1 + strspn(space + 1, "0123456789.")] == '\0')
        *space = '_';
    return text;
}

bool report_folded(const struct profile *profile, FILE *out, struct error *error)
{
    (void)error;
    stack_tree tree = stack_tree_of(profile, NULL);
    AUTO_FREE char **names = allocate(tree.count, sizeof *names);
    AUTO_FREE uint32_t *stack = allocate(tree.count, sizeof *stack);
    VEC_EACH (node, tree) {
        uint32_t index = VEC_INDEX(tree, node);
        names[index] =
            fold_name(node->function == NONE ? profile->programs.items[node->program].name
                                             : profile->functions.items[node->function].name);
        long long microseconds = llround(node->self[METRIC_CPU] * 1e6);
        if (microseconds == 0)
            continue;
        uint32_t depth = 0;
        for (uint32_t at = index; at != NONE; at = tree.items[at].parent)
            stack[depth++] = at;
        while (depth-- > 0)
            fprintf(out, "%s%c", names[stack[depth]], depth > 0 ? ';' : ' ');
        fprintf(out, "%lld\n", microseconds);
    }
    for (uint32_t i = 0; i < tree.count; i++)
        free(names[i]);
    VEC_FREE(tree);
    return true;
}
