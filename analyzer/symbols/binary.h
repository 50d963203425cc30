/* An executable or library: its symbols and its debug information. The files
 * that include binary_private.h are the only users of libelf and libdw.
 *
 * Addresses are link-time ones. Strings belong to the pool given to binary_open. */
#ifndef SFPROF_SYMBOLS_BINARY_H
#define SFPROF_SYMBOLS_BINARY_H

#include "base/error.h"
#include "base/strings.h"

struct binary;

struct binary_facts {
    const char *build_id; /* lower-case hex, or NULL */
    unsigned pointer_size;
    bool big_endian;
    bool x86;      /* 32- or 64-bit */
    bool stripped; /* it has no full symbol table, here or in a debug file */
    uint64_t size;
    uint64_t mtime_ns;
    uint64_t text_start; /* the span of its executable sections */
    uint64_t text_end;
};

enum symbol_kind {
    SYMBOL_WHOLE,  /* a function, or a clone that stands in for it */
    SYMBOL_PIECE,  /* .part or .cold: adds time to its function, and no calls */
    SYMBOL_OPENMP, /* the body of a parallel region or task: also a piece */
};

/* A range of code. Of several names for one address, the best known is kept. */
struct symbol {
    const char *name; /* as linked */
    uint64_t start;
    uint64_t end; /* a symbol with no size runs to the next, within its section */
    bool local;
    bool sized; /* whether the file gave its size */
    bool weak;
    bool indirect; /* an ifunc: its code only picks the function that is called */
    enum symbol_kind kind;
};

/* A location in a source function. */
struct location {
    const char *function;      /* as the source names it */
    const char *declared_file; /* or NULL */
    uint32_t declared_line;
    const char *file; /* absolute where the compiler said enough; or NULL */
    uint32_t line;
};

/* Deeper inlining loses its middle. */
enum { MAX_LOCATIONS = 64 };

/* The path of the kernel's own library, which is read from this process. */
#define VDSO_PATH "[vdso]"

/* Uses a separate debug file where one is installed; never the network. */
bool binary_open(const char *path, struct strings *pool, struct binary **binary,
                 struct error *error);
void binary_close(struct binary *binary);
/* Sets the module in names of the form module+offset, which is at first the base name, and the path
 * near which sources are looked for, if this is a copy. */
void binary_rename(struct binary *binary, const char *name, const char *path);
const struct binary_facts *binary_facts(const struct binary *binary);

/* The function symbols, by address. */
const struct symbol *binary_symbols(const struct binary *binary, size_t *count);
/* The symbol that covers an address, or NULL. */
const struct symbol *binary_symbol_at(const struct binary *binary, uint64_t address);

/* The function that covers an address: a symbol, a PLT stub ("sin@plt"), or with
 * a NULL name a range of the unwind table, failing which the address alone. */
struct symbol binary_routine_at(struct binary *binary, uint64_t address);
/* The name that the loader binds to a GOT slot or to a PLT stub's, or NULL. */
const char *binary_import_at(struct binary *binary, uint64_t address);
/* Whether an address is in a PLT stub. */
bool binary_is_stub(struct binary *binary, uint64_t address);

/* Whether it imports the hook of -pg. */
bool binary_counts_calls(struct binary *binary);
/* Whether a name is one of that hook's. */
bool is_hook(const char *name);

/* Whether DWARF is in use. */
bool binary_has_debuginfo(struct binary *binary);
/* Whether it has DWARF that is compressed in a way that libelf cannot undo. */
bool binary_is_compressed(struct binary *binary);
/* From here on, names come from symbols alone, one for each address. */
void binary_ignore_debuginfo(struct binary *binary);

/* The source function whose code holds an address, and then those inlined
 * there, outermost first. Gives their number, at least 1: code with no symbol
 * is named module+offset. */
size_t binary_locations(struct binary *binary, uint64_t address,
                        struct location locations[MAX_LOCATIONS]);

/* Whether the function of a location is inlined anywhere in the binary. */
bool binary_inlines(struct binary *binary, const struct location *location);

/* The compiler and flags that made the code at an address, or NULL; and the
 * folder in which it ran, or NULL. */
const char *binary_producer(struct binary *binary, uint64_t address, const char **folder);

/* The addresses at which the rows of the line tables start, in no order. The caller frees them. */
typedef VEC(uint64_t) address_list;
address_list binary_line_starts(struct binary *binary);

/* The `size` bytes of code at an address, or NULL. */
const uint8_t *binary_code(struct binary *binary, uint64_t address, size_t size);

#endif
