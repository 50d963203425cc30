#include "base/secrets.h"

#include "base/shell.h"
#include "base/strings.h"

#include <ctype.h>
#include <string.h>

#define MASK "MASKED"
#define SEPARATORS " \t\r\n;|&<>()"
/* Of commands within commands, as in `ssh host "sh -c '...'"`. A deeper one is masked whole. */
enum { MAX_NESTING = 8 };

/* What the words so far say about the next. */
struct context {
    int depth;
    const char *previous;
    bool takes_p; /* the program takes its password after -p */
};

static char *mask_text(const char *text, int depth);

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '-' || letter == '.';
}

/* Whether the name that ends at `end` is a secret's. Madagascar's key=, xkey= and pass=2 are not.
 */
static bool names_secret(const char *word, const char *end, const char *value)
{
    static const char *const parts[] = {
        "password",  "passwd",     "passphrase", "secret",        "credential", "apikey",
        "accesskey", "privatekey", "licensekey", "authorization", "cookie",     "bearer",
    };
    const char *start = end;
    while (start > word && is_name_letter(start[-1]))
        start--;
    char name[128];
    size_t length = 0, last_part = 0;
    for (const char *at = start; at < end && length < sizeof name - 1; at++)
        if (isalnum((unsigned char)*at))
            name[length++] = (char)tolower((unsigned char)*at);
        else
            last_part = length;
    name[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(name, parts[i]))
            return true;
    if (ends_with(name, "pass"))
        return strlen(value) > 5 || value[strspn(value, "0123456789.,yn")] != '\0';
    return ends_with(name, "token") || !strcmp(name + last_part, "pwd") ||
           !strcmp(name + last_part, "pw") || !strcmp(name + last_part, "auth");
}

/* Where a word's value starts, if it is NAME=VALUE or NAME:VALUE for a secret; otherwise NULL. */
static const char *secret_value(const char *word)
{
    for (const char *at = word; (at = strpbrk(at, "=:")); at++)
        if (at[1] && names_secret(word, at - (at > word && strchr("\"'", at[-1])), at + 1))
            return at + 1;
    return NULL;
}

/* Where the secret starts, if the word before it says that there is one; otherwise NULL. */
static const char *announced_secret(const char *word, const struct context *context)
{
    const char *previous = context->previous, *end = previous + strlen(previous);
    if (context->takes_p && (!strcmp(previous, "-p") || (starts_with(word, "-p") && word[2])))
        return !strcmp(previous, "-p") ? word : word + 2;
    if ((!strcmp(previous, "-u") || ends_with(previous, "-user")) && strchr(word, ':'))
        return strchr(word, ':') + 1;
    bool option = *previous == '-' && !strchr(previous, '=') && !starts_with(word, "--");
    bool label = ends_with(previous, ":");
    return (option || label || !strcasecmp(previous, "bearer")) &&
                   names_secret(previous, end - label, word)
               ? word
               : NULL;
}

static char *masked_from(const char *word, const char *secret)
{
    return format_text("%.*s" MASK, (int)(secret - word), word);
}

/* As in ftp://user:password@host, or https://token@host. */
static char *mask_login(const char *word)
{
    const char *login = strstr(word, "://"), *host = strrchr(word, '@');
    if (login == NULL || host == NULL || host < login)
        return allocated(strdup(word));
    const char *end = login + 3 + strcspn(login + 3, ":/@");
    const char *secret = *end == ':' ? end + 1 : *end == '@' ? login + 3 : NULL;
    if (secret == NULL || (*end == '@' && strstr(word, "http") == NULL))
        return allocated(strdup(word));
    return format_text("%.*s" MASK "%s", (int)(secret - word), word, host);
}

static char *mask_word(const char *word, struct context *context)
{
    const char *secret = announced_secret(word, context), *value = secret_value(word);
    bool is_script = *context->previous == '-' && ends_with(context->previous, "c");
    size_t plain = strcspn(word, " \t\r\n");
    context->takes_p = (context->takes_p && !secret) || !strcmp(base_name(word), "sshpass") ||
                       starts_with(base_name(word), "mysql");
    if (secret)
        return masked_from(word, secret);
    /* Only a secret that is named at the start of a longer text is taken to fill the rest. */
    if (word[plain] && (is_script || value == NULL || value > word + plain))
        return context->depth < MAX_NESTING ? mask_text(word, context->depth + 1)
                                            : masked_from(word, word);
    AUTO_FREE char *shorter = value ? masked_from(word, value) : NULL;
    return mask_login(shorter ? shorter : word);
}

/* Copies one word without its quotes, and gives its end in `text`. */
static const char *unquote(const char *text, char *word)
{
    for (char quote = 0; *text && (quote || !strchr(SEPARATORS, *text)); text++) {
        if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '\'' || *text == '"'))
            quote = *text;
        else
            *word++ = *(text += *text == '\\' && quote != '\'' && text[1]);
    }
    *word = '\0';
    return text;
}

static char *mask_text(const char *text, int depth)
{
    chars result = {0};
    chars_append(&result, "", 0);
    size_t room = strlen(text) + 1;
    AUTO_FREE char *words = allocate(2, room);
    struct context context = {depth, "", false};
    for (char *word = words; *text; word = word == words ? words + room : words) {
        size_t gap = strspn(text, SEPARATORS);
        chars_append(&result, text, gap);
        const char *start = text + gap;
        text = unquote(start, word);
        AUTO_FREE char *masked = mask_word(word, &context);
        AUTO_FREE char *quoted =
            strcmp(masked, word) != 0 ? shell_join((const char *[]){masked}, 1) : NULL;
        chars_append(&result, quoted ? quoted : start,
                     quoted ? strlen(quoted) : (size_t)(text - start));
        context.previous = word;
    }
    return result.items;
}

char *mask_command(const char *text)
{
    return mask_text(text, 0);
}

char *mask_arguments(const char *const *words, size_t count)
{
    AUTO_FREE char *text = shell_join(words, count);
    return mask_text(text, 0);
}
