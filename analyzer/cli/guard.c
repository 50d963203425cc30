/* sfprof guard [rw=FOLDER]... [ro=FOLDER]... -- COMMAND...
 *
 * Runs a command in a mount namespace where the ro= folders, less the rw= ones, cannot be
 * changed. Runs aside use it against writes that no reading of their command can foresee. Where the
 * kernel allows this user no namespace, the command runs without. */
#include "cli/commands.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

static bool write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    if (file == NULL)
        return false;
    fputs(text, file);
    return fclose(file) == 0;
}

/* The user keeps their own ids. */
static bool enter_user_namespace(void)
{
    AUTO_FREE char *user = format_text("%u %u 1", geteuid(), geteuid());
    AUTO_FREE char *group = format_text("%u %u 1", getegid(), getegid());
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
           write_text("/proc/self/setgroups", "deny") && write_text("/proc/self/uid_map", user) &&
           write_text("/proc/self/gid_map", group);
}

/* Some systems grant the namespace and then refuse its ids, and there is no way back. */
static bool user_namespace_works(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(enter_user_namespace() ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool bind_to_itself(const char *folder)
{
    return mount(folder, folder, NULL, MS_BIND | MS_REC, NULL) == 0;
}

static void make_read_only(const char *folder)
{
    struct statvfs system;
    if (statvfs(folder, &system) != 0 || !bind_to_itself(folder))
        return;
    /* A user may not clear these. statvfs gives them mount's values, but for the last. */
    unsigned long kept =
        (system.f_flag & (MS_NOSUID | MS_NODEV | MS_NOEXEC | MS_NOATIME | MS_NODIRATIME)) |
        (system.f_flag & ST_RELATIME ? MS_RELATIME : 0);
    mount(NULL, folder, NULL, MS_BIND | MS_REMOUNT | MS_RDONLY | kept, NULL);
}

int command_guard(int argc, char **argv, struct error *error)
{
    int end = 1;
    while (end < argc && strcmp(argv[end], "--") != 0)
        end++;
    if (end < 2 || end + 1 >= argc) {
        error_set(error, "guard takes folders, -- and a command; it is for the SCons tool");
        return EXIT_USAGE;
    }
    bool apart = unshare(CLONE_NEWNS) == 0 || (user_namespace_works() && enter_user_namespace());
    /* Nothing that is mounted here may show outside. */
    apart = apart && mount(NULL, "/", NULL, MS_SLAVE | MS_REC, NULL) == 0;
    for (int i = 1; apart && i < end; i++)
        if (starts_with(argv[i], "rw="))
            apart = bind_to_itself(argv[i] + 3);
        else if (starts_with(argv[i], "ro="))
            make_read_only(argv[i] + 3);
    /* The current folder still belongs to the mount that was there before. */
    AUTO_FREE char *folder = getcwd(NULL, 0);
    if (folder && chdir(folder) == 0)
        execvp(argv[end + 1], argv + end + 1);
    error_set(error, "cannot run %s: %s", argv[end + 1], strerror(errno));
    return EXIT_FAILURE;
}
