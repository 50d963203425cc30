/* Velocity model of plane layers, for sffdtd2d.

sfvellayers layers=4 > vel.rsf
*/
#include <rsf.h>

int main(int argc, char *argv[])
{
    int n1, n2, layers;
    float d1, d2, v0, dv, slope;

    sf_init(argc, argv);

    /* clang-format off */
    if (!sf_getint("n1",&n1)) n1=400;
    /* number of samples in depth */
    if (!sf_getint("n2",&n2)) n2=800;
    /* number of samples in distance */
    if (!sf_getfloat("d1",&d1)) d1=0.005;
    /* depth interval, in km */
    if (!sf_getfloat("d2",&d2)) d2=d1;
    /* distance interval, in km */
    if (!sf_getint("layers",&layers)) layers=4;
    /* number of layers, equally thick in the middle of the model */
    if (!sf_getfloat("v0",&v0)) v0=1.5;
    /* velocity of the top layer, in km/s */
    if (!sf_getfloat("dv",&dv)) dv=0.5;
    /* step in velocity from each layer to the next */
    if (!sf_getfloat("slope",&slope)) slope=0;
    /* depth that the interfaces gain per unit of distance */
    /* clang-format on */

    if (n1 < 1 || n2 < 1 || layers < 1)
        sf_error("n1=%d, n2=%d and layers=%d must all be positive", n1, n2, layers);
    if (!(d1 > 0) || !(d2 > 0))
        sf_error("d1=%g and d2=%g must both be positive", d1, d2);
    if (!(v0 > 0) || !(v0 + dv * (float)(layers - 1) > 0))
        sf_error("v0=%g and dv=%g give a velocity that is not positive", v0, dv);

    sf_file out = sf_output("out");
    sf_putint(out, "n1", n1);
    sf_putfloat(out, "d1", d1);
    sf_putfloat(out, "o1", 0);
    sf_putstring(out, "label1", "Depth");
    sf_putstring(out, "unit1", "km");
    sf_putint(out, "n2", n2);
    sf_putfloat(out, "d2", d2);
    sf_putfloat(out, "o2", 0);
    sf_putstring(out, "label2", "Distance");
    sf_putstring(out, "unit2", "km");
    sf_putstring(out, "label", "Velocity");
    sf_putstring(out, "unit", "km/s");

    float *column = sf_floatalloc(n1);
    for (int i2 = 0; i2 < n2; i2++) {
        double shift = (i2 - 0.5 * (n2 - 1)) * d2 * slope / d1;
        for (int i1 = 0; i1 < n1; i1++) {
            double layer = floor((i1 - shift) * layers / n1);
            column[i1] = v0 + dv * (float)SF_MAX(0, SF_MIN(layer, layers - 1));
        }
        sf_floatwrite(column, n1, out);
    }
    free(column);
    exit(0);
}
