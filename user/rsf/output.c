/* Writing a dataset. */
#include "internal.h"

#include <dirent.h>
#include <sys/stat.h>
#include <time.h>

sf_file sf_output(const char *tag)
{
    sf_file file = rsf_open(tag, stdout);
    /* SCons looks only at headers, so the time is what tells it that the data are new. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char date[32];
    strftime(date, sizeof date, "%F %T", gmtime(&now.tv_sec));
    fprintf(file->draft, "%s\n%s:\t%s.%09ld UTC\n", rsf_history ? rsf_history : "", sf_getprog(),
            date, now.tv_nsec);
    return file;
}

static FILE *draft(sf_file file, const char *key)
{
    if (!file->draft)
        sf_error("%s= comes too late for the header of %s", key, file->name);
    return file->draft;
}

void sf_putint(sf_file file, const char *key, int value)
{
    fprintf(draft(file, key), "\t%s=%d\n", key, value);
}

void sf_putfloat(sf_file file, const char *key, float value)
{
    fprintf(draft(file, key), "\t%s=%g\n", key, value);
}

void sf_putstring(sf_file file, const char *key, const char *value)
{
    if (strpbrk(value, "\"\n\r\f\004"))
        sf_error("%s=%s: a header cannot hold a double quote or a line break", key, value);
    fprintf(draft(file, key), "\t%s=\"%s\"\n", key, value);
}

/* The datapath= in a folder's .datapath file, or NULL. Entries for single hosts,
 * which may follow it, are not used. */
static char *stored_datapath(const char *folder)
{
    char *name = rsf_format("%s/.datapath", folder);
    FILE *stream = fopen(name, "r");
    char *path = NULL;
    if (stream) {
        if (fscanf(stream, " datapath=%ms", &path) != 1)
            sf_error("%s does not start with datapath=", name);
        fclose(stream);
    }
    free(name);
    return path;
}

/* What goes before the name of a binary, from the places that Madagascar tries. */
static char *datapath(void)
{
    const char *variable = getenv("DATAPATH");
    const char *home = getenv("HOME");
    char *path = sf_getstring("datapath");
    if (!path)
        path = stored_datapath(".");
    if (!path && variable)
        path = rsf_format("%s", variable);
    if (!path && home)
        path = stored_datapath(home);
    return path ? path : rsf_format("./");
}

/* The stream's name in the current folder, or NULL. */
static char *local_name(FILE *stream)
{
    struct stat wanted, found;
    if (fstat(fileno(stream), &wanted) != 0 || !S_ISREG(wanted.st_mode))
        return NULL;
    DIR *folder = opendir(".");
    if (!folder)
        return NULL;
    char *name = NULL;
    for (struct dirent *entry; !name && (entry = readdir(folder));)
        if (lstat(entry->d_name, &found) == 0 && found.st_dev == wanted.st_dev &&
            found.st_ino == wanted.st_ino)
            name = rsf_format("%s", entry->d_name);
    closedir(folder);
    return name;
}

/* Where the data go, or NULL for after the header: in a pipe, and in a file whose
 * name is unknown, for which Madagascar would make one up. */
static char *binary_path(sf_file file)
{
    if (ftello(file->stream) < 0)
        return NULL;
    char *path = NULL;
    if (file->stream == stdout &&
        ((path = sf_getstring("out")) || (path = sf_getstring("--out")))) {
        if (strcmp(path, "stdout") != 0)
            return path;
        free(path);
        return NULL;
    }
    char *name = local_name(file->stream);
    if (name) {
        char *prefix = datapath();
        path = rsf_format("%s%s@", prefix, name);
        free(prefix);
        free(name);
    }
    return path;
}

static void finish_header(sf_file file)
{
    char *path = binary_path(file);
    /* The binary comes first, so that no header names one that could not be made. */
    FILE *data = path ? fopen(path, "wb") : file->stream;
    if (!data)
        sf_error("cannot write %s, the data of %s (see DATAPATH):", path, file->name);
    sf_putint(file, "esize", sizeof(float));
    sf_putstring(file, "data_format", "native_float");
    sf_putstring(file, "in", path ? path : "stdin");
    if (fclose(file->draft) != 0 ||
        fprintf(file->stream, "%s\n%s", file->header, path ? "" : RSF_HEADER_END) < 0 ||
        (path && fclose(file->stream) != 0))
        sf_error("cannot write the header of %s:", file->name);
    file->draft = NULL;
    file->stream = data;
    free(path);
}

void sf_floatwrite(float *values, size_t count, sf_file file)
{
    if (file->draft)
        finish_header(file);
    /* Flushed, since programs exit without closing their files. */
    if (fwrite(values, sizeof *values, count, file->stream) != count || fflush(file->stream) != 0)
        sf_error("cannot write the data of %s:", file->name);
}
