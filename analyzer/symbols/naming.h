/* From the names that linkers see to those that sources use. */
#ifndef SFPROF_SYMBOLS_NAMING_H
#define SFPROF_SYMBOLS_NAMING_H

#include "symbols/binary.h"

enum symbol_kind symbol_kind_of(const char *name);

/* The linked name of the function that a clone or piece comes from:
 * "f.isra.0.cold" gives "f". */
const char *symbol_origin(struct strings *pool, const char *name);

/* gfortran moves the code of a procedure with ENTRY statements into master.N.procedure, which each
 * entry calls. Gives the procedure's part of such a name, or NULL. */
const char *entries_owner(const char *name);
/* What follows the procedure's name in the name of that code. */
#define WITH_ENTRIES " and its entries"

/* Demangles C++, and the procedures of Fortran modules. Other names are kept. */
const char *demangle(struct strings *pool, const char *name);

#endif
