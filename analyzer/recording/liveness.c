#include "recording/liveness.h"

#include "base/file.h"

#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

static bool is_alive(const struct sfp_header *header, uint64_t *resident_bytes)
{
    enum { STATE = 3, THREADS = 20, BIRTH = 22, RESIDENT = 24 };
    AUTO_FREE char *path = format_text("/proc/%" PRIu32 "/stat", header->pid);
    char text[1024] = "";
    file_read_start(path, text, sizeof text - 1);
    const char *fields[RESIDENT + 1];
    char *rest = strrchr(text, ')');
    for (int i = STATE - 1; i <= RESIDENT; i++)
        if ((fields[i] = strsep(&rest, " ")) == NULL)
            return false;
    /* A process whose main thread has ended is a zombie, though its others may run on. */
    if ((*fields[STATE] == 'Z' && strtol(fields[THREADS], NULL, 10) < 2) ||
        strtoull(fields[BIRTH], NULL, 10) != header->birth_ticks)
        return false;
    *resident_bytes = strtoull(fields[RESIDENT], NULL, 10) * (uint64_t)getpagesize();
    return true;
}

struct liveness liveness_of(const char *name, const struct sfp_header *header)
{
    struct utsname host = {0};
    uname(&host);
    AUTO_FREE char *start = format_text("%s-%" PRIu32 "-", host.nodename, header->pid);
    struct liveness found = {.local = starts_with(name, start)};
    /* One that is marked as replaced goes on if its exec fails. */
    found.ended =
        header->state == SFP_EXITED || (found.local && !is_alive(header, &found.resident_bytes));
    return found;
}
