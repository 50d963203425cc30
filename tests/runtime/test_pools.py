"""Work that one thread does for another is in the total of the function that asked for it."""

import os

import pytest
from runtime_checks import seconds, total

from support.tools import PASSIVE, profile, record, report


def share_of(result, name):
    return sum(row["total_seconds"] for row in result.named(name))


@pytest.mark.parametrize("case", ["condition", "from_a_thread", "semaphore", "barrier"])
def test_a_pool_works_for_each_of_its_callers(built, case):
    result = profile(built("pools.cc", counted=False), case)
    assert (total(result, "light"), total(result, "heavy")) == (seconds(0.1), seconds(0.3))
    assert share_of(result, "start_pool") < 0.02


def test_a_thread_for_each_call(program):
    result = profile(program("pools.cc"), "thread_per_call")
    assert (total(result, "light"), total(result, "heavy")) == (seconds(0.1), seconds(0.3))


def test_work_stays_with_an_asker_that_has_returned(built):
    result = profile(built("pools.cc", counted=False), "left_to_it")
    totals = [total(result, name) for name in ("light", "bystander", "heavy")]
    assert totals == [seconds(0.1), seconds(0.1), seconds(0.3)]


@pytest.mark.parametrize("case", ["mixed", "piped", "spinning"])
def test_work_whose_asker_is_in_doubt_goes_to_their_common_caller(built, case):
    result = profile(built("pools.cc", counted=False), case)
    assert total(result, case) == seconds(0.4)
    assert share_of(result, "light") < 0.13
    assert share_of(result, "heavy") < 0.33
    assert share_of(result, "start_pool") < 0.02


@pytest.mark.parametrize("case", ["fftw", "blas"])
def test_the_pool_of_a_library(built, case):
    if case == "blas" and len(os.sched_getaffinity(0)) < 2:
        pytest.skip("OpenBLAS starts no threads on one core")
    libraries = ["-lfftw3_threads", "-lfftw3", "-lopenblas"]
    threads = {"OPENBLAS_NUM_THREADS": "2" if case == "blas" else "1"}
    done = record(built("library_pools.c", *libraries, counted=False), case, env=threads)
    clocks = {
        name: (float(whole), float(own))
        for name, whole, own in map(str.split, done.stdout.splitlines())
    }
    result = report()
    assert total(result, "serial") == seconds(clocks["serial"][1])
    for name in ["light", "heavy"]:
        whole, own = clocks[name]
        # OpenBLAS's workers also spin between calls, for nobody.
        assert own + (whole - own) / 2 < total(result, name) < 1.1 * whole + 0.03


@pytest.mark.parametrize("case", ["plain", "loop", "nested", "recursive"])
def test_openmp_tasks_belong_to_whoever_made_them(built, compiler, case):
    result = profile(built("tasks.c", "-fopenmp", compiler=compiler), case, env=PASSIVE)
    spun = share_of(result, "<waiting for OpenMP>")
    assert total(result, "light") == pytest.approx(0.1, abs=0.04 + spun)
    assert total(result, "heavy") == pytest.approx(0.3, abs=0.04 + spun)
    assert total(result, "opener") >= total(result, f"make_{case}") >= 0.95 * total(result, "work")
    assert result["programs"][0]["serial_seconds"] < 0.03
    (region,) = result["regions"]
    assert region["mean_seconds"] == seconds(0.2)


def test_every_form_of_task_computes_the_same(program):
    result = profile(program("tasks.c", "-fopenmp"), "forms", env=PASSIVE)
    assert result.function("fibonacci")["calls_at_least"] == 21891


def test_fortran_tasks(built):
    result = profile(built("tasks.f90", "-fopenmp", "-fno-inline"), env=PASSIVE)
    assert total(result, "tasks") >= total(result, "maker") >= total(result, "work") > 0.02
