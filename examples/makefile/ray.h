#ifndef RAY_H
#define RAY_H

/* Seconds that a ray takes down through a velocity gradient, for its slowness in s/km. */
double ray_time(double slowness);

#endif
