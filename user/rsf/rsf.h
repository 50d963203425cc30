/* The part of Madagascar's C interface that simple programs use, for machines
 * without Madagascar. Files and pipes are the same on both sides. Data are
 * floats: read in native, XDR or ASCII form, and written in native form.
 *
 * Every failure prints one line and exits. */
#ifndef SFPROF_USER_RSF_H
#define SFPROF_USER_RSF_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#define SF_MAX_DIM 9
#define SF_PI 3.14159265358979323846
#define SF_MAX(a, b) ((a) < (b) ? (b) : (a))
#define SF_MIN(a, b) ((a) < (b) ? (a) : (b))

typedef struct sf_File *sf_file;
/* Any type but float is given as SF_CHAR. */
typedef enum { SF_CHAR, SF_FLOAT } sf_datatype;

/* The command line's key=value words. A getter gives false, or NULL, for an
 * absent key. The caller frees a string. */
void sf_init(int argc, char *argv[]);
char *sf_getprog(void);
bool sf_getint(const char *key, int *value);
bool sf_getfloat(const char *key, float *value);
char *sf_getstring(const char *key);

/* A format that ends in a colon is followed by the text of errno. */
void sf_error(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));
void sf_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

void *sf_alloc(size_t count, size_t size);
float *sf_floatalloc(size_t count);

/* The tag "in" is standard input. Another is the key of a parameter that names
 * the file, or else the file's own name. */
sf_file sf_input(const char *tag);
sf_datatype sf_gettype(sf_file file);
bool sf_histint(sf_file file, const char *key, int *value);
bool sf_histfloat(sf_file file, const char *key, float *value);
char *sf_histstring(sf_file file, const char *key);
/* The product of the sizes of all axes after the first `axes`. */
off_t sf_leftsize(sf_file file, int axes);
void sf_floatread(float *values, size_t count, sf_file file);

/* Likewise with "out". The header starts as a copy of standard input's, if that
 * has been opened, and is finished by the first write. */
sf_file sf_output(const char *tag);
void sf_putint(sf_file file, const char *key, int value);
void sf_putfloat(sf_file file, const char *key, float value);
void sf_putstring(sf_file file, const char *key, const char *value);
void sf_floatwrite(float *values, size_t count, sf_file file);

void sf_fileclose(sf_file file);

#endif
