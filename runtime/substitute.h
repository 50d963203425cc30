/* Runs another build of a program in its place. It is done from inside the program, so that it
 * holds however that was started, and so that a command which only reads the file is left alone. */
#ifndef SFPROF_SUBSTITUTE_H
#define SFPROF_SUBSTITUTE_H

/* Returns only if SFP_ENV_SUBSTITUTES names no other build of this program, or that cannot run. */
void substitute_program(char **words);

#endif
