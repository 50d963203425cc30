/* sfprof gprof */
#include "cli/commands.h"
#include "gprof/analysis.h"

#include <ctype.h>
#include <string.h>

enum { MAX_WORDS_BYTES = 1 << 26 };

/* Cuts the next word out of a text in place, as GNU tools read an @FILE: white space
 * separates, and quotes and backslashes protect. Gives NULL at the end. */
static char *next_word(char **text)
{
    char *from = *text + strspn(*text, " \t\r\n\f\v");
    char *word = from;
    char *to = from;
    if (*from == '\0')
        return NULL;
    for (char quote = '\0'; *from && (quote || !isspace((unsigned char)*from)); from++) {
        if (*from == '\\' && from[1])
            *to++ = *++from;
        else if (*from == quote)
            quote = '\0';
        else if (!quote && (*from == '"' || *from == '\''))
            quote = *from;
        else
            *to++ = *from;
    }
    *text = from + (*from != '\0');
    *to = '\0';
    return word;
}

typedef VEC(const char *) word_list;

static void expand(struct strings *pool, const char *argument, word_list *words)
{
    struct bytes bytes;
    struct error unread;
    if (argument[0] != '@' || !file_read(argument + 1, MAX_WORDS_BYTES, &bytes, &unread)) {
        *VEC_PUSH(*words) = argument;
        return;
    }
    char *text = (char *)bytes.data;
    for (char *word; (word = next_word(&text));)
        *VEC_PUSH(*words) = intern(pool, word);
    free(bytes.data);
}

static bool parse(int argc, char **argv, struct gprof_options *options, struct error *error)
{
    int found = 0;
    while ((found = getopt_long(argc, argv, gprof_short_options, gprof_long_options, NULL)) != -1) {
        if (found == ':' || found == '?') {
            refuse_option(found, argv, error);
            return false;
        }
        if (!gprof_options_apply(options, found, optarg, error))
            return false;
    }
    gprof_options_finish(options, argc - optind, argv + optind);
    return true;
}

static bool run(const struct gprof_options *options, struct error *error)
{
    struct output output;
    if (!output_open(&output, NULL, error))
        return false;
    struct profile profile = {0};
    bool ok = true;
    if (options->help)
        fputs(gprof_usage, output.stream);
    else if (options->version)
        fputs("sfprof " SFPROF_VERSION "\n", output.stream);
    else
        ok = gprof_run(options, &profile, output.stream, error);
    ok = output_close(&output, ok, error);
    print_warnings(&profile);
    profile_deinit(&profile);
    return ok;
}

int command_gprof(int argc, char **argv, struct error *error)
{
    struct gprof_options options;
    gprof_options_init(&options);
    word_list words = {0};
    for (int i = 0; i < argc; i++)
        expand(&options.strings, argv[i], &words);
    *VEC_PUSH(words) = NULL;

    int status = EXIT_USAGE;
    if (parse((int)words.count - 1, (char **)words.items, &options, error))
        status = run(&options, error) ? EXIT_SUCCESS : EXIT_FAILURE;
    VEC_FREE(words);
    gprof_options_deinit(&options);
    return status;
}
