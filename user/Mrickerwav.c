/* Ricker wavelet, as a source for sffdtd2d.

sfrickerwav freq=20 > wav.rsf
*/
#include "wavelet.h"

#include <rsf.h>

int main(int argc, char *argv[])
{
    int n1;
    float d1, freq, t0;

    sf_init(argc, argv);

    /* clang-format off */
    if (!sf_getint("n1",&n1)) n1=1000;
    /* number of samples */
    if (!sf_getfloat("d1",&d1)) d1=0.001;
    /* sampling interval, in seconds */
    if (!sf_getfloat("freq",&freq)) freq=20;
    /* peak frequency, in Hz */
    if (!sf_getfloat("t0",&t0)) t0=RICKER_DELAY/freq;
    /* time of the peak; by default 1.2 periods */
    /* clang-format on */

    if (n1 < 1 || !(d1 > 0) || !(freq > 0))
        sf_error("n1=%d, d1=%g and freq=%g must all be positive", n1, d1, freq);
    if (freq * d1 > 0.25f)
        sf_error("freq=%g is aliased at d1=%g: use d1=%g or less", freq, d1, 0.25 / freq);

    sf_file out = sf_output("out");
    sf_putint(out, "n1", n1);
    sf_putfloat(out, "d1", d1);
    sf_putfloat(out, "o1", 0);
    sf_putstring(out, "label1", "Time");
    sf_putstring(out, "unit1", "s");

    float *wavelet = sf_floatalloc(n1);
    wavelet_ricker(n1, d1, freq, t0, wavelet);
    sf_floatwrite(wavelet, n1, out);
    free(wavelet);
    exit(0);
}
