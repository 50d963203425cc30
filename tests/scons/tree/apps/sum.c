#include <stdio.h>

int scale(int value);
int spare(int value);

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 10; i++)
        sum += scale(i);
#ifdef USE_SPARE
    sum = spare(sum);
#endif
    printf("%d\n", sum);
    return 0;
}
