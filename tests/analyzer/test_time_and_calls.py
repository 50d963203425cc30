"""Calls are exact, and time goes to whoever spent it."""

import re

import pytest
from sources import PROGRAMS, line_of

from support.tools import SFPROF, build, charged_for, profile, record, report, sfprof

BUILDS = [(compiler, level) for compiler in ("gcc", "clang") for level in ("-O0", "-O2")]


@pytest.mark.parametrize("compiler, level", BUILDS)
def test_graph_gives_each_callers_exact_share(compiler, level):
    result = profile(build(PROGRAMS / "graph.c", level, compiler=compiler))
    assert [result.function(name)["calls"] for name in ("main", "a", "b")] == [1, 1100, 1000]
    assert result.calls_from("a") == {"main": 100, "b": 1000}
    graph = sfprof("report", "--format=graph").stdout
    assert re.search(r" 100/1100 +main ", graph)
    assert re.search(r" 1000/1100 +b ", graph)


def test_recursion_counts_its_time_once():
    result = profile(build(PROGRAMS / "graph.c", "-O0"))
    assert result.function("descend")["calls"] == 21
    assert result.callers("descend")["descend"]["calls"] == 20
    assert result.function("descend")["total_seconds"] == pytest.approx(0.2, abs=0.02)


def test_costs_of_one_to_four_and_a_total_that_the_kernel_agrees_with():
    charged = charged_for(SFPROF, "record", "--", build(PROGRAMS / "costs.c"))
    result = report()
    total = result["cpu_seconds"]
    assert result["functions"][0]["name"] == "heavy"
    assert result.function("light")["self_seconds"] / total == pytest.approx(0.2, abs=0.03)
    assert result.function("heavy")["self_seconds"] / total == pytest.approx(0.8, abs=0.03)
    assert total == pytest.approx(charged, rel=0.03)
    assert total == pytest.approx(sum(function["self_seconds"] for function in result["functions"]))


def test_callers_are_charged_as_measured_and_not_by_their_calls():
    callers = profile(build(PROGRAMS / "costs.c"), "callers").callers("shared")
    assert (callers["often"]["calls"], callers["once"]["calls"]) == (100, 1)
    assert callers["often"]["seconds"] == pytest.approx(0.21, abs=0.03)
    assert callers["once"]["seconds"] == pytest.approx(0.8, abs=0.03)


def test_a_program_without_pg_has_time_and_no_counts():
    result = profile(build(PROGRAMS / "costs.c", counted=False))
    assert result.function("heavy")["self_seconds"] == pytest.approx(0.8, abs=0.03)
    assert {function["calls"] for function in result["functions"]} == {None}
    assert {arc["calls"] for arc in result["arcs"]} == {None}


def test_runs_in_one_folder_add_up():
    program = build(PROGRAMS / "graph.c")
    for _ in range(3):
        record(program)
    result = report()
    assert result["runs"] == 3
    assert [process["run"] for process in result["processes"]] == [0, 1, 2]
    assert result.function("a")["calls"] == 3300
    assert result.function("descend")["over_runs"]["mean"] == pytest.approx(0.2, abs=0.02)
    assert "3 runs" in sfprof("report").stdout


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_callers_lost_to_tail_calls_are_put_back(compiler):
    result = profile(build(PROGRAMS / "tails.c", "-fopenmp", compiler=compiler))
    assert result.calls_from("worker") == {"middle": 10, "main": 1}
    assert result.calls_from("middle") == {"outer": 10}
    assert result.function("outer")["total_seconds"] == pytest.approx(0.3, abs=0.04)
    (line,) = [row for row in result["lines"] if row["line"] == line_of("tails.c", "the tail call")]
    assert (line["calls"], line["total_seconds"]) == (10, pytest.approx(0.3, abs=0.04))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_region_whose_body_leaves_by_a_tail_call_is_still_a_region(compiler):
    result = profile(build(PROGRAMS / "tails.c", "-fopenmp", compiler=compiler))
    (region,) = result["regions"]
    assert region["line"] == line_of("tails.c", "the region")
    assert region["seconds"] == pytest.approx(0.2, abs=0.03)
    assert result.calls_from("in_body") == {"opener": 2}


def test_an_arc_that_tail_calls_make_ambiguous_has_no_count():
    result = profile(build(PROGRAMS / "tails.c", "-fopenmp"))
    assert (result.function("even")["calls"], result.function("odd")["calls"]) == (51, 50)
    assert result.callers("odd")["even"]["calls"] == 50
    assert result.calls_from("even") == {"main": None, "odd": None}


def test_waiting_is_placed_on_the_users_line_and_idle_helpers_are_left_out():
    result = profile(build(PROGRAMS / "habits.c", "-pthread"), "park", "0.5")
    assert result["wait_seconds"] == pytest.approx(0.4, abs=0.06)
    assert result["idle_seconds"] > 0.4
    nap = line_of("habits.c", "the nap")
    table = sfprof("report", "--format=flat").stdout
    assert re.search(rf"sleep +habits\.c:{nap}  nap, in usleep", table)


def test_a_long_thread_is_sampled_less_often_and_keeps_its_shares():
    result = profile(build(PROGRAMS / "nested.c", counted=False), 4.2, 0, 1)
    assert result["sample_seconds"] >= 0.007
    late = result.function("migrate")
    assert late["total_seconds"] == pytest.approx(1, abs=0.1)
    assert result.function("interpolate")["samples"] < 1.1 / 0.007
