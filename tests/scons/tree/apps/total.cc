#include <cstdio>

extern "C" {
#include "scale.h"
}

int main()
{
    int total = 0;
    for (int i = 0; i < 10; i++)
        total += scale(i);
    std::printf("%d\n", total);
}
