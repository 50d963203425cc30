/* Exports a version that the runtime does not know. */
#include "cases.h"

const char *Py_GetVersion(void)
{
    return "3.99.1 (main)";
}

BURNER(evaluate, 0.1)

int main(void)
{
    evaluate();
    return 0;
}
