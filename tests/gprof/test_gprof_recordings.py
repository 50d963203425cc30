"""A recording's flat profile and call graph, and its export as gmon.out."""

import shutil

import pytest
from gmon_files import read_gmon
from gprof_text import PROGRAMS, drawn_arcs, entry, flat_rows, gnu, ours

from support.tools import build, profile_flags, record, report, run, sfprof


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """The program and its recording."""
    folder = tmp_path_factory.mktemp("measured")
    program = build(PROGRAMS / "measured.c", "-O0", output=folder / "measured")
    record(program, folder=folder / "recording")
    return program, folder / "recording"


def text(name, *words):
    return sfprof("report", f"--format={name}", *words).stdout


def test_the_flat_profile(measured):
    rows = flat_rows(text("flat", measured[1]))
    assert next(iter(rows)) == "burn"
    assert rows["burn"][1:] == (pytest.approx(0.5, abs=0.08), None)
    counts = {name: rows[name][2] for name in ["leaf", "cheap", "fibonacci", "compare"]}
    assert counts == {"leaf": 1100, "cheap": 1000, "fibonacci": 177, "compare": 1}
    assert sum(row[0] for row in rows.values()) == pytest.approx(100, abs=0.1)
    assert not [name for name in rows if name.startswith("qsort")]


def test_callers_are_charged_as_measured(measured):
    callers, own, callees = entry(text("graph", measured[1]), "leaf")
    cheap, dear = (line.split() for line in callers)
    assert (cheap[2:], dear[2:]) == (["1000/1100", "cheap"], ["100/1100", "main"])
    assert float(cheap[1]) < 0.03
    assert float(dear[1]) == pytest.approx(0.4, abs=0.08)
    assert own.endswith(" 1100 leaf")
    assert any(line.endswith(" 1 or more burn") for line in callees)


def test_recursion_libraries_and_waiting_in_the_graph(measured):
    graph = text("graph", measured[1])
    assert entry(graph, "fibonacci")[1].endswith(" 1+176 fibonacci")
    assert entry(graph, "compare")[0][0].endswith(" (libc.so.6)")
    assert entry(graph, "main")[0] == ["<spontaneous>"]
    [caller], _, [waiting, *_] = entry(graph, "nap")
    assert caller.split()[2:5] == ["1/1", "main,", "waiting"]
    assert waiting.split()[0] == "waiting"
    assert float(waiting.split()[1]) >= 0.3


def test_gprof2dot_reads_a_whole_report(measured):
    arcs = drawn_arcs(sfprof("report", measured[1]).stdout)
    assert (arcs["main", "leaf"], arcs["cheap", "leaf"], arcs["main", "nap"]) == (100, 1000, 1)
    assert ("leaf", "burn") in arcs


def test_without_counts_no_call_is_shown_and_gprof2dot_still_draws():
    record(build(PROGRAMS / "measured.c", "-O0", counted=False))
    whole = sfprof("report").stdout
    assert {row[2] for row in flat_rows(whole).values()} == {None}
    assert {("main", "leaf"), ("main", "nap")} <= set(drawn_arcs(whole))


def test_functions_of_one_name_are_told_apart():
    for name, count in ("left", 3), ("right", 5):
        shutil.copy(PROGRAMS / "twin.c", f"{name}.c")
        run("gcc", *profile_flags("--compile"), f"-DCALLS={count}", "-c", f"{name}.c")
    record(build(PROGRAMS / "cycle.c", "-O0", "left.o", "right.o", output="one"))
    rows = flat_rows(text("flat"))
    assert (rows["helper (left.c)"][2], rows["helper (right.c)"][2], rows["odd"][2]) == (3, 5, 17)
    record(build(PROGRAMS / "cycle.c", "-O0", output="two"))
    rows = flat_rows(text("flat"))
    assert rows["odd (one)"][2] == rows["odd (two)"][2] == 17


def test_an_export_reads_in_both_gprofs(measured):
    program, recording = measured
    text("gmon", "-o", "gmon.out", recording)
    seconds = report(recording).function("leaf")["total_seconds"]
    for gprof in ours, gnu:
        assert flat_rows(gprof(program))["leaf"][1:] == (pytest.approx(seconds, abs=0.04), 1100)
        assert entry(gprof(program), "fibonacci")[1].endswith(" 1+176 fibonacci")
    assert flat_rows(ours(program))["compare"][2] == 1


def test_an_export_of_a_killed_run():
    program = build(PROGRAMS / "cycle.c", "-O0", "-DFOREVER")
    record("sh", "-c", f"ulimit -t 1; exec {program}", status=None)
    assert not report()["processes"][-1]["complete"]
    text("gmon", "-o", "gmon.out")
    assert flat_rows(gnu(program))["spin"][1:] == (pytest.approx(1, abs=0.15), 18)


def test_an_export_must_know_its_program(measured):
    program, recording = measured
    other = build(PROGRAMS / "measured.c", "-O1", output="other")
    record(other)
    words = ["report", "--format=gmon", "-o", "gmon.out", recording, "sfprof.data"]
    assert "choose with --program" in sfprof(*words, status=1).stderr
    sfprof(*words, "--program=measured")
    assert flat_rows(ours(program))["leaf"][2] == 1100


def test_an_export_passes_over_helpers(measured):
    _, recording = measured
    record("sh", "-c", "true | cat")
    text("gmon", "-o", "both.out", recording, "sfprof.data")
    text("gmon", "-o", "one.out", recording)
    assert sorted(read_gmon("both.out").arcs) == sorted(read_gmon("one.out").arcs) != []
