/* Prints the mean traveltime of a fan of rays. */
#include "ray.h"

#include <stdio.h>

enum { RAYS = 5000 };

int main(void)
{
    double sum = 0;
    for (int ray = 0; ray < RAYS; ray++)
        sum += ray_time(0.25 * ray / RAYS);
    printf("mean traveltime: %.4f s\n", sum / RAYS);
    return 0;
}
