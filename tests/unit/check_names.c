/* Stored names read back as they were written. */
#include "names/folders.h"
#include "names/names_file.h"
#include "suite.h"

#include <string.h>
#include <unistd.h>

enum { TABLE = 0x2020, STUB = 0x2070, IN_STUB = 0x207b };

static bool names_write(const struct names *names, const char *path, struct error *error)
{
    struct bytes bytes = names_file(names);
    bool written = file_write(path, &bytes, error);
    free(bytes.data);
    return written;
}

static void add(struct names *names, uint64_t start, uint64_t address, const char *function)
{
    uint32_t routine = names_add_routine(names, (struct routine){.start = start});
    names_add_site(names,
                   (struct site){.address = address, .routine = routine, .location_count = 1},
                   &(struct location){.function = function});
}

static bool read_back(bool with_entry, struct names *read, struct error *error)
{
    struct names names = {.pool = read->pool};
    add(&names, TABLE, TABLE, "table");
    if (with_entry)
        add(&names, TABLE, STUB, "memset@plt");
    add(&names, STUB, IN_STUB, "memset@plt");
    ck_assert_msg(names_write(&names, "names.json.gz", error), "%s", error->message);
    names_deinit(&names);
    return names_read(read, "names.json.gz", error);
}

START_TEST(an_entry_may_lie_in_an_enclosing_routine)
{
    struct strings pool = {0};
    struct names read = {.pool = &pool};
    struct error error = {""};
    ck_assert_msg(read_back(true, &read, &error), "%s", error.message);
    ck_assert_uint_eq(read.routines.items[names_site(&read, IN_STUB)->routine].start, STUB);
    ck_assert_ptr_nonnull(names_site(&read, STUB));
}
END_TEST

START_TEST(a_routine_with_no_entry_is_refused)
{
    struct strings pool = {0};
    struct names read = {.pool = &pool};
    struct error error = {""};
    ck_assert(!read_back(false, &read, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "routine 1 is incomplete"));
    ck_assert_uint_eq(read.sites.count, 0);
}
END_TEST

/* The second copy is emptied, so a reading of it would give a warning. */
START_TEST(a_file_that_two_folders_share_is_read_once)
{
    struct strings pool = {0};
    struct names names = {.pool = &pool};
    struct error error = {""};
    add(&names, TABLE, TABLE, "table");
    ck_assert(folder_make("one", &error) && folder_make("other", &error));
    ck_assert(names_write(&names, "one/key-1.json.gz", &error));
    ck_assert(names_write(&names, "other/key-1.json.gz", &error));
    ck_assert_int_eq(truncate("other/key-1.json.gz", 0), 0);

    struct recording recording = {.pool = &pool};
    VEC_PUSH(recording.modules)->key = intern(&pool, "key");
    struct names taken = {.pool = &pool};
    struct store store = {.modules = &taken, .count = 1};
    *VEC_PUSH(recording.name_folders) = intern(&pool, "one");
    *VEC_PUSH(recording.name_folders) = intern(&pool, "other");
    struct names_folders folders;
    names_folders_init(&folders, &store, &recording);
    paths read = {0};
    names_folders_take(&folders, 0, 0, &read);
    names_folders_take(&folders, 1, 0, &read);
    ck_assert_ptr_nonnull(names_site(&taken, TABLE));
    ck_assert_uint_eq(read.count, 2);
    ck_assert_uint_eq(store.warnings.count, 0);
}
END_TEST

SUITE("names", a_file_that_two_folders_share_is_read_once, an_entry_may_lie_in_an_enclosing_routine,
      a_routine_with_no_entry_is_refused)
