/* The libraries that are known by name. */
#ifndef SFPROF_MODEL_LIBRARIES_H
#define SFPROF_MODEL_LIBRARIES_H

#include <stdbool.h>

/* Whether a library, by its base name, is part of... */
bool is_glibc(const char *name);
bool is_language_library(const char *name); /* glibc, or that of C++ */
bool is_loader(const char *name);
bool is_libm(const char *name);
bool is_openmp_runtime(const char *name);
bool is_openblas(const char *name);
bool is_mpi_library(const char *name);
/* ...or any of the libraries that are the system's even when they have debug information. */
bool is_system_library(const char *name);

/* Where the name of its package starts in the path of an installed Python file or extension, or of
 * one of the standard library; otherwise NULL. */
const char *python_package(const char *path);

#endif
