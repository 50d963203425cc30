#include <cstdio>

extern "C" int scale(int value);

int main()
{
    int total = 0;
    for (int i = 0; i < 10; i++)
        total += scale(i);
    std::printf("%d\n", total);
}
