#include "base/shell.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

static void put_word(FILE *out, const char *word)
{
    if (*word && strpbrk(word, " \t\n!\"#$&'()*;<>?[\\]^`{|}~") == NULL) {
        fputs(word, out);
        return;
    }
    putc('\'', out);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", out);
        else
            putc(*word, out);
    putc('\'', out);
}

char *shell_join(const char *const *words, size_t count)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = allocated(open_memstream(&text, &size));
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            putc(' ', out);
        put_word(out, words[i]);
    }
    fclose(out);
    return allocated(text);
}
