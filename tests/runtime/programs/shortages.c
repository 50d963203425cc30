/* Runs short of something for a while, and then works on. */
#include "cases.h"

#include <fcntl.h>
#include <sys/resource.h>

/* clang-format off */
#define X4(call) call; call; call; call
#define X1024(call) X4(X4(X4(X4(X4(call)))))

COUNTED(counted)
COUNTED(later)
BURNER(work, 0.3)
KEPT void many_sites(void) { X1024(counted()); NOT_LAST(); }
/* clang-format on */

static int use_up_descriptors(void)
{
    int last = 2;
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32}) == 0);
    for (int file; (file = open("/dev/null", O_RDONLY)) >= 0;)
        last = file;
    return last;
}

/* It ends with none free. */
KEPT void descriptors(void)
{
    use_up_descriptors();
    pid_t child = fork();
    many_sites();
    if (child == 0)
        _exit(0);
    CHECK_CHILD(child);
    work();
}

static void fill_disk(void)
{
    static char block[4096];
    int file = open("filler", O_WRONLY | O_CREAT, 0666);
    while (write(file, block, sizeof block) > 0)
        ;
    close(file);
}

KEPT void disk_stays_full(void)
{
    counted();
    fill_disk();
    many_sites();
    work();
}

KEPT void disk_full_for_a_while(void)
{
    disk_stays_full();
    unlink("filler");
}

KEPT void memory(void)
{
    struct rlimit usual;
    getrlimit(RLIMIT_AS, &usual);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){1, usual.rlim_max}) == 0);
    many_sites();
    CHECK(setrlimit(RLIMIT_AS, &usual) == 0);
    work();
    TIMES(100)
    later();
}

/* Thirty children at once. */
KEPT void tasks(void)
{
    int gate[2];
    char byte;
    CHECK(pipe(gate) == 0);
    TIMES(30)
    {
        pid_t child = fork();
        CHECK(child >= 0);
        if (child == 0) {
            counted();
            close(gate[1]);
            _exit((int)read(gate[0], &byte, 1));
        }
        usleep(2000);
    }
    close(gate[1]);
    TIMES(30)
    CHECK_CHILD(-1);
}

int main(int argc, char **argv)
{
    CASE(descriptors)
    CASE(disk_stays_full)
    CASE(disk_full_for_a_while)
    CASE(memory)
    CASE(tasks)
    return NO_SUCH_CASE;
}
