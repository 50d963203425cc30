#ifndef SFPROF_USER_FD_KERNEL_H
#define SFPROF_USER_FD_KERNEL_H

/* Points at each edge that the stencil reads and never writes. */
#define FD_HALO 2

/* The largest stable time step. */
float fd_limit(float vmax, float dz, float dx);

/* One time step on nz by nx points, depth fastest. `vdt2` is (velocity * dt)^2, and
 * `dampz[iz] * dampx[ix]` the share of the wave that survives a step. `field` comes
 * in as the wavefield one step before `now`, and leaves as the one a step after. */
void fd_kernel(int nz, int nx, float dz, float dx, const float *vdt2, const float *dampz,
               const float *dampx, const float *now, float *field);

#endif
