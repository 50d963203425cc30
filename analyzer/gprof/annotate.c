/* Annotated source: each function's calls beside its first line. */
#include "gprof/analysis.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { MARGIN = 16 };

/* A source line where sites start. */
struct mark {
    uint32_t line;
    bool is_entry;       /* of a function whose calls were counted */
    uint64_t calls;      /* of the functions that start there */
    uint64_t host_calls; /* of the function that it lies in */
};

struct source_file {
    const char *path;
    uint64_t calls;
    VEC(struct mark) marks; /* by line */
};

typedef VEC(struct source_file) source_list;

static int by_line(const void *left, const void *right)
{
    return COMPARE(((const struct mark *)left)->line, ((const struct mark *)right)->line);
}

static int most_called_first(const void *left, const void *right)
{
    int order = COMPARE(((const struct mark *)right)->calls, ((const struct mark *)left)->calls);
    return order ? order : by_line(left, right);
}

static void gather(struct analysis *analysis, source_list *files)
{
    const struct table_row *rows = analysis->table.rows.items;
    AUTO_FREE bool *seen = allocate(analysis->sites.all.count, sizeof *seen);
    struct map file_index = {0};
    struct map mark_index = {0};
    VEC_EACH (span, analysis->sites.spans) {
        const struct site *site = site_located(&analysis->sites, span->site);
        if (seen[span->site] || site->file == NULL ||
            !analysis->profile->functions.items[span->entry].counted ||
            !specs_pass(&analysis->specs, FILTER_SOURCE, span->site, false))
            continue;
        seen[span->site] = true;
        uint32_t *slot = map_slot(&file_index, (uintptr_t)site->file, 0);
        if (*slot == NONE) {
            *slot = files->count;
            VEC_PUSH(*files)->path = site->file;
        }
        struct source_file *file = &files->items[*slot];
        slot = map_slot(&mark_index, (uintptr_t)site->file, site->line);
        if (*slot == NONE) {
            *slot = file->marks.count;
            *VEC_PUSH(file->marks) =
                (struct mark){.line = site->line, .host_calls = rows[span->entry].calls};
        }
        file->marks.items[*slot].is_entry |= !site->interior;
        file->marks.items[*slot].calls += rows[span->site].calls;
        file->calls += rows[span->site].calls;
    }
    map_deinit(&file_index);
    map_deinit(&mark_index);
}

/* Where the source is: as compiled, or by its base name in a folder that the user gave,
 * or in this one. The caller frees the result, which is NULL if it is nowhere. */
static char *find_source(const struct gprof_options *options, const char *path)
{
    if (access(path, F_OK) == 0)
        return format_text("%s", path);
    const char *names[] = {path, base_name(path)};
    for (size_t name = 0; name < COUNT_OF(names); name++) {
        for (uint32_t i = 0; i <= options->source_folders.count; i++) {
            const char *folder =
                i < options->source_folders.count ? options->source_folders.items[i] : ".";
            char *found = format_text("%s/%s", folder, names[name]);
            if (access(found, F_OK) == 0)
                return found;
            free(found);
        }
    }
    return NULL;
}

/* Gives false, with a warning, if the source cannot be read. */
static bool read_source(struct analysis *analysis, const char *path, struct bytes *text)
{
    AUTO_FREE char *found = find_source(analysis->options, path);
    struct error error;
    if (found == NULL)
        error_set(&error, "%s: not found; give its folder with -I or in GPROF_PATH", path);
    if (found == NULL || !file_read(found, MAX_SOURCE_BYTES, text, &error)) {
        profile_warn(analysis->profile, "%s", error.message);
        return false;
    }
    if (compare_age(analysis, found) > 0)
        profile_warn(analysis->profile,
                     "%s: newer than %s; if it was edited, counts are on the wrong lines", found,
                     analysis->options->executable);
    return true;
}

