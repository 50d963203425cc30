"""Workers' stacks continue into the opener's, under libgomp (gcc) and libomp (clang)."""

import pytest
from runtime_checks import calls, seconds, total, waited

from support.tools import PASSIVE, profile, record, report, run


def test_work_goes_to_whoever_opened_the_region(program):
    result = profile(program("openmp.c", "-fopenmp"), "openers", env=PASSIVE)
    assert calls(result, "counted") == 2_000_000
    arcs = result.callers("region")
    assert (arcs["light"]["calls"], arcs["heavy"]["calls"]) == (5, 5)
    assert (arcs["light"]["seconds"], arcs["heavy"]["seconds"]) == (
        pytest.approx(0.1, abs=0.05),
        seconds(0.3),
    )
    assert total(result, "main") == seconds(0.6)
    assert result["programs"][0]["serial_seconds"] == seconds(0.2)


def test_an_unbalanced_loop(program):
    result = profile(program("openmp.c", "-fopenmp"), "unbalanced", env=PASSIVE)
    (region,) = result["regions"]
    assert (region["longest_seconds"], region["mean_seconds"]) == (seconds(0.3), seconds(0.2))
    assert waited(result, "<waiting for OpenMP>") > 0.02
    assert not result.named("omp_get_num_procs")
    threads = result["processes"][0]["thread_list"]
    work = [thread["cpu_seconds"] - thread["openmp_wait_seconds"] for thread in threads]
    assert work == [seconds(0.1), seconds(0.3)]


@pytest.mark.parametrize("case", ["nested", "tasks"])
def test_all_work_is_under_main(program, case):
    result = profile(program("openmp.c", "-fopenmp"), case, env=PASSIVE)
    assert total(result, "work") == seconds(0.4)
    assert total(result, "main") >= total(result, case) >= 0.95 * total(result, "work")


def test_every_form_of_region_computes_the_same(program):
    record(program("openmp.c", "-fopenmp"), "forms", env=PASSIVE)
    assert calls(report(), "forms") == 1


def test_fortran(built, level):
    result = profile(built("openmp.f90", level, "-fopenmp", "-fno-inline"), env=PASSIVE)
    assert calls(result, "steps") == 400
    assert total(result, "opener") >= total(result, "steps") > 0.02


def test_a_plugin_brings_its_own_library(built, compiler):
    library = built(
        "openmp.c", "-fopenmp", "-shared", "-fPIC", "-Wl,-z,nodelete", compiler=compiler
    )
    result = profile(built("host.c", "-ldl", counted=False), library, env=PASSIVE)
    assert total(result, "use") == seconds(0.2)


def test_linking_only_what_is_needed_keeps_the_library(built):
    run(built("openmp.f90", "-fopenmp", "-fno-inline", "-Wl,--as-needed"), env=PASSIVE)
    assert calls(report(), "steps") == 400


def test_a_program_that_probes_for_openmp_finds_none(built):
    assert calls(profile(built("weak.c", "-ldl")), "main") == 1
