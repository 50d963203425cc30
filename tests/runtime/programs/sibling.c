/* A plug-in that finds another beside itself. */
#include "cases.h"

#include <dlfcn.h>

void enter(long calls, double seconds)
{
    void *plugin = dlopen("$ORIGIN/alpha.so", RTLD_NOW);
    CHECK(plugin);
    ((void (*)(long, double))dlsym(plugin, "enter"))(calls, seconds);
    dlclose(plugin);
}
