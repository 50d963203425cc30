#include "model/libraries.h"

#include "base/strings.h"

#include <string.h>

/* Whether only a version, or the hash that Python's wheels add, comes before the next dot. */
static bool ends_stem(const char *rest)
{
    enum { HASH_LENGTH = 8 };
    if (*rest == '-' && strspn(rest + 1, "0123456789abcdef") == HASH_LENGTH)
        return true;
    return rest[strspn(rest, "0123456789-_")] == '.';
}

/* A stem is a whole name, so that libmpi is not the user's libmpi_utils, unless it ends in `*`. */
static bool has_stem(const char *name, const char *const *stems)
{
    for (; *stems; stems++) {
        size_t length = strcspn(*stems, "*");
        if (strncmp(name, *stems, length) == 0 && ((*stems)[length] || ends_stem(name + length)))
            return true;
    }
    return false;
}

bool is_loader(const char *name)
{
    return starts_with(name, "ld-linux") || starts_with(name, "ld-2.");
}

bool is_libm(const char *name)
{
    static const char *const names[] = {"libm.so",   "libm-2.",    "libmvec.so", "libmvec-2.",
                                        "libimf.so", "libsvml.so", NULL};
    return starts_with_any(name, names);
}

bool is_glibc(const char *name)
{
    static const char *const names[] = {"libc.so",  "libc-2.",  "libpthread.so", "libpthread-2.",
                                        "libdl.so", "libdl-2.", "librt.so",      "librt-2.",
                                        "[vdso]",   NULL};
    return starts_with_any(name, names) || is_loader(name) || is_libm(name);
}

bool is_language_library(const char *name)
{
    static const char *const stems[] = {"libstdc++", "libc++", NULL};
    return is_glibc(name) || has_stem(name, stems);
}

bool is_openmp_runtime(const char *name)
{
    static const char *const stems[] = {"libgomp", "libgomp-plugin-*", "libomp", "libiomp5", NULL};
    return has_stem(name, stems);
}

bool is_openblas(const char *name)
{
    return starts_with(name, "libopenblas") || starts_with(name, "libscipy_openblas");
}

bool is_mpi_library(const char *name)
{
    /* Each implementation's own, its bindings, and the builds that vendors name after compilers. */
    static const char *const stems[] = {
        "libmpi",        "libmpi_abi",     "libmpi_mt",   "libmpi_dbg", "libmpi_ilp64",
        "libmpi_mpifh*", "libmpi_usempi*", "libmpi_f77",  "libmpi_f90", "libmpi_cxx",
        "libmpi_java",   "libmpi_ibm*",    "libmpi_cray", "libmpi_gnu", "libmpi_intel",
        "libmpi_nvidia", "libmpi_pgi",     "libmpi_aocc", "libmpi_amd", "libmpi_gtl_*",
        "libmpich*",     "libmpifort*",    "libmpicxx",   NULL};
    return starts_with(name, "libmpi") && has_stem(name, stems);
}

bool is_system_library(const char *name)
{
    static const char *const stems[] = {
        "libstdc++",    "libc++",        "libc++abi",      "libgcc_s",
        "libgfortran",  "libquadmath",   "libfftw",        "libfftw3*",
        "libblas",      "libcblas",      "liblapack",      "liblapacke",
        "libopenblas*", "libmkl_*",      "libopen-pal",    "libopen-rte",
        "libpmix",      "mca_*",         "libucp",         "libucs",
        "libuct",       "libuct_*",      "libfabric",      "libhwloc",
        "libevent",     "libevent_core", "libevent_extra", "libevent_pthreads",
        "libpython",    "libz",          "libucc",         "libucc_*",
        "libucm",       "libhcoll",      "libpsm2",        "libpsm_infinipath",
        "libpsm3-fi",   "libpsmx2-fi",   "libibverbs",     "libprrte",
        NULL,
    };
    return is_glibc(name) || is_openmp_runtime(name) || is_mpi_library(name) ||
           has_stem(name, stems);
}

const char *python_package(const char *path)
{
    static const char *const folders[] = {"/site-packages/", "/dist-packages/"};
    static const char *const standard[] = {"/lib/python3", "/lib64/python3"};
    if (strcmp(path, "<frozen zipimport>") == 0)
        return "importlib";
    if (starts_with(path, "<frozen "))
        return path + strlen("<frozen ");
    if (starts_with(path, "<__array_function__")) /* wrappers that NumPy before 1.25 generates */
        return "numpy";
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = strstr(path, folders[i]);
        if (folder)
            return folder + strlen(folders[i]);
    }
    for (size_t i = 0; i < COUNT_OF(standard); i++) {
        const char *folder = strstr(path, standard[i]);
        const char *end = folder ? strchr(folder + strlen(standard[i]), '/') : NULL;
        if (end)
            return end + 1;
    }
    return NULL;
}
