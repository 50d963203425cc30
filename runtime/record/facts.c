#include "record/facts.h"

#include "base/text.h"
#include "record/job.h"
#include "record/store.h"

#include <sys/utsname.h>

static struct utsname system_name;
static char host_for_files[sizeof system_name.nodename];
static char record[256];
static struct job job;
static char ranks[16];
static LARGE char arguments[16 * 1024]; /* a longer command line is cut */
static long arguments_size;

void facts_init(void)
{
    SYS(uname, &system_name);
    for (size_t i = 0; i < sizeof host_for_files; i++) {
        char letter = system_name.nodename[i];
        host_for_files[i] = (char)(letter == '/' || (letter == '.' && i == 0) ? '_' : letter);
    }
    const char *id = text_variable(SFP_ENV_RECORD);
    text_format(record, sizeof record, "%s", id ? id : "");
    if (!job_identify(&job))
        job = (struct job){.rank = -1};
    text_format(ranks, sizeof ranks, "%ld", (long)job.ranks);
    arguments_size = file_read("/proc/self/cmdline", arguments, sizeof arguments);
}

const char *facts_host_for_files(void)
{
    return host_for_files;
}

/* Adds a fact at `*size`, or only counts its bytes if `out` is NULL. */
static void add(char *out, size_t *size, const char *key, const char *value)
{
    size_t length = text_length(key) + 1 + text_length(value) + 1;
    if (out)
        text_format(out + *size, length, "%s=%s", key, value);
    *size += length;
}

static size_t add_all(char *out, const char *program, bool forked)
{
    size_t size = 0;
    add(out, &size, "host", system_name.nodename);
    add(out, &size, "program", program);
    for (const char *word = arguments; word < arguments + arguments_size;
         word += text_length(word) + 1)
        add(out, &size, "arg", word);
    if (*record)
        add(out, &size, "record", record);
    if (job.rank >= 0)
        add(out, &size, "job", job.name);
    if (job.ranks > 0)
        add(out, &size, "ranks", ranks);
    add(out, &size, "timed", "1");
    if (forked)
        add(out, &size, "forked", "1");
    return size;
}

static uint64_t pipe_inode(int fd)
{
    struct stat status = {0};
    SYS(fstat, fd, &status);
    return S_ISFIFO(status.st_mode) ? status.st_ino : 0;
}

bool facts_write(const char *program, bool forked)
{
    static LARGE char stat[1024];
    file_read("/proc/self/stat", stat, sizeof stat);
    const char *birth = text_stat_field(stat, 22);
    struct sfp_header *header = store_header;
    header->pid = SYS(getpid);
    header->parent_pid = SYS(getppid);
    header->birth_ticks = text_number(&birth);
    header->rank = job.rank;
    header->stdin_pipe = pipe_inode(0);
    header->stdout_pipe = pipe_inode(1);

    char *chunk = store_reserve(0, add_all(NULL, program, forked));
    if (!chunk)
        return false;
    add_all(chunk, program, forked);
    store_publish(chunk, SFP_CHUNK_FACTS);
    return true;
}

void facts_add(const char *key, const char *value)
{
    size_t size = 0, used = 0;
    add(NULL, &size, key, value);
    char *chunk = store_reserve(0, size);
    if (!chunk)
        return;
    add(chunk, &used, key, value);
    store_publish(chunk, SFP_CHUNK_FACTS);
}
