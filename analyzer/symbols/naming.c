#include "symbols/naming.h"

#include <ctype.h>
#include <string.h>

/* libstdc++'s. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

enum symbol_kind symbol_kind_of(const char *name)
{
    if (strchr(name, '.') == NULL)
        return SYMBOL_WHOLE;
    /* GCC's, Clang's, Flang's, and two of Intel's. */
    static const char *const bodies[] = {"._omp_fn.", ".omp_outlined", ".omp_par", ".extracted",
                                         ".DIR.OMP."};
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        if (strstr(name, bodies[i]))
            return SYMBOL_OPENMP;
    if (strstr(name, ".part.") || strstr(name, ".cold") || strstr(name, "._omp_cpyfn.") ||
        starts_with(name, ".omp"))
        return SYMBOL_PIECE;
    return SYMBOL_WHOLE;
}

const char *entries_owner(const char *name)
{
    /* An internal procedure called master is numbered too, and may have clones. */
    static const char *const suffixes[] = {"constprop.", "isra.", "part.", "lto_priv.", NULL};
    const char *mark = strstr(name, "_MOD_");
    name = mark ? mark + strlen("_MOD_") : name;
    if (!starts_with(name, "master."))
        return NULL;
    name += strlen("master.");
    const char *dot = name + strspn(name, "0123456789");
    bool named = dot > name && *dot == '.' && isalpha((unsigned char)dot[1]) &&
                 !starts_with_any(dot + 1, suffixes) && strcmp(dot + 1, "cold") != 0;
    return named ? dot + 1 : NULL;
}

const char *symbol_origin(struct strings *pool, const char *name)
{
    /* No language here has dots in its names, so the first one starts the compiler's suffixes.
     * Clang's OpenMP bodies (.omp_outlined.) do not name their function at all. */
    const char *owner = entries_owner(name);
    const char *last = owner ? owner : name;
    return intern_span(pool, name, *name == '.' ? SIZE_MAX : last - name + strcspn(last, "."));
}

const char *demangle(struct strings *pool, const char *name)
{
    if (starts_with(name, "_Z")) {
        int status = 0;
        AUTO_FREE char *plain = __cxa_demangle(name, NULL, NULL, &status);
        return intern(pool, plain ? plain : name);
    }
    const char *mark = starts_with(name, "__") ? strstr(name + 2, "_MOD_") : NULL;
    const char *owner = entries_owner(name);
    const char *own = mark ? mark + strlen("_MOD_") : name;
    own = owner ? intern_format(pool, "%s" WITH_ENTRIES, owner) : own;
    if (mark)
        return intern_format(pool, "%.*s::%s", (int)(mark - name - 2), name + 2, own);
    return intern(pool, own);
}
