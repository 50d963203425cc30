"""Time in and between processes: helpers, unrecorded children, short programs, libraries, teams."""

import re
import shutil

import pytest
from sources import PROGRAMS

from support.tools import PASSIVE, build, profile, record, report, sfprof


@pytest.fixture
def family():
    return build(PROGRAMS / "family.c", "-D_GNU_SOURCE")


def test_an_operator_is_shown_and_its_solver_waits_once(family):
    sfprof("record", "--flow=model", "--", family, "solve", env={"OPERATOR": str(family)})
    result = report()
    assert 0.4 < result["wait_seconds"] <= result["wall_seconds"]
    (stage,) = result["flows"][0]["stages"]
    (operator,) = stage["started"]
    assert (operator["name"], operator["runs"]) == ("operator", 5)
    assert operator["cpu_seconds"] == pytest.approx(0.5, abs=0.1)
    assert "runs operator, 5 times" in sfprof("report", "--format=workflow").stdout


def test_the_parent_that_daemon_ends_is_complete(family):
    processes = profile("sh", "-c", f"{family} detach | cat")["processes"]
    assert [each["complete"] for each in processes if each["program"] == "family"] == [True, True]


@pytest.mark.parametrize("static", [False, True])
def test_waiting_for_a_child_counts_once_whether_or_not_it_is_recorded(static):
    child = build(PROGRAMS / "family.c", "-D_GNU_SOURCE", *["-static"] * static, counted=False)
    result = profile("sh", "-c", f"{child} rest; true")
    assert result["wait_seconds"] == pytest.approx(0.6, abs=0.15)
    assert any("not recorded" in warning for warning in result["warnings"]) == static


def test_the_time_of_short_processes_goes_to_their_programs():
    for name in ("one", "two"):
        shutil.copy("/bin/true", name)
    result = profile("sh", "-c", "for i in $(seq 40); do ./one; ./two; done")
    rows = {row["module"]: row["self_seconds"] for row in result.named("<unsampled>")}
    spent = {program["name"]: program["cpu_seconds"] for program in result["programs"]}
    assert "" not in rows and all(rows[name] > 0.3 * spent[name] for name in ("one", "two"))
    assert "<unsampled> (one)" in sfprof("report", "--format=flat").stdout


def test_totals_by_program_and_library():
    record(build(PROGRAMS / "libm.c", "-lm"))
    result = report()
    for module in result["modules"]:
        rows = [row for row in result["functions"] if row["module"] == module["name"]]
        assert module["self_seconds"] == pytest.approx(sum(row["self_seconds"] for row in rows))
    hottest = result["modules"][0]
    line = rf"{hottest['self_seconds']:.2f}  libm\.so\.6\n"
    assert re.search(line, sfprof("report", "--format=flat").stdout)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_each_region_has_its_own_team_and_the_imbalance_of_its_runs(compiler):
    program = build(PROGRAMS / "turns.c", "-fopenmp", compiler=compiler)
    result = profile(program, env=PASSIVE)
    regions = {result["functions"][each["function"]]["name"]: each for each in result["regions"]}
    assert {name: each["threads"] for name, each in regions.items()} == {
        "of_four": 4,
        "of_two": 2,
        "in_turn": 2,
    }
    assert regions["of_two"]["imbalance"] < 0.2
    assert regions["in_turn"]["imbalance"] == pytest.approx(0.5, abs=0.08)
