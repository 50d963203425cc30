/* The terminal on standard output. It is given back at exit, on Ctrl-Z, and on any signal that ends
 * the process and can be caught. */
#ifndef SFPROF_CLI_SCREEN_H
#define SFPROF_CLI_SCREEN_H

#include <stdbool.h>
#include <stdio.h>

struct screen_size {
    unsigned rows;
    unsigned columns;
};

/* Whether it is a terminal that takes escape sequences. */
bool screen_exists(void);
struct screen_size screen_size(void);

/* Writes `enter`, unless the terminal is held already. `leave` undoes that, and must last. With
 * `keys`, standard input gives each key at once, with no echo. Gives false, and does nothing, for
 * a job in the background. From now on a change of size interrupts a wait. */
bool screen_hold(const char *enter, const char *leave, bool keys);
void screen_release(void);
/* In one piece, so that no other process's output splits a sequence. */
void screen_write(const char *text);

/* Prints lines that may hold users' text, with nothing in them that a terminal would obey. Each is
 * cut to so many characters, if that is not 0, and `between` stands between them. */
void print_inert(FILE *out, const char *lines, unsigned columns, const char *between);

#endif
