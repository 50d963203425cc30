/* Gives each executable and library its number in the file, when an address in
 * it is first met. Call with signals blocked, unless a function says otherwise. */
#ifndef SFPROF_MODULES_H
#define SFPROF_MODULES_H

#include "record/loaded.h"

#define PROGRAM_MODULE 1
/* In an arc's `to` while one of its modules is unloaded, so the hook passes it by. */
#define ARC_RETIRED (UINT64_C(1) << 63)

/* Never freed. */
struct module {
    struct placement placement;
    uint32_t number;
    const struct sfp_module *record;
    const char *path;
    bool present;
    bool has_arcs;  /* from it or to it */
    bool has_calls; /* to it */
    bool debug_frame_sought;
    struct span debug_frame;
    struct module *next_present;
    struct module *next;
};

/* Forgets all modules, and returns the program's, or NULL. The user's files are copied into
 * `kept_folder` as they are met. */
const struct module *modules_start(const char *kept_folder);

/* The module with code at `address`, or NULL. */
struct module *module_at(uintptr_t address);
/* The same among those met so far. It takes no lock, so signals may be open. */
struct module *module_known_at(uintptr_t address);
/* The module with a number, if it is still loaded; or NULL. */
struct module *module_numbered(uint32_t number);

/* Numbers the user's libraries, at its first call. One that only passes calls on, by jumps, is
 * otherwise never met. */
void modules_add_users(void);

/* Notes that an arc starts or ends in a module. */
void module_note_arc(struct module *module, bool callee);

/* A lasting copy of the module's .debug_frame, read when first asked for; or an empty span. */
struct span module_debug_frame(struct module *module);

/* Between these two, a library may go and another take its addresses, so every
 * look-up checks. They nest. */
void modules_begin_unload(void);
void modules_end_unload(void);
/* Drops the modules that have gone. */
void modules_check(void);

#endif
