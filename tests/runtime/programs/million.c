/* A thousand sites, each of which calls a thousand functions. */
#include "cases.h"

/* clang-format off */
#define X10(f, p) f(p##0) f(p##1) f(p##2) f(p##3) f(p##4) f(p##5) f(p##6) f(p##7) f(p##8) f(p##9)
#define X100(f, p) X10(f, p##0) X10(f, p##1) X10(f, p##2) X10(f, p##3) X10(f, p##4) \
                   X10(f, p##5) X10(f, p##6) X10(f, p##7) X10(f, p##8) X10(f, p##9)
#define X1000(f, p) X100(f, p##0) X100(f, p##1) X100(f, p##2) X100(f, p##3) X100(f, p##4) \
                    X100(f, p##5) X100(f, p##6) X100(f, p##7) X100(f, p##8) X100(f, p##9)
#define LISTED(name) name,
#define SITE(name) target();

X1000(COUNTED, target)
void (*const targets[])(void) = {X1000(LISTED, target)};
KEPT void sites(void (*target)(void)) { X1000(SITE, site) NOT_LAST(); }
/* clang-format on */

int main(void)
{
    TIMES(2)
    for (int i = 0; i < 1000; i++)
        sites(targets[i]);
    return 0;
}
