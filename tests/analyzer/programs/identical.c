/* Functions with the same code, for a linker to fold. */
static volatile int sink;

__attribute__((noinline)) void north(void)
{
    sink++;
}

__attribute__((noinline)) void south(void)
{
    sink++;
}

int main(void)
{
    north();
    south();
    south();
    return 0;
}
