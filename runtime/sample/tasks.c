#include "sample/tasks.h"

#include "base/sys.h"
#include "base/text.h"

#include <sys/resource.h>
#include <sys/sysinfo.h>

/* The program gets the last quarter of a limit to itself, and at least this many. */
#define LEAST_ROOM 128
/* Nothing starts this many tasks between two thorough checks. */
#define FAR_OFF 8192

/* A forked child inherits all of these. */
static struct {
    int64_t all;    /* the system's tasks, at the last thorough check */
    int64_t others; /* the tasks of other users, when ours were last counted */
    bool cgroup_sought;
    int64_t cgroup_limit; /* the lowest among the cgroup and its parents, or 0 */
    char cgroup_counter[512];
} tasks;

static bool is_near(int64_t used, int64_t limit)
{
    return limit - used < larger(limit / 4, LEAST_ROOM);
}

static void add_if_ours(const char *pid, void *count)
{
    char path[48];
    struct stat status;
    text_format(path, sizeof path, "/proc/%s/task", pid);
    if (file_status(path, &status) == 0 && status.st_uid == SYS(getuid))
        *(int64_t *)count += (int64_t)status.st_nlink - 2;
}

/* Counting the user's tasks is slow, so it is done only when all the system's could be too many. */
static bool is_near_user_limit(bool thorough)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    struct sysinfo system = {0};
    SYS(getrlimit, RLIMIT_NPROC, &limit);
    if (limit.rlim_cur > INT32_MAX ||
        (!thorough && !is_near(tasks.all + FAR_OFF, (int64_t)limit.rlim_cur)) ||
        SYS(sysinfo, &system) < 0)
        return false;
    tasks.all = system.procs;
    if (!is_near(system.procs - tasks.others, (int64_t)limit.rlim_cur))
        return false;
    int64_t ours = 0;
    if (limit.rlim_cur > LEAST_ROOM)
        folder_each_number("/proc", add_if_ours, &ours);
    tasks.others = limit.rlim_cur > LEAST_ROOM ? system.procs - ours : 0;
    return is_near(ours, (int64_t)limit.rlim_cur);
}

static int64_t read_number(const char *path)
{
    char text[32];
    file_read(path, text, sizeof text);
    return text_value(text, "");
}

static void find_cgroup_limit(void)
{
    static LARGE char groups[2048], path[sizeof tasks.cgroup_counter];
    file_read("/proc/self/cgroup", groups, sizeof groups);
    const char *version_1 = text_find(groups, ":pids:");
    char *group = (char *)(version_1 ? version_1 : text_find(groups, "0::"));
    if (!group)
        return;
    const char *root = version_1 ? "/sys/fs/cgroup/pids" : "/sys/fs/cgroup";
    char *end = group;
    while (*end && *end != '\n')
        end++;
    for (; end >= group; end--) {
        if (*end && *end != '\n' && *end != '/')
            continue;
        *end = '\0';
        text_format(path, sizeof path, "%s%s/pids.max", root, group);
        int64_t limit = read_number(path);
        if (limit && (!tasks.cgroup_limit || limit < tasks.cgroup_limit)) {
            tasks.cgroup_limit = limit;
            text_format(tasks.cgroup_counter, sizeof path, "%s%s/pids.current", root, group);
        }
    }
}

bool tasks_are_scarce(bool thorough)
{
    if (!tasks.cgroup_sought)
        find_cgroup_limit();
    tasks.cgroup_sought = true;
    return is_near_user_limit(thorough) ||
           (tasks.cgroup_limit && (thorough || tasks.cgroup_limit < FAR_OFF) &&
            is_near(read_number(tasks.cgroup_counter), tasks.cgroup_limit));
}
