"""Which of the user's lines hold the memory at the peak."""

import glob
import re
from pathlib import Path

import pytest
from runtime_checks import PROGRAMS, seconds

from support.tools import profile, record, report, sfprof

MB = 1 << 20
LIBRARIES = "/usr/lib/x86_64-linux-gnu"


def by_name(result):
    """The allocations, by the name in the comment on their line."""
    found = {}
    for row in result["allocations"]:
        if row["file"] and Path(row["file"]).parent == PROGRAMS:
            text = Path(row["file"]).read_text().splitlines()[row["line"] - 1]
            found[re.search(r"/\* (\w+) \*/|$", text).group(1)] = row
    return found


@pytest.fixture(params=["", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def allocator(request):
    paths = glob.glob(f"{LIBRARIES}/{request.param}") if request.param else [""]
    if not paths:
        pytest.skip(f"no {request.param}")
    return paths[0]


def test_the_peak_by_line_above_wrappers(program):
    rows = by_name(profile(program("memory.c"), "peak"))
    peaks = {"field": 64 * MB, "half": 48 * MB, "grown": 8 * MB, "aligned": 65536}
    assert {name: rows[name]["peak_bytes"] for name in peaks} == peaks
    assert (rows["before"]["peak_bytes"], rows["before"]["allocated_bytes"]) == (0, 100 * MB)
    assert (rows["after"]["count"], rows["after"]["allocated_bytes"]) == (50, 50 * MB)
    # With huge pages, memory is touched 2 MB at a time.
    assert rows["field"]["touched_bytes"] == 64 * MB
    assert rows["half"]["touched_bytes"] == pytest.approx(24 * MB, abs=2 * MB)
    text = sfprof("report", "--format=memory").stdout
    assert re.search(rf"67.1 MB +67.1 MB +67.1 MB +1  memory.c:{rows['field']['line']}  peak", text)


def test_beside_another_allocator(built, allocator):
    rows = by_name(profile(built("memory.c"), "peak", env={"LD_PRELOAD": allocator}))
    assert (rows["field"]["peak_bytes"], rows["grown"]["peak_bytes"]) == (64 * MB, 8 * MB)


@pytest.mark.parametrize("linked", [False, True])
def test_cplusplus(built, allocator, linked):
    program = built(
        "memory.cc", "-Wl,--no-as-needed", *[allocator] * bool(linked and allocator), counted=False
    )
    assert record(program, env={"LD_PRELOAD": "" if linked else allocator}).stdout.endswith(
        "caught\n"
    )
    rows = by_name(report())
    peaks = {"vector": 32 * MB, "new": 16 * MB, "aligned": 4 * MB, "traces": MB}
    assert {name: rows[name]["peak_bytes"] for name in peaks} == peaks
    assert rows["traces"]["count"] == 20


def test_cplusplus_plugin_of_a_c_program(built):
    plugin = built("memory.cc", "-shared", "-fPIC", counted=False)
    assert "caught" in record(built("host.c", "-ldl", counted=False), plugin).stdout
    rows = by_name(report())
    assert (rows["vector"]["peak_bytes"], rows["aligned"]["peak_bytes"]) == (32 * MB, 4 * MB)


def test_fortran(built):
    assert by_name(profile(built("memory.f90")))["allocate"]["peak_bytes"] == 16 * MB


def test_small_blocks_are_sampled(built):
    rows = by_name(profile(built("memory.c"), "small"))
    assert rows["staying"]["peak_bytes"] == pytest.approx(100e6, rel=0.1)
    assert rows["passing"]["allocated_bytes"] == pytest.approx(50e6, rel=0.15)
    assert rows["passing"]["count"] == pytest.approx(500_000, rel=0.15)
    assert rows["passing"]["peak_bytes"] == 0


def test_totals_hold_as_the_sampling_of_small_blocks_thins(built):
    row = by_name(profile(built("memory.c"), "churn"))["churning"]
    assert row["allocated_bytes"] == pytest.approx(2e9, rel=0.05)
    assert row["count"] == pytest.approx(2e6, rel=0.05)


def test_large_blocks_stay_exact_in_a_loop_even_after_a_kill(built):
    rows = by_name(profile(built("memory.c"), "reuse", status=-9))
    figures = ("count", "allocated_bytes", "peak_bytes")
    assert {name: tuple(row[each] for each in figures) for name, row in rows.items() if name} == {
        "first": (50000, 50000 * 100000, 0),
        "second": (50000, 50000 * 70000, 0),
        "sometimes": (1000, 1000 * 90000, 10 * 90000),
        "brief": (1000, 1000 * 80000, 0),
        "last": (1, 20 * MB, 20 * MB),
    }


def test_blocks_that_threads_free_for_each_other(built):
    rows = by_name(profile(built("memory.c"), "passing"))
    assert (rows["shared"]["count"], rows["shared"]["peak_bytes"]) == (80000, 70000)
    assert rows["end"]["peak_bytes"] == 20 * MB


def test_threads_share_one_peak(built):
    assert by_name(profile(built("memory.c"), "threads"))["threads"]["peak_bytes"] == 40 * MB


def test_after_a_kill(built):
    row = by_name(profile(built("memory.c"), "killed", status=-9))["killed"]
    assert (row["peak_bytes"], row["touched_bytes"]) == (
        80 * MB,
        pytest.approx(40 * MB, abs=2 * MB),
    )
    assert "at least" in sfprof("report", "--format=memory").stdout


def test_the_peak_is_that_of_the_process_that_held_most(built):
    result = profile(built("memory.c"), "forked")
    rows = by_name(result)
    assert (rows["child"]["peak_bytes"], rows["parent"]["peak_bytes"]) == (30 * MB, 0)
    assert (result["largest_process"], rows["parent"]["allocated_bytes"]) == (1, 10 * MB)


def test_page_faults_and_system_time_go_to_their_function(built):
    made = sum(map(int, record(built("memory.c"), "faults").stdout.split()))
    result = report()
    faulting, computing = result.function("fault_pages"), result.function("compute")
    assert faulting["total_page_faults"] == pytest.approx(made, rel=0.1)
    assert faulting["page_faults"] > 0.5 * made > 10 * computing["page_faults"]
    assert faulting["total_system_seconds"] == seconds(result["processes"][0]["system_seconds"])
    assert computing["system_seconds"] < 0.05
    assert re.search(
        r"page faults +function\n.* fault_pages", sfprof("report", "-f", "memory").stdout
    )
