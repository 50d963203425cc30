/* 2-D acoustic finite-difference modelling of one shot.

sffdtd2d < vel.rsf wav=wav.rsf > dd.rsf

The input is velocity, with depth on axis 1 and distance on axis 2. The output is
pressure, with time on axis 1, at a receiver in every column of the model. All four
edges absorb. Source and receivers lie on the nearest grid points.
*/
#include "fd_kernel.h"
#include "wavelet.h"

#include <rsf.h>

#ifdef __SSE__
#include <pmmintrin.h>
#endif

/* Larger axes are refused, so that padded sizes fit an int. */
#define MOST_POINTS 100000000

struct axis {
    int n;
    float d, o;
};

struct model {
    struct axis z, x;
    float *velocity;
    float vmin, vmax;
};

struct shot {
    int nt;
    float dt;
    float *wavelet;
    int sz, sx, rz; /* grid points of the model */
};

static struct axis read_axis(sf_file file, const char *what, char number)
{
    const char n[] = {'n', number, 0}, d[] = {'d', number, 0}, o[] = {'o', number, 0};
    struct axis axis;
    if (!sf_histint(file, n, &axis.n) || axis.n < 1 || axis.n > MOST_POINTS)
        sf_error("the %s needs %s= from 1 to %d in its header", what, n, MOST_POINTS);
    if (!sf_histfloat(file, d, &axis.d) || !(axis.d > 0))
        sf_error("the %s needs a positive %s= in its header", what, d);
    if (!sf_histfloat(file, o, &axis.o))
        axis.o = 0;
    return axis;
}

static float *read_data(sf_file file, const char *what, int axes, size_t count)
{
    if (sf_gettype(file) != SF_FLOAT)
        sf_error("the %s must hold floats: convert it with sfdd type=float", what);
    if (sf_leftsize(file, axes) != 1)
        sf_error("the %s must be %d-D: cut it with sfwindow", what, axes);
    float *values = sf_floatalloc(count);
    sf_floatread(values, count, file);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            sf_error("sample %zu of the %s is %g", i, what, values[i]);
    return values;
}

static struct model read_model(sf_file file)
{
    struct model model;
    model.z = read_axis(file, "velocity", '1');
    model.x = read_axis(file, "velocity", '2');
    size_t count = (size_t)model.z.n * model.x.n;
    model.velocity = read_data(file, "velocity", 2, count);
    model.vmin = model.vmax = model.velocity[0];
    for (size_t i = 1; i < count; i++) {
        model.vmin = SF_MIN(model.vmin, model.velocity[i]);
        model.vmax = SF_MAX(model.vmax, model.velocity[i]);
    }
    if (model.vmin <= 0)
        sf_error("the velocity must be positive, but goes down to %g", model.vmin);
    return model;
}

static int grid_point(struct axis axis, const char *key, float position)
{
    float point = roundf((position - axis.o) / axis.d);
    if (!(point >= 0 && point < (float)axis.n))
        sf_error("%s=%g is outside the model, which spans %g to %g", key, position, axis.o,
                 axis.o + axis.d * (float)(axis.n - 1));
    return (int)point;
}

/* Rounds down to two digits, so that the value reads well and survives a header. */
static float two_digits(float value)
{
    double unit = pow(10, floor(log10((double)value)) - 1);
    return (float)(floor(value / unit) * unit);
}

static struct shot read_shot(const struct model *model)
{
    const struct axis z = model->z, x = model->x;
    const float limit = fd_limit(model->vmax, z.d, x.d);
    /* Fifteen points to the peak's shortest wavelength keep dispersion small. */
    const float resolved = model->vmin / (15 * SF_MAX(z.d, x.d));
    struct axis given = {0, 0, 0};
    float *samples = NULL;
    int nt;
    float dt, freq, sx, sz, rz;

    /* clang-format off */
    char *name = sf_getstring("wav");
    /* source wavelet; by default a Ricker wavelet */
    if (NULL != name) {
        sf_file wav = sf_input("wav");
        given = read_axis(wav, "wavelet", '1');
        samples = read_data(wav, "wavelet", 1, given.n);
        sf_fileclose(wav);
        free(name);
    }
    const float step = samples ? given.d : two_digits(0.99f * limit);
    const float middle = x.o + x.d * floorf((float)x.n / 2);

    if (!sf_getint("nt",&nt)) nt=1000;
    /* number of time steps */
    if (!sf_getfloat("dt",&dt)) dt=step;
    /* time step; by default the wavelet's, or else just under the stability limit */
    if (!sf_getfloat("freq",&freq)) freq=resolved;
    /* peak frequency without wav; by default 15 grid points to a wavelength */
    if (!sf_getfloat("sx",&sx)) sx=middle;
    /* distance of the source */
    if (!sf_getfloat("sz",&sz)) sz=z.o;
    /* depth of the source; by default the top */
    if (!sf_getfloat("rz",&rz)) rz=sz;
    /* depth of the receivers */
    /* clang-format on */

