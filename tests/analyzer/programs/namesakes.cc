/* Inlined functions that differ in no more than their parameters, or not even in those. */
#include "../../support/burn.h"

#define INLINED __attribute__((always_inline))

namespace
{
struct Trace {
    INLINED void scale()
    {
        BURN(0.1);
    }
    INLINED void scale() const
    {
        BURN(0.1);
    }
};
} // namespace

INLINED static inline void filter(const float * /*samples*/)
{
    BURN(0.1);
}

INLINED static inline void filter(double /*sample*/)
{
    BURN(0.1);
}

int main()
{
    auto down = []() INLINED { BURN(0.1); };
    auto up = []() INLINED { BURN(0.2); };
    down();
    up();
    filter(nullptr);
    filter(1.0);
    Trace().scale();
    const Trace fixed = {};
    fixed.scale();
}
