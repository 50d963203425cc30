/* Reading a dataset. */
#include "internal.h"

#include <endian.h>
#include <stdint.h>

char *rsf_history;

/* Reads to the end of the stream, or to the mark before its data. */
static void read_header(sf_file file)
{
    int byte;
    while ((byte = getc(file->stream)) != EOF && byte != '\004') {
        if (byte == '\0')
            sf_error("%s is not an RSF header: that is plain text, in ASCII or UTF-8", file->name);
        if (byte != '\f')
            putc(byte, file->draft);
    }
    if (ferror(file->stream) || fclose(file->draft) != 0)
        sf_error("cannot read %s:", file->name);
    file->draft = NULL;
    if (file->header_size == 0)
        sf_error("%s is empty: it should be an RSF dataset", file->name);
    rsf_add_text(&file->words, file->header);
}

/* Such as "native_float". The caller frees it. */
static char *data_format(sf_file file)
{
    char *format = sf_histstring(file, "data_format");
    int element_size;
    if (format)
        return format;
    if (sf_histint(file, "esize", &element_size) && element_size == 0)
        return rsf_format("ascii_float");
    sf_error("%s has no data_format= in its header", file->name);
}

sf_file sf_input(const char *tag)
{
    sf_file file = rsf_open(tag, stdin);
    read_header(file);
    if (file->stream == stdin)
        rsf_history = rsf_format("%s", file->header);

    char *path = sf_histstring(file, "in");
    if (!path)
        sf_error("%s has no in= in its header to name its data", file->name);
    if (strcmp(path, "stdin") != 0 && !freopen(path, "rb", file->stream))
        sf_error("cannot open %s, the data of %s:", path, file->name);
    free(path);

    char *format = data_format(file);
    if (strncmp(format, "xdr_", 4) == 0)
        file->form = RSF_XDR;
    else if (strncmp(format, "ascii_", 6) == 0)
        file->form = RSF_ASCII;
    free(format);
    return file;
}

sf_datatype sf_gettype(sf_file file)
{
    char *format = data_format(file);
    const char *form = file->form == RSF_XDR     ? "xdr_"
                       : file->form == RSF_ASCII ? "ascii_"
                                                 : "native_";
    const char *type = strncmp(format, form, strlen(form)) == 0 ? format + strlen(form) : format;
    bool is_float = strcmp(type, "float") == 0;
    free(format);
    return is_float ? SF_FLOAT : SF_CHAR;
}

bool sf_histint(sf_file file, const char *key, int *value)
{
    return rsf_int(file->words, file->name, key, value);
}

bool sf_histfloat(sf_file file, const char *key, float *value)
{
    return rsf_float(file->words, file->name, key, value);
}

char *sf_histstring(sf_file file, const char *key)
{
    return rsf_string(file->words, key);
}

off_t sf_leftsize(sf_file file, int axes)
{
    off_t product = 1;
    for (int axis = axes; axis < SF_MAX_DIM; axis++) {
        const char key[] = {'n', (char)('1' + axis), '\0'};
        int size;
        if (sf_histint(file, key, &size) && __builtin_mul_overflow(product, size, &product))
            sf_error("%s: the sizes in its header are too large", file->name);
    }
    return product;
}

static size_t read_ascii(float *values, size_t count, sf_file file)
{
    char word[64];
    size_t done = 0;
    for (; done < count && fscanf(file->stream, "%63s", word) == 1; done++) {
        char *end;
        values[done] = strtof(word, &end);
        if (*end)
            sf_error("the data of %s hold %s: they should be numbers such as 1.5, between spaces",
                     file->name, word);
    }
    return done;
}

void sf_floatread(float *values, size_t count, sf_file file)
{
    if (sf_gettype(file) != SF_FLOAT)
        sf_error("%s holds %s data, not floats", file->name, data_format(file));
    size_t done = file->form == RSF_ASCII ? read_ascii(values, count, file)
                                          : fread(values, sizeof *values, count, file->stream);
    if (ferror(file->stream))
        sf_error("cannot read the data of %s:", file->name);
    if (done < count)
        sf_error("the data of %s end before its header says: %zu of %zu values", file->name, done,
                 count);
    for (size_t i = 0; file->form == RSF_XDR && i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        bits = be32toh(bits);
        memcpy(&values[i], &bits, sizeof bits);
    }
}
