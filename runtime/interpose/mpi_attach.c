/* Finds the MPI library, and redirects other files' calls of it: see mpi_calls.h. */
#include "base/text.h"
#include "interpose/linkage.h"
#include "interpose/mpi_calls.h"
#include "interpose/mpi_peers.h"
#include "process.h"
#include "record/store.h"
#include "sample/operations.h"

#include <string.h>

struct mpi_library mpi_library;

/* Open MPI's status is the source, tag and error, an int for "cancelled", and then the size. */
static int64_t open_mpi_size(const void *status)
{
    return ((const int *)status)[3] ? -1 : ((const int64_t *)status)[2];
}

/* MPICH's starts with the size's low half, and then its high half above a bit for "cancelled". */
static int64_t mpich_size(const void *status)
{
    const uint32_t *words = status;
    return words[1] & 1 ? -1 : (int64_t)(words[1] >> 1) << 32 | words[0];
}

static const struct mpi_layout open_mpi = {
    .handle_bytes = sizeof(void *),
    .status_bytes = 24,
    .source_offset = 0,
    .ignored_status = 0,
    .in_place = 1,
    .any_source = -1,
    .fortran_world = 0,
    .status_size = open_mpi_size,
};

static const struct mpi_layout mpich = {
    .handle_bytes = sizeof(int),
    .status_bytes = 20,
    .source_offset = 8,
    .ignored_status = 1,
    .in_place = (mpi_word)-1,
    .any_source = -2,
    .fortran_world = 0x44000000,
    .status_size = mpich_size,
};

static const char query_names[MPI_QUERIES][28] = {
    [MPI_ASK_TYPE_SIZE] = "PMPI_Type_size_x",
    [MPI_ASK_INITIALIZED] = "PMPI_Initialized",
    [MPI_ASK_RANK] = "PMPI_Comm_rank",
    [MPI_ASK_IS_INTER] = "PMPI_Comm_test_inter",
    [MPI_ASK_GROUP] = "PMPI_Comm_group",
    [MPI_ASK_REMOTE_GROUP] = "PMPI_Comm_remote_group",
    [MPI_ASK_GROUP_SIZE] = "PMPI_Group_size",
    [MPI_ASK_TRANSLATION] = "PMPI_Group_translate_ranks",
    [MPI_FREE_GROUP] = "PMPI_Group_free",
    [MPI_CREATE_KEY] = "PMPI_Comm_create_keyval",
    [MPI_GET_ATTRIBUTE] = "PMPI_Comm_get_attr",
    [MPI_SET_ATTRIBUTE] = "PMPI_Comm_set_attr",
};

/* The first file that defines this is the MPI library. A PMPI tool does not. */
#define TELLTALE "PMPI_Comm_rank"

/* dl_iterate_phdr holds a lock of the loader's, so one thread at a time uses these. */
static struct dl_phdr_info library_file;
static struct linkage library;
static void *telltale;

/* Intel MPI, MVAPICH and Cray's share MPICH's binary interface, whose number is 12. A libmpi_abi
 * has the handles of MPI 5, which are neither family's. */
static const struct mpi_layout *recognise(void)
{
    const char *number = text_find(library.soname, ".so.");
    if (number && text_equal(number, "12") && linkage_find(&library, "MPIR_Dup_fn"))
        return &mpich;
    mpi_library.from_fortran = linkage_find(&library, "PMPI_Comm_f2c");
    bool is_open_mpi = mpi_library.from_fortran && linkage_find(&library, "ompi_mpi_comm_world");
    return is_open_mpi && !text_find(library.soname, "_abi") ? &open_mpi : NULL;
}

static void adopt_library(void)
{
    memset(&mpi_library, 0, sizeof mpi_library);
    mpi_forget_peers();
    const struct mpi_layout *layout = recognise();
    for (int query = 0; query < MPI_QUERIES; query++)
        if (!(mpi_library.queries[query] = linkage_find(&library, query_names[query])))
            layout = NULL;
    for (unsigned number = 0; *mpi_functions[number / 2].name; number++) {
        char name[40];
        text_format(name, sizeof name, "P%s%s", mpi_functions[number / 2].name,
                    number % 2 ? "_c" : "");
        mpi_library.functions[number] = linkage_find(&library, name);
        mpi_find_roles(&mpi_functions[number / 2], mpi_library.positions[number / 2]);
    }
    mpi_library.layout = layout;
    if (!layout)
        operations_note_unknown_mpi(*library.soname ? library.soname : "the program's own");
}

