"""A program run by hand leaves a gmon.out, with GNU gprof as the judge."""

import re

import pytest
from runtime_checks import calls, seconds

from support.tools import PASSIVE, record, report, run, sfprof


def flat_profile(program, *files):
    """Self seconds and calls, by name."""
    text = run("gprof", "--brief", "--flat-profile", program, *files).stdout
    rows = re.findall(r"(?m)^ *[\d.]+ +[\d.]+ +([\d.]+) +(?:(\d+) +[\d.]+ +[\d.]+ +)?(\S+)$", text)
    return {name: (float(time), int(count or 0)) for time, count, name in rows}


@pytest.mark.parametrize("flags", [[], ["-no-pie", "-fno-pie"]])
def test_gprof_reads_it(program, flags):
    storage = program("storage.c", *flags)
    run(storage)
    rows = flat_profile(storage)
    assert rows["work"] == (seconds(0.1), 1)
    assert (rows["many_sites"][1], rows["counted"][1]) == (1000, 1_024_001)


def test_fortran_stop_leaves_one(fortran):
    run(fortran, "stop", status=3)
    assert flat_profile(fortran)["__kernels_MOD_burn"][0] == seconds(0.1)


def test_the_prefix_gives_each_process_its_own(built, scratch):
    program = built("time.c")
    run(program, "forked", env={"GMON_OUT_PREFIX": "each"})
    files = [f"each.{process['pid']}" for process in report()["processes"]]
    assert [flat_profile(program, name)["counted"][1] for name in files] == [10, 1]
    assert not (scratch / "gmon.out").exists()


def test_there_is_none_under_record(built, scratch):
    record(built("storage.c"))
    assert [path.name for path in scratch.iterdir()] == ["sfprof.data"]


def test_large_counts_and_times_do_not_wrap(built):
    program = built("odometer.c")
    run(program)
    rows = flat_profile(program)
    assert calls(report(), "often") == rows["often"][1] == 2**33 + 500
    assert rows["long_running"][0] == pytest.approx(200.1, abs=0.05)


@pytest.mark.parametrize("exported", [False, True])
@pytest.mark.parametrize("flags", [["gcc", "-O0"], ["gcc", "-O2"], ["clang", "-O2"]])
def test_an_openmp_body_goes_to_its_function(built, flags, exported):
    program = built("bodies.c", "-fopenmp", flags[1], compiler=flags[0])
    run(program, env=PASSIVE)
    if exported:
        sfprof("report", "--format=gmon", "-o", "gmon.out")
    rows = flat_profile(program)
    assert (rows["stencil"], rows["last_call"][0]) == ((seconds(0.4), 1), seconds(0.2))
    assert rows["bystander"] == (0, 1)
    graph = run("gprof", "--brief", "--graph=counted", program).stdout
    assert re.search(r" 2/2 +stencil ", graph)
