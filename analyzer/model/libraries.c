#include "model/libraries.h"

#include "base/strings.h"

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
    static const char *const names[] = {"libc.so",  "libc-2.",  "libpthread",
                                        "libdl.so", "libdl-2.", "librt.so",
                                        "librt-2.", "[vdso]",   NULL};
    return starts_with_any(name, names) || is_loader(name) || is_libm(name);
}

bool is_openmp_runtime(const char *name)
{
    static const char *const names[] = {"libgomp.", "libgomp-", "libomp.",
                                        "libomp-",  "libiomp5", NULL};
    return starts_with_any(name, names);
}

bool is_mpi_library(const char *name)
{
    static const char *const names[] = {"libmpi.",    "libmpi_",    "libmpich",
                                        "libmpifort", "libmpicxx.", NULL};
    return starts_with_any(name, names);
}

bool is_system_library(const char *name)
{
    static const char *const names[] = {
        "libstdc++.",  "libc++",    "libgcc_s.", "libgfortran", "libquadmath", "libfftw",
        "libblas.",    "libcblas.", "liblapack", "libopenblas", "libmkl_",     "libopen-pal",
        "libopen-rte", "libpmix",   "mca_",      "libucp.",     "libucs.",     "libuct",
        "libfabric",   "libhwloc",  "libevent",  "libpython",   "libz.",       "libucc",
        "libucm.",     "libhcoll",  "libpsm",    "libibverbs",  "libprrte",    NULL,
    };
    return is_glibc(name) || is_openmp_runtime(name) || is_mpi_library(name) ||
           starts_with_any(name, names);
}
