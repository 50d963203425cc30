/* Opening and closing, for inputs and outputs alike. */
#include "internal.h"

#include <unistd.h>

sf_file rsf_open(const char *tag, FILE *standard)
{
    bool reading = standard == stdin;
    sf_file file = sf_alloc(1, sizeof *file);
    if (!tag || strcmp(tag, reading ? "in" : "out") == 0) {
        file->name = rsf_format("standard %s", reading ? "input" : "output");
        file->stream = standard;
        if (isatty(fileno(standard)))
            sf_error("%s is a terminal: use %c file.rsf, or a pipe", file->name,
                     reading ? '<' : '>');
    } else {
        file->name = sf_getstring(tag);
        if (!file->name)
            file->name = rsf_format("%s", tag);
        file->stream = fopen(file->name, reading ? "rb" : "wb");
        if (!file->stream)
            sf_error("cannot open %s:", file->name);
    }
    file->draft = open_memstream(&file->header, &file->header_size);
    if (!file->draft)
        sf_error("cannot hold the header of %s:", file->name);
    return file;
}

void sf_fileclose(sf_file file)
{
    if (!file)
        return;
    if (file->draft)
        fclose(file->draft);
    if (file->stream != stdin && file->stream != stdout && fclose(file->stream) != 0)
        sf_error("cannot close %s:", file->name);
    rsf_free_words(file->words);
    free(file->header);
    free(file->name);
    free(file);
}
