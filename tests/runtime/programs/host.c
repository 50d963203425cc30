/* Loads each plug-in named, calls it 100 times, and unloads it. */
#include "cases.h"

#include <dlfcn.h>

KEPT void use(void *function)
{
    ((void (*)(long, double))function)(100, 0.001);
    NOT_LAST();
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        CHECK(plugin);
        void *enter = dlsym(plugin, "enter");
        printf("%p\n", enter);
        use(enter);
        dlclose(plugin);
    }
    return 0;
}
