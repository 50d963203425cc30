/* An operator, OPERATOR, whose name is long enough to be shortened. */
#include "../../support/burn.h"

#ifndef OPERATOR
#define OPERATOR <
#endif

template <typename Sample> struct a_rather_long_name_for_an_operator {
    void operator OPERATOR(const a_rather_long_name_for_an_operator & /*other*/)
    {
        BURN(0.3);
    }
};

int main()
{
    a_rather_long_name_for_an_operator<float> one;
    one.operator OPERATOR(one);
}
