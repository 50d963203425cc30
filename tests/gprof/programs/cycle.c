/* A cycle, self-recursion, a static function and one that is never called. */
volatile long sink;

void odd(int n);

static void spin(long turns)
{
    for (long i = 0; i < turns; i++)
        sink += i;
}

void even(int n)
{
    if (n > 0)
        odd(n - 1);
    if (n == 3)
        even(0);
}

void odd(int n)
{
    spin(10);
    if (n > 0)
        even(n - 1);
}

int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

void unused(void)
{
    sink = 1;
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < 5; i++)
        even(5);
    odd(2);
#ifdef FOREVER
    spin(1L << 62);
#endif
    spin(argc > 1 ? 200000000 : 1);
    return fibonacci(10) != 55;
}
