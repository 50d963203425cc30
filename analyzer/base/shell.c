#include "base/shell.h"

#include "base/strings.h"

#include <string.h>

static void append_word(chars *text, const char *word)
{
    if (*word && strpbrk(word, " \t\n!\"#$&'()*;<>?[\\]^`{|}~") == NULL) {
        chars_append(text, word, strlen(word));
        return;
    }
    chars_append(text, "'", 1);
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1) {
        chars_append(text, word, (size_t)(quote - word));
        chars_append(text, "'\\''", 4);
    }
    chars_append(text, word, strlen(word));
    chars_append(text, "'", 1);
}

char *shell_join(const char *const *words, size_t count)
{
    chars text = {0};
    chars_append(&text, "", 0);
    for (size_t i = 0; i < count; i++) {
        chars_append(&text, " ", i > 0);
        append_word(&text, words[i]);
    }
    return text.items;
}
