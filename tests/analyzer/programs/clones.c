/* Code that GCC clones, splits and inlines at -O2 and -O3. */
#include "../../support/burn.h"

struct grid {
    int unused[8];
    double seconds;
};

static volatile int sink;

static KEPT void cloned(const struct grid *grid, int constant)
{
    BURN(grid->seconds);
    sink += constant;
}

static KEPT __attribute__((cold)) void complain(void)
{
    sink++;
}

KEPT void has_cold_piece(int rare)
{
    if (rare) {
        complain();
        BURN(0.2);
        complain();
    }
    sink++;
}

static inline __attribute__((always_inline)) void inlined(void)
{
    BURN(0.2); /* the inlined line */
}

KEPT void host(void)
{
    inlined();
    sink++;
}

static inline __attribute__((always_inline)) void sometimes_inlined(void)
{
    sink++;
}

static void (*volatile pointer)(void) = sometimes_inlined;

static KEPT void one(void)
{
    for (int i = 0; i < 100; i++)
        sink++;
}

static KEPT void same(void)
{
    for (int i = 0; i < 100; i++)
        sink++;
}

KEPT void opens_region(void)
{
#pragma omp parallel num_threads(2) /* the region */
    BURN(0.1);
    sink++;
}

int main(int argc, char **argv)
{
    (void)argv;
    struct grid grid = {.seconds = 0.02 * argc};
    for (int i = 0; i < 10; i++)
        cloned(&grid, 7);
    for (int i = 0; i < 5; i++)
        has_cold_piece(i == argc);
    host();
    for (int i = 0; i < 3; i++) {
        sometimes_inlined();
        pointer();
    }
    one();
    same();
    opens_region();
    return 0;
}
