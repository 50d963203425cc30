#include "cli/prefix.h"

#include "base/memory.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

char *find_prefix(struct error *error)
{
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) > 0)
        return format_text("%s", dirname(dirname(self)));
    error_set(error, "/proc/self/exe: %s; sfprof needs /proc mounted", strerror(errno));
    return NULL;
}

char *find_runtime_folder(struct error *error)
{
    AUTO_FREE char *prefix = find_prefix(error);
    if (prefix == NULL)
        return NULL;
    AUTO_FREE char *runtime = format_text("%s/lib/" RUNTIME_NAME, prefix);
    if (access(runtime, R_OK) == 0)
        return format_text("%s/lib", prefix);
    error_set(error, "%s: %s; install sfprof again", runtime, strerror(errno));
    return NULL;
}
