"""What the tests of MPI share."""

import pytest


def launcher(mpi, ranks):
    if mpi == "mpich":
        return ["mpirun.mpich", "-n", ranks]
    words = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", ranks]
    return words + ["--mca", "btl", "self,vader", "--mca", "pml", "ob1"]


LIBRARIES = ["openmpi", "mpich"]
with_each_mpi = pytest.mark.parametrize("mpi", LIBRARIES)
