/* usage: wasteful HABIT: spends a third of a second on one way to lose time, or on its cure. */
#include "../../support/burn.h"

#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#ifndef HALF
#define HALF 0.501
#endif

/* Above 32 MiB, malloc always maps fresh memory. */
enum { CELLS = 5 << 20, SIZE = 4000 };
float trace[SIZE];
float complex spectrum[SIZE];
double *volatile block;
FILE *null;

KEPT void fill(double *cells, long count)
{
    for (long i = 0; i < count; i++)
        cells[i] = 0.5 * (double)i + 1;
}

KEPT void fresh(int n)
{
    block = malloc(CELLS * sizeof *block); /* the allocation */
    fill(block, CELLS - n);
    free(block);
}

KEPT void cleared(int n)
{
    block = malloc(CELLS * sizeof *block);
    memset(block, n, CELLS * sizeof *block);
    free(block);
}

/* Keeps the letters "password" in a register. */
KEPT void secret(int n)
{
    for (int i = 0; i < 100 * n; i++)
        __asm__ volatile("" : : "r"(0x64726f7773736170));
}

KEPT void reused(int n)
{
    block = block ? block : malloc(CELLS / 16 * sizeof *block);
    fill(block, CELLS / 16 - n);
}

KEPT void text(int n)
{
    for (int i = 0; i < n; i++)
        fprintf(null, "%g\n", trace[i] + 0.37); /* the print */
}

KEPT void sf_warning(int n)
{
    setvbuf(null, NULL, _IONBF, 0);
    for (int i = 0; i < n; i++)
        fprintf(null, "%d;", i);
}

KEPT void binary(int n)
{
    for (int i = 0; i < n; i++)
        fwrite(&trace[i], sizeof *trace, 1, null);
}

KEPT void damp(int n)
{
    for (int i = 0; i < n; i++)
        trace[i] = trace[i] * HALF + HALF; // NOLINT(*-narrowing-*)
}

KEPT void divide(int n)
{
    for (int i = 1; i < n; i++)
        spectrum[i] = (trace[i] + 2 + I) / (spectrum[0] + (float)i);
}

KEPT void roots(int n)
{
    for (int i = 0; i < n; i++)
        spectrum[i] = (float complex)csqrt(spectrum[i] + (float)i - I);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(int);
    } habits[] = {{"fresh", fresh},        {"reused", reused},   {"text", text},
                  {"binary", binary},      {"damp", damp},       {"divide", divide},
                  {"roots", roots},        {"cleared", cleared}, {"secret", secret},
                  {"progress", sf_warning}};
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    null = fopen("/dev/null", "w");
    for (size_t i = 0; i < sizeof habits / sizeof *habits; i++)
        if (strcmp(argv[argc - 1], habits[i].name) == 0)
            REPEAT_FOR(0.33, for (int again = 0; again < 4; again++) habits[i].run(SIZE));
    return 0;
}