struct caller {
    const void *code; /* in the file to redirect; NULL for all */
    struct linkage linkage;
};

static int find_library(struct dl_phdr_info *file, size_t size, void *context)
{
    (void)size;
    const struct caller *caller = context;
    struct linkage linkage;
    void *found = linkage_read(&linkage, file) ? linkage_find(&linkage, TELLTALE) : NULL;
    if (!found)
        return false;
    library_file = (struct dl_phdr_info){
        .dlpi_addr = file->dlpi_addr, .dlpi_phdr = file->dlpi_phdr, .dlpi_phnum = file->dlpi_phnum};
    library = linkage;
    library.file = &library_file;
    /* A library that is loaded again may get its old address. */
    if (found != telltale || linkage_holds(&library, (uintptr_t)caller->code))
        adopt_library();
    telltale = found;
    return true;
}

struct search {
    const char *name;
    bool in_order; /* the loader searches the files in the order of its list */
    bool has_rival;
};

static int find_rival(struct dl_phdr_info *file, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct linkage linkage;
    if (file->dlpi_phdr == library_file.dlpi_phdr)
        return search->in_order;
    search->has_rival = linkage_read(&linkage, file) && linkage_find(&linkage, search->name);
    return search->has_rival;
}

static int number_of(const char *name)
{
    for (int row = 0; text_after(name, "MPI_") && *mpi_functions[row].name; row++) {
        const char *rest = text_after(name, mpi_functions[row].name);
        if (rest && (!*rest || text_equal(rest, "_c")))
            return 2 * row + (*rest != '\0');
    }
    return -1;
}

/* An entry that leads anywhere but to the library, as to a tool or to stubs, is left alone. One
 * that points into its own file is not bound yet, and we work out where it would lead. */
static void *choose_thunk(const char *name, void *value, void *context)
{
    const struct caller *caller = context;
    int number = number_of(name + (*name == 'P'));
    if (number < 0 || !mpi_library.functions[number])
        return NULL;
    struct search search = {name, !caller->code, !linkage_holds(&library, (uintptr_t)value)};
    if (linkage_holds(&caller->linkage, (uintptr_t)value))
        dl_iterate_phdr(find_rival, &search);
    return search.has_rival ? NULL : (void *)mpi_thunks[number];
}

static int redirect_file(struct dl_phdr_info *file, size_t size, void *context)
{
    (void)size;
    struct caller *caller = context;
    if (!linkage_read(&caller->linkage, file) ||
        (caller->code && !linkage_holds(&caller->linkage, (uintptr_t)caller->code)))
        return false;
    /* The calls of the library and of Open MPI's plug-ins are its own business. */
    bool is_internal = file->dlpi_phdr == library_file.dlpi_phdr ||
                       text_find(file->dlpi_name, "/mca_") || text_find(file->dlpi_name, "libmca_");
    if (!is_internal && !linkage_redirect(&caller->linkage, choose_thunk, caller))
        store_note_gap(SFP_GAP_CALLS);
    return caller->code != NULL;
}

static int attach_under_lock(struct dl_phdr_info *file, size_t size, void *caller)
{
    (void)file;
    (void)size;
    if (dl_iterate_phdr(find_library, caller) && mpi_library.layout)
        dl_iterate_phdr(redirect_file, caller);
    return true;
}

static bool started;

void mpi_attach_file(const void *code)
{
    if (started)
        dl_iterate_phdr(attach_under_lock, &(struct caller){.code = code});
}

/* A constructor with no priority runs in the order of the link, so this is after life.c's. */
__attribute__((constructor)) static void attach_at_start(void)
{
    if (!process_is_recording())
        return;
    started = true;
    mpi_attach_file(NULL);
}
