/* The acoustic wave equation: second order in time, fourth order in space. */
#include "fd_kernel.h"

#include <math.h>
#include <stddef.h>

float fd_limit(float vmax, float dz, float dx)
{
    return sqrtf(0.75f / (1 / (dz * dz) + 1 / (dx * dx))) / vmax;
}

void fd_kernel(int nz, int nx, float dz, float dx, const float *vdt2, const float *dampz,
               const float *dampx, const float *now, float *field)
{
#ifdef _OPENMP
#pragma omp parallel for schedule(static)
#endif
    for (int ix = FD_HALO; ix < nx - FD_HALO; ix++) {
        const float z1 = 4 / (3 * dz * dz), z2 = -z1 / 16;
        const float x1 = 4 / (3 * dx * dx), x2 = -x1 / 16;
        const float centre = -2 * (z1 + z2 + x1 + x2);
        const float side = dampx[ix];
        const ptrdiff_t n = nz;
        const float *p = now + ix * n;
        const float *v = vdt2 + ix * n;
        float *next = field + ix * n;

        for (ptrdiff_t iz = FD_HALO; iz < n - FD_HALO; iz++) {
            float vertical = z1 * (p[iz - 1] + p[iz + 1]) + z2 * (p[iz - 2] + p[iz + 2]);
            float lateral = x1 * (p[iz - n] + p[iz + n]) + x2 * (p[iz - 2 * n] + p[iz + 2 * n]);
            float laplacian = centre * p[iz] + vertical + lateral;
            float damp = side * dampz[iz];
            next[iz] = damp * (2 * p[iz] - damp * next[iz] + v[iz] * laplacian);
        }
    }
}
