# Call counts without SCons. Run `make`, or `make SFPROF=PATH` if sfprof is not on PATH.
SFPROF ?= sfprof

CFLAGS = -O2 $(shell $(SFPROF) flags --compile)
LDLIBS = $(shell $(SFPROF) flags --link) -lm

report.txt: traveltime
	rm -rf sfprof.data
	$(SFPROF) record -- ./traveltime
	$(SFPROF) report -o $@
	cat $@

traveltime: traveltime.o ray.o

clean:
	rm -rf traveltime *.o report.txt sfprof.data

.PHONY: clean
