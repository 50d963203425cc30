#include "ray.h"

#include <math.h>

double ray_time(double slowness)
{
    const double thickness = 0.0001;
    double time = 0;
    for (int layer = 0; layer < 20000; layer++) {
        double velocity = 1.5 + layer * thickness;
        double sine = slowness * velocity;
        time += thickness / (velocity * sqrt(1 - sine * sine));
    }
    return time;
}
