/* Gives each Python function its number in the file, when it is first met. Call with signals
 * blocked. */
#ifndef SFPROF_PYTHON_FUNCTIONS_H
#define SFPROF_PYTHON_FUNCTIONS_H

#include <stdint.h>

/* Notes the folder and the time at which the interpreter starts. */
void python_functions_init(void);
/* Forgets all functions. */
void python_functions_start(void);

/* From 1; 0 if there is no room. */
uint32_t python_function_number(const char *name, const char *file, uint32_t first_line);

#endif
