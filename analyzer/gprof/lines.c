/* Line mode: a site for each run of code that comes from one source line. */
#include "gprof/sites.h"

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Ends the last span at an address inside it and starts another, if the line changes there. */
static void cut(struct sites *sites, uint64_t address)
{
    struct span rest = sites->spans.items[sites->spans.count - 1];
    struct location locations[MAX_LOCATIONS];
    size_t depth = binary_locations(sites->binary, address, locations);
    const struct location *location = &locations[depth - 1];
    struct site line = {
        .name = depth > 1 ? location->function : sites->all.items[rest.entry].name,
        .address = address,
        .local = sites->all.items[rest.entry].local,
        .interior = true,
        .located = true,
        .file = location->file,
        .line = location->line,
    };
    const struct site *last = site_located(sites, rest.site);
    if (line.file == NULL || line.line == 0 ||
        (line.line == last->line && line.file == last->file && line.name == last->name))
        return;

    if (address == rest.start)
        sites->spans.count--;
    else
        sites->spans.items[sites->spans.count - 1].end = address;
    rest.start = address;
    rest.site = sites->all.count;
    *VEC_PUSH(sites->all) = line;
    *VEC_PUSH(sites->spans) = rest;
}

void sites_split_lines(struct sites *sites)
{
    address_list starts = binary_line_starts(sites->binary);
    VEC_SORT(starts, ascending);

    __typeof__(sites->spans) whole = sites->spans;
    sites->spans = (__typeof__(whole)){0};
    uint32_t next = 0;
    VEC_EACH (span, whole) {
        *VEC_PUSH(sites->spans) = *span;
        /* A function's first line stays its entry; a piece's first line need not. */
        uint64_t first = span->start + (sites->all.items[span->site].address == span->start);
        for (; next < starts.count && starts.items[next] < span->end; next++)
            if (starts.items[next] >= first)
                cut(sites, starts.items[next]);
    }
    VEC_FREE(whole);
    VEC_FREE(starts);
}
