/* Holds memory through C++'s containers and operators, and runs out of it. */
#include <cstdio>
#include <memory>
#include <new>
#include <vector>

static volatile size_t size = 1 << 20;
static void *volatile kept;

struct alignas(64) lane {
    float values[16];
};

extern "C" void enter(long, double)
{
    std::vector<float> field(8 * size);                    /* vector */
    std::unique_ptr<double[]> image(new double[2 * size]); /* new */
    std::unique_ptr<lane[]> lanes(new lane[size / 16]);    /* aligned */
    kept = lanes.get();
    kept = field.data();
    kept = image.get();
    for (int i = 0; i < 20; i++) {
        std::vector<char> trace(size); /* traces */
        kept = trace.data();
    }
    try {
        kept = new char[size << 40];
    } catch (const std::bad_alloc &) {
        std::puts("caught");
    }
}

int main()
{
    enter(0, 0);
}