    if (nt < 1 || !(dt > 0) || !(freq > 0))
        sf_error("nt=%d, dt=%g and freq=%g must all be positive", nt, dt, freq);
    if (dt > limit)
        sf_error("dt=%g is unstable at velocity %g on this grid: use dt=%g or less", dt,
                 model->vmax, two_digits(limit));
    if (!samples && freq > 2 * resolved)
        sf_warning("freq=%g will disperse on this grid, which suits freq=%g", freq, resolved);

    struct shot shot = {.nt = nt, .dt = dt, .wavelet = sf_floatalloc(nt)};
    shot.sx = grid_point(x, "sx", sx);
    shot.sz = grid_point(z, "sz", sz);
    shot.rz = grid_point(z, "rz", rz);
    if (samples)
        wavelet_resample(given.n, given.d, given.o, samples, nt, dt, shot.wavelet);
    else
        wavelet_ricker(nt, dt, freq, RICKER_DELAY / freq, shot.wavelet);
    free(samples);
    return shot;
}

/* The share of a wave that survives a step, along an axis with `pad` more points at
 * each end. The loss grows with the square of the depth into the padding, to leave
 * a hundredth of a wave that crosses it and comes back at `speed`, in length per step. */
static float *make_sponge(struct axis axis, int pad, float speed)
{
    const int n = axis.n + 2 * pad;
    const float width = (float)pad;
    const float most = 1.5f * logf(100) * speed / (width * axis.d);
    float *damp = sf_floatalloc(n);
    for (int i = 0; i < n; i++) {
        float depth = (float)SF_MAX(0, pad - SF_MIN(i, n - 1 - i)) / width;
        damp[i] = pad > FD_HALO ? expf(-most * depth * depth) : 1;
    }
    return damp;
}

/* (velocity * dt)^2, with the model's edges continued into the padding. */
static float *pad_model(const struct model *model, int pad, float dt)
{
    const int nz = model->z.n + 2 * pad, nx = model->x.n + 2 * pad;
    float *vdt2 = sf_floatalloc((size_t)nz * nx);
    for (int ix = 0; ix < nx; ix++) {
        size_t column = SF_MAX(0, SF_MIN(ix - pad, model->x.n - 1));
        for (int iz = 0; iz < nz; iz++) {
            int row = SF_MAX(0, SF_MIN(iz - pad, model->z.n - 1));
            float vdt = model->velocity[column * model->z.n + row] * dt;
            vdt2[(size_t)ix * nz + iz] = vdt * vdt;
        }
    }
    return vdt2;
}

static float *zeros(size_t count)
{
    return memset(sf_floatalloc(count), 0, count * sizeof(float));
}

/* Gives the traces, one after another. */
static float *propagate(const struct model *model, const struct shot *shot, int pad)
{
    const struct axis z = model->z, x = model->x;
    const int nz = z.n + 2 * pad, nx = x.n + 2 * pad;
    const size_t source = (size_t)(shot->sx + pad) * nz + shot->sz + pad;
    float *vdt2 = pad_model(model, pad, shot->dt);
    float *dampz = make_sponge(z, pad, model->vmax * shot->dt);
    float *dampx = make_sponge(x, pad, model->vmax * shot->dt);
    float *now = zeros((size_t)nz * nx);
    float *other = zeros((size_t)nz * nx);
    float *traces = sf_floatalloc((size_t)shot->nt * x.n);

    for (int it = 0; it < shot->nt; it++) {
        for (int ix = 0; ix < x.n; ix++)
            traces[(size_t)ix * shot->nt + it] = now[(size_t)(ix + pad) * nz + shot->rz + pad];

        fd_kernel(nz, nx, z.d, x.d, vdt2, dampz, dampx, now, other);
        other[source] += vdt2[source] * shot->wavelet[it] / (z.d * x.d);

        float *next = other;
        other = now;
        now = next;
    }
    free(vdt2);
    free(dampz);
    free(dampx);
    free(now);
    free(other);
    return traces;
}

/* The stencil spreads ever smaller values ahead of the wavefront, and arithmetic on
 * subnormal ones is slow. Threads that start later inherit this mode. */
static void flush_subnormals(void)
{
#ifdef __SSE__
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
}

int main(int argc, char *argv[])
{
    int nb;

    sf_init(argc, argv);
    flush_subnormals();

    /* clang-format off */
    if (!sf_getint("nb",&nb)) nb=50;
    /* grid points of absorbing padding at each edge; 0 makes the edges reflect */
    /* clang-format on */
    if (nb < 0 || nb > MOST_POINTS)
        sf_error("nb=%d must be from 0 to %d", nb, MOST_POINTS);

    sf_file in = sf_input("in");
    struct model model = read_model(in);
    struct shot shot = read_shot(&model);

    sf_file out = sf_output("out");
    sf_putint(out, "n1", shot.nt);
    sf_putfloat(out, "d1", shot.dt);
    sf_putfloat(out, "o1", 0);
    sf_putstring(out, "label1", "Time");
    sf_putstring(out, "unit1", "s");
    sf_putstring(out, "label", "Pressure");
    sf_putstring(out, "unit", "");

    float *traces = propagate(&model, &shot, nb + FD_HALO);
    sf_floatwrite(traces, (size_t)shot.nt * model.x.n, out);

    free(traces);
    free(shot.wavelet);
    free(model.velocity);
    exit(0);
}
