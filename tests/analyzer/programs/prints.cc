// Prints numbers through a stream, whose operators are inlined from the system's headers.
#include "../../support/burn.h"

#include <fstream>

int main(int argc, char **)
{
    std::ofstream out("/dev/null");
    REPEAT_FOR(0.3, for (int i = 0; i < 1000; i++) out << 0.37 * i * argc); /* the print */
    return 0;
}