/* Gives whether the line has a count. */
static bool print_margin(const struct gprof_options *options, const struct mark *mark, FILE *out)
{
    if (mark == NULL || !(mark->is_entry || options->all_lines)) {
        fprintf(out, "%*s", MARGIN, "");
        return false;
    }
    uint64_t calls = mark->calls > 0 || !options->all_lines ? mark->calls : mark->host_calls;
    if (calls < options->min_count)
        fprintf(out, "%*s -> ", MARGIN - 4, "#####");
    else
        fprintf(out, "%*" PRIu64 " -> ", MARGIN - 4, calls);
    return true;
}

static void print_summary(const struct gprof_options *options, struct source_file *file,
                          uint32_t with_counts, FILE *out)
{
    uint32_t lines = file->marks.count;
    if (options->table_length > 0) {
        fprintf(out, "\n\nTop %" PRIu64 " Lines:\n\n     Line      Count\n\n",
                options->table_length);
        VEC_SORT(file->marks, most_called_first);
        VEC_EACH (mark, file->marks)
            if (mark->calls > 0 && VEC_INDEX(file->marks, mark) < options->table_length)
                fprintf(out, "%9u %10" PRIu64 "\n", mark->line, mark->calls);
    }
    fputs("\nExecution Summary:\n\n", out);
    fprintf(out, "%9u   Executable lines in this file\n", lines);
    fprintf(out, "%9u   Lines executed\n", with_counts);
    fprintf(out, "%9.2f   Percent of the file executed\n", 100.0 * with_counts / lines);
    fprintf(out, "\n%9" PRIu64 "   Total number of line executions\n", file->calls);
    fprintf(out, "%9.2f   Average executions per line\n", (double)file->calls / lines);
}

static void print_file(const struct gprof_options *options, struct source_file *file,
                       struct bytes text, FILE *out)
{
    VEC_SORT(file->marks, by_line);
    uint32_t next = 0;
    uint32_t with_counts = 0;
    uint32_t line = 1;
    for (size_t at = 0; at < text.size; line++) {
        const uint8_t *newline = memchr(text.data + at, '\n', text.size - at);
        size_t length = newline ? (size_t)(newline - text.data) + 1 - at : text.size - at;
        bool marked = next < file->marks.count && file->marks.items[next].line == line;
        with_counts += print_margin(options, marked ? &file->marks.items[next++] : NULL, out);
        fwrite(text.data + at, 1, length, out);
        at += length;
    }
    print_summary(options, file, with_counts, out);
}

static bool write_separately(const struct gprof_options *options, struct source_file *file,
                             struct bytes text, struct strings *written, struct error *error)
{
    uint32_t before = written->all.count;
    const char *path = intern_format(written, "%s-ann", base_name(file->path));
    for (unsigned copy = 2; written->all.count == before; copy++)
        path = intern_format(written, "%s-ann%u", base_name(file->path), copy);
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    print_file(options, file, text, output.stream);
    return output_close(&output, true, error);
}

bool print_annotated(struct analysis *analysis, struct error *error)
{
    const struct gprof_options *options = analysis->options;
    source_list files = {0};
    gather(analysis, &files);
    bool ok = files.count > 0 ||
              fail(error, "%s: no source lines to annotate; compile with -g", options->executable);

    struct strings written = {0};
    const char *gap = "";
    VEC_EACH (file, files) {
        struct bytes text = {0};
        if (ok && (file->calls > 0 || options->unused) &&
            read_source(analysis, file->path, &text)) {
            if (options->separate_files) {
                ok = write_separately(options, file, text, &written, error);
            } else {
                fputs(gap, analysis->out);
                gap = "\n";
                start_report(analysis);
                fprintf(analysis->out, "*** File %s:\n", file->path);
                print_file(options, file, text, analysis->out);
            }
        }
        free(text.data);
        VEC_FREE(file->marks);
    }
    strings_deinit(&written);
    VEC_FREE(files);
    return ok;
}
