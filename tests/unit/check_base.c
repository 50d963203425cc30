#include "base/shell.h"
#include "base/strings.c" /* NOLINT(bugprone-suspicious-include): for hash_text */
#include "model/profile.h"
#include "suite.h"
#include "symbols/naming.h"

START_TEST(map_keeps_every_key_as_it_grows)
{
    struct map map = {0};
    for (uint32_t i = 0; i < 100000; i++)
        *map_slot(&map, i % 7, i) = i;
    for (uint32_t i = 0; i < 100000; i++)
        ck_assert_uint_eq(map_get(&map, i % 7, i), i);
    ck_assert_uint_eq(map_get(&map, 8, 1), NONE);
    map_deinit(&map);
}
END_TEST

START_TEST(equal_strings_share_an_address_and_those_with_one_hash_do_not)
{
    struct strings pool = {0};
    ck_assert_ptr_eq(intern_span(&pool, "kernel.c", 6), intern_format(&pool, "ker%s", "nel"));
    const char *one = "reverse_time_mig";
    const char *other = "xkucpfww7_8QGwpg";
    ck_assert_uint_eq(hash_text(one, strlen(one)), hash_text(other, strlen(other)));
    const char *first = intern(&pool, one);
    ck_assert_str_eq(intern(&pool, other), other);
    ck_assert_ptr_eq(intern(&pool, one), first);
    strings_deinit(&pool);
}
END_TEST

START_TEST(words_are_quoted_only_where_a_shell_needs_it)
{
    const char *words[] = {"sfmath", "n1=3", "output=x1*2", "it's", ""};
    AUTO_FREE char *text = shell_join(words, COUNT_OF(words));
    ck_assert_str_eq(text, "sfmath n1=3 'output=x1*2' 'it'\\''s' ''");
}
END_TEST

START_TEST(a_padded_spread_is_one_with_zeros_added)
{
    struct spread spread = {0};
    spread_add(&spread, 4);
    spread_add(&spread, 8);
    spread_pad(&spread, 4);
    ck_assert_uint_eq(spread.count, 4);
    ck_assert_double_eq(spread.minimum, 0);
    ck_assert_double_eq(spread.maximum, 8);
    ck_assert_double_eq_tol(spread.mean, 3, 1e-12);
    ck_assert_double_eq_tol(spread.deviation * spread.deviation, 44.0 / 3, 1e-12);
}
END_TEST

START_TEST(clones_stand_in_for_their_function_and_pieces_do_not)
{
    ck_assert_int_eq(symbol_kind_of("f.isra.0.constprop.1"), SYMBOL_WHOLE);
    ck_assert_int_eq(symbol_kind_of("party.lto_priv.0"), SYMBOL_WHOLE);
    ck_assert_int_eq(symbol_kind_of("f.part.0.isra.0"), SYMBOL_PIECE);
    ck_assert_int_eq(symbol_kind_of("f.constprop.0.cold"), SYMBOL_PIECE);
    ck_assert_int_eq(symbol_kind_of("f._omp_fn.2"), SYMBOL_OPENMP);
    ck_assert_int_eq(symbol_kind_of(".omp_outlined..3"), SYMBOL_OPENMP);
}
END_TEST

START_TEST(linked_names_become_source_names)
{
    struct strings pool = {0};
    ck_assert_str_eq(demangle(&pool, symbol_origin(&pool, "_ZN4wave4stepEi.isra.0")),
                     "wave::step(int)");
    ck_assert_str_eq(demangle(&pool, "__physics_MOD_advance"), "physics::advance");
    ck_assert_str_eq(demangle(&pool, "f"), "f"); /* also the mangled form of "float" */
    ck_assert_str_eq(demangle(&pool, "_Zebra"), "_Zebra");
    strings_deinit(&pool);
}
END_TEST

SUITE("base", map_keeps_every_key_as_it_grows,
      equal_strings_share_an_address_and_those_with_one_hash_do_not,
      words_are_quoted_only_where_a_shell_needs_it, a_padded_spread_is_one_with_zeros_added,
      clones_stand_in_for_their_function_and_pieces_do_not, linked_names_become_source_names)
