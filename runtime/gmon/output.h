/* The program's own part of the recording, as a gmon.out for GNU gprof. */
#ifndef SFPROF_GMON_OUTPUT_H
#define SFPROF_GMON_OUTPUT_H

#include "record/modules.h"

/* Replaces the file at `path`, or warns. One caller at a time, with signals blocked. */
void gmon_write(const struct module *program, const char *path);

#endif
