/* The program's parameters, messages and memory. */
#include "internal.h"

#include <errno.h>
#include <stdarg.h>

static struct rsf_word *parameters;

void sf_init(int argc, char *argv[])
{
    for (int i = 1; i < argc; i++) {
        if (!strchr(argv[i], '='))
            sf_error("%s is not a parameter: write key=value, with no spaces", argv[i]);
        rsf_add_word(&parameters, argv[i], strlen(argv[i]));
    }
}

char *sf_getprog(void)
{
    return program_invocation_short_name;
}

bool sf_getint(const char *key, int *value)
{
    return rsf_int(parameters, "command line", key, value);
}

bool sf_getfloat(const char *key, float *value)
{
    return rsf_float(parameters, "command line", key, value);
}

char *sf_getstring(const char *key)
{
    return rsf_string(parameters, key);
}

static void say(const char *format, va_list arguments)
{
    const char *cause = strerror(errno);
    fprintf(stderr, "%s: ", sf_getprog());
    vfprintf(stderr, format, arguments);
    if (*format && format[strlen(format) - 1] == ':')
        fprintf(stderr, " %s", cause);
    fputc('\n', stderr);
}

void sf_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void sf_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void *sf_alloc(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        sf_error("cannot allocate %zu items of %zu bytes:", count, size);
    return memory;
}

float *sf_floatalloc(size_t count)
{
    return sf_alloc(count, sizeof(float));
}

char *rsf_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        sf_error("cannot allocate text:");
    return text;
}
