# Profiles a modeller on a GPU. Run `make`, or `make ARGUMENTS=eager=1` for a finding.
SFPROF = sfprof
NVCC = nvcc
# -g gives the host's lines. It does not slow the kernels, as -G would.
NVCCFLAGS = -O2 -g

report: model
	rm -rf sfprof.data
	$(SFPROF) record -- ./model $(ARGUMENTS) > shot.bin
	$(SFPROF) report --format=flat

model: model.cu
	$(NVCC) $(NVCCFLAGS) model.cu -o model

clean:
	rm -rf model shot.bin sfprof.data

.PHONY: report clean
