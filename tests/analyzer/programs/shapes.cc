// C++ names: members, templates, overloads, file-local functions and an OpenMP body.
#include "../../support/burn.h"

static volatile int sink;

namespace wave
{
struct Grid {
    KEPT void step(int times)
    {
        sink += times;
    }
    KEPT void step(double)
    {
        sink++;
    }
};

template <typename T> KEPT void smooth(T)
{
#pragma omp parallel num_threads(2)
    BURN(0.1);
    sink++;
}
} // namespace wave

static KEPT void local(int times)
{
    sink += times;
}

int main(int argc, char **)
{
    wave::Grid grid;
    for (int i = 0; i < 3; i++)
        grid.step(i);
    grid.step(0.5);
    wave::smooth(1.0F);
    local(argc);
    return 0;
}
