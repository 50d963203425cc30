/* Compiled under two file names: each has a static `helper`, which gcc clones at -O2. */
#ifndef CALLS
#define CALLS 1
#endif

extern volatile long sink;

__attribute__((noinline)) static void helper(const long *turns)
{
    for (long i = 0; i < *turns; i++)
        sink += i;
}

__attribute__((constructor)) static void start(void)
{
    for (int i = 0; i < CALLS; i++) {
        long turns = sink % 2 + 1;
        helper(&turns);
    }
}
