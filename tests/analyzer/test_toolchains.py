"""What other compilers, processors and MPI libraries leave in a binary."""

import pytest
from sources import PROGRAMS

from support.awkward import build_renamed
from support.tools import build, profile


def test_code_after_avx512_is_still_read():
    result = profile(build(PROGRAMS / "avx512.c"))
    assert result.calls_from("note") == {"wide": 100}


@pytest.mark.parametrize("suffix", [".extracted", "..omp_par", ".DIR.OMP.PARALLEL.2"])
def test_openmp_bodies_of_intel_and_flang_add_no_calls(suffix):
    result = profile(build_renamed(PROGRAMS / "graph.c", {"b": f"a{suffix}"}, "renamed"))
    assert result.function("a")["calls"] == 1100


def test_spinning_in_a_transport_of_mpi_is_waiting_but_a_callback_is_work():
    source, shared = PROGRAMS / "transport.c", ["-shared", "-fPIC"]
    transport = build(source, *shared, "-DTRANSPORT", output="libwire.so", counted=False)
    mpi = build(source, *shared, "-DMPI", transport, output="libmpi.so", counted=False)
    result = profile(build(source, mpi, counted=False))
    assert result.function("<waiting for MPI>")["self_seconds"] == pytest.approx(0.2, abs=0.04)
    assert result.function("reduce")["total_seconds"] == pytest.approx(0.1, abs=0.04)
