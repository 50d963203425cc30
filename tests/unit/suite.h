/* The main function of a Check program. */
#ifndef SFPROF_TESTS_SUITE_H
#define SFPROF_TESTS_SUITE_H

#include <check.h>
#include <stdlib.h>

/* Check's old name for ck_abort_msg is also that of the analyzer's way to return an error. */
#undef fail

static inline int run_suite(const char *name, const TTest *const *tests)
{
    Suite *suite = suite_create(name);
    TCase *all = tcase_create(name);
    tcase_set_timeout(all, 60);
    for (; *tests; tests++)
        tcase_add_test(all, *tests);
    suite_add_tcase(suite, all);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* SUITE("name", first_test, second_test) */
#define SUITE(name, ...)                                                                           \
    int main(void)                                                                                 \
    {                                                                                              \
        return run_suite(name, (const TTest *const[]){__VA_ARGS__, NULL});                         \
    }

#endif
