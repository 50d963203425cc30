/* What the files behind binary.h share. */
#ifndef SFPROF_SYMBOLS_BINARY_PRIVATE_H
#define SFPROF_SYMBOLS_BINARY_PRIVATE_H

#include "symbols/binary.h"

#include <elfutils/libdw.h>
#include <gelf.h>

struct elf_file {
    int descriptor; /* or -1 */
    Elf *elf;       /* or NULL */
};

/* A range of code and what owns it. */
struct span {
    uint64_t start;
    uint64_t end;
    uint32_t owner;
};
typedef VEC(struct span) spans;

/* A DIE that names things: a function, a class, a namespace or a module. */
struct scope {
    Dwarf_Die die;
    uint32_t parent;
    uint64_t entry; /* address of an out-of-line copy of this function, or 0 */
    /* In C++, once its unit's namesakes are known: */
    bool overloaded;   /* another scope has its name and parent, */
    uint32_t namesake; /* and the last such before it, or NONE */
};

struct unit {
    Dwarf_Die die;
    bool indexed;
    bool namesakes_known;
    uint32_t first_scope;
    uint32_t end_scope;
    spans bodies; /* owned by scopes */
};

/* Units are indexed as addresses and names lead to them. */
struct debuginfo {
    bool opened;
    bool compressed;
    Dwarf *dwarf; /* or NULL */
    VEC(struct unit) units;
    spans unit_spans;
    VEC(struct scope) scopes;
    struct map by_die; /* a DIE's address gives its unit, or its scope */
    VEC(Dwarf_Die) inlined;
    struct map inlined_by_die;
    struct map inlined_by_location; /* filled once all units are indexed */
    bool all_indexed;
    VEC(struct location) functions;
    struct map function_by_die;
    VEC(const char *) files;
    struct map file_by_name;
};

struct binary {
    struct strings *pool;
    const char *path;
    const char *name;
    struct elf_file main;
    struct elf_file separate; /* debug file */
    void *image;              /* a copy of the vDSO */
    struct binary_facts facts;
    VEC(struct symbol) symbols;
    VEC(struct symbol) aliases; /* the other names of functions that may be folded, by address */
    bool imports_read;
    VEC(const char *) imports;
    struct map import_by_slot;
    struct map ifunc_by_slot; /* indices into `symbols` */
    struct debuginfo debug;
};

/* symtab.c */
void symtab_read(struct binary *binary);

/* dwarf_index.c */
Dwarf *debuginfo_open(struct binary *binary);
void debuginfo_close(struct debuginfo *debug);
/* The unit with the code at an address, or that of a DIE, indexed; or NULL. */
struct unit *unit_at(struct binary *binary, uint64_t address);
struct unit *unit_of(struct binary *binary, Dwarf_Die *die);
void index_all_units(struct binary *binary);
/* The scope of the out-of-line function at an address, or NONE. */
uint32_t body_at(const struct unit *unit, uint64_t address);
uint32_t scope_of(struct binary *binary, Dwarf_Die *die);
/* The end of a DIE's chain of one kind of reference. */
Dwarf_Die die_follow(Dwarf_Die *die, unsigned attribute);
/* An attribute, of the DIE or its origins; 0 or NULL when absent. */
uint32_t die_number(Dwarf_Die *die, unsigned attribute);
const char *die_text(Dwarf_Die *die, unsigned attribute);

/* dwarf_scopes.c */
/* A DIE's name after those of the scopes that it is declared in. In C++ it has what more is needed
 * to tell it from others: an overload's parameters, a lambda's number. */
const char *qualified_name(struct binary *binary, Dwarf_Die *die, int depth);
/* The DIE that a function or type is declared in. False at the top of a unit. */
bool enclosing_die(struct binary *binary, Dwarf_Die *die, Dwarf_Die *outer);

/* dwarf_names.c */
/* The source function that a subprogram or an inlined copy belongs to. */
struct location die_function(struct binary *binary, Dwarf_Die *die);
/* The path that DW_AT_decl_file or DW_AT_call_file names, or NULL. */
const char *die_file(struct binary *binary, Dwarf_Die *die, unsigned attribute);
/* A path of a unit's line table, made absolute. */
const char *unit_file(struct binary *binary, Dwarf_Die *unit, const char *name);

#endif
