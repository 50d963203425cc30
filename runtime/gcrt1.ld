/* Installed as lib/sfprof/gcrt1.o, where -B makes a link with -pg find it. glibc's own file starts
 * a profiler that sfprof replaces, and in older versions is not position-independent. */
INPUT(Scrt1.o)
