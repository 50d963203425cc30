/* usage: products SECONDS: multiplies matrices with BLAS, and pauses for so long after each. */
#include "../../support/burn.h"

#include <stdlib.h>
#include <unistd.h>

enum { SIDE = 200 };
double in[SIDE * SIDE], out[SIDE * SIDE];

void dgemm_(const char *, const char *, int *, int *, int *, double *, double *, int *, double *,
            int *, double *, double *, int *);

int main(int argc, char **argv)
{
    int n = SIDE;
    double one = 1, zero = 0, pause = strtod(argv[argc - 1], NULL);
    for (int i = 0; i < SIDE * SIDE; i++)
        in[i] = 1;
    while (clock() < CLOCKS_PER_SEC / 3) {
        dgemm_("N", "N", &n, &n, &n, &one, in, &n, in, &n, &zero, out, &n);
        if (pause > 0)
            usleep((useconds_t)(1e6 * pause));
        if (pause > 0 && thread_seconds() > 0.1)
            break;
    }
    return 0;
}
