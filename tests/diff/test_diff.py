"""sfprof diff, on recordings of work of known cost."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.tools import SFPROF, build, record, run, sfprof

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Recordings by name; each of the first three holds three runs."""
    folder = tmp_path_factory.mktemp("diff")
    program = build(HERE / "phases.c", output=folder / "phases")
    for name, solve, runs in [("slow", 0.4, 3), ("again", 0.4, 3), ("fast", 0.1, 3)]:
        for _ in range(runs):
            record(program, solve, 0.1, folder=folder / name)
    record(program, 0.4, 0.1, folder=folder / "once")
    record(program, 0.44, 0.1, folder=folder / "nudged")
    return folder


def diff(*words):
    result = json.loads(sfprof("diff", "--format=json", *words).stdout)
    result["named"] = {row["name"]: row for row in result["functions"]}
    return result


def seconds(row):
    return row["before_seconds"], row["after_seconds"]


def significant(result):
    return [row["name"] for row in result["functions"] if row["significant"]]


def test_gain_is_found_where_it_was_made(data):
    result = diff(data / "slow", data / "fast")
    assert (result["before_runs"], result["after_runs"]) == (3, 3)
    assert not [note for note in result["notes"] if "One run" in note]
    assert significant(result) == ["solve"]
    assert seconds(result["functions"][0]) == pytest.approx((0.4, 0.1), abs=0.04)
    assert seconds(result["total"]) == pytest.approx((0.5, 0.2), abs=0.03)
    assert result["total"]["significant"]
    for key in ("before_seconds", "after_seconds"):
        assert sum(row[key] for row in result["functions"]) == pytest.approx(result["total"][key])


def test_same_program_shows_no_change(data):
    result = diff(data / "slow", data / "again")
    assert significant(result) == []
    assert not result["total"]["significant"]


def test_times_are_per_run_and_one_run_says_what_it_cannot_know(data):
    result = diff(data / "once", data / "slow")
    assert seconds(result["named"]["solve"]) == pytest.approx((0.4, 0.4), abs=0.06)
    assert "One run cannot show" in result["notes"][0]
    repeated = diff(data / "again", data / "slow")
    assert result["total"]["margin_seconds"] > repeated["total"]["margin_seconds"]


def test_text(data):
    lines = sfprof("diff", data / "slow", data / "fast").stdout.splitlines()
    assert lines[0] == f"Before: {data / 'slow'}, 3 runs"
    rows = {line[56:]: line[:56].split(None, 4) for line in lines}
    assert rows["total CPU time"][4].strip().endswith("x faster")
    assert float(rows["solve"][2]) == pytest.approx(-0.3, abs=0.05)
    assert rows["steady"][4].strip() == "within noise"


def test_fail_above_writes_the_report_and_one_line(data):
    done = sfprof("diff", "--fail-above=50", "-o", "d.txt", data / "fast", data / "slow", status=1)
    (line,) = done.stderr.splitlines()
    assert "more CPU time" in line
    assert "limit of 50%" in line
    assert "slower" in Path("d.txt").read_text()


@pytest.mark.parametrize(
    ("limit", "before", "after"), [("300%", "fast", "slow"), (0, "slow", "fast")]
)
def test_fail_above_passes_smaller_slowdowns_and_gains(data, limit, before, after):
    assert sfprof("diff", f"--fail-above={limit}", data / before, data / after).stderr == ""


def test_fail_above_only_warns_of_noise(data):
    assert "within noise" in sfprof("diff", "--fail-above=1", data / "once", data / "nudged").stderr


def build_namesakes(folder, costs, shift):
    """A program with a `work` in each of the files, in a folder and at lines of its own."""
    objects = []
    for name, cost in costs.items():
        source = Path(folder, name)
        source.parent.mkdir(parents=True)
        source.write_text("\n" * shift + (HERE / "namesake.c").read_text())
        objects.append(source.with_suffix(".o"))
        run("gcc", "-O2", "-g", f"-DCOST={cost}", f"-I{HERE}", "-c", source, "-o", objects[-1])
    return build(HERE / "phases.c", *objects, output=f"{folder}/{folder}-program")


def test_functions_match_across_folders_lines_and_program_names():
    record(build_namesakes("old", {"a/u.c": 0.4, "b/u.c": 0.1, "c/v.c": 0.3}, 0), 0, 0, folder="1")
    record(build_namesakes("new", {"b/u.c": 0.1, "a/u.c": 0.1, "d/w.c": 0.3}, 40), 0, 0, folder="2")
    rows = {row["file"][-5:]: row for row in diff("1", "2")["functions"] if row["name"] == "work"}
    expected = {"a/u.c": (0.4, 0.1), "b/u.c": (0.1, 0.1), "c/v.c": (0.3, 0), "d/w.c": (0, 0.3)}
    assert set(rows) == set(expected)
    for name, costs in expected.items():
        assert seconds(rows[name]) == pytest.approx(costs, abs=0.06)
    text = sfprof("diff", "1", "2").stdout
    assert "gone           work (old-program, v.c)" in text
    assert "new            work (new-program, w.c)" in text


def test_wall_time_is_blamed_for_sleeping_but_not_for_queueing(data):
    record(data / "phases", 0.2, 0, folder="alone")
    record("sleep", 0.01, folder="short")
    record("sleep", 1.5, folder="long")
    assert diff("short", "long")["wall"]["significant"]

    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    rivals = [subprocess.Popen([*one_core, data / "phases", "30", "0"]) for _ in range(3)]
    try:
        run(*one_core, SFPROF, "record", "-o", "crowded", "--", data / "phases", 0.2, 0)
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    result = diff("alone", "crowded")
    assert result["wall"]["after_seconds"] > 0.5
    assert not result["wall"]["significant"]
    assert any("crowded queued" in note for note in result["notes"])


def test_workflow_is_one_run(data):
    for folder, targets in [("1", "ab"), ("2", "abc")]:
        for target in targets:
            sfprof("record", "-o", folder, f"--flow={target}", "--", data / "phases", 0.1, 0)
    result = diff("1", "2")
    assert (result["before_runs"], result["after_runs"]) == (1, 1)
    assert seconds(result["named"]["solve"]) == pytest.approx((0.2, 0.3), abs=0.06)
    assert "2 Flows ran before, and 3 after" in result["notes"][1]


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["slow"], 2, "two recordings"),
        (["slow", "fast", "once"], 2, "two recordings"),
        (["--format=csv", "slow", "fast"], 2, "text, brief, json or html"),
        (["--fail-above=2,5", "slow", "fast"], 2, "not '2,5'"),
        (["--fail-above=-1", "slow", "fast"], 2, "not '-1'"),
        (["--fail-above=nan", "slow", "fast"], 2, "not 'nan'"),
        (["slow", "absent"], 1, "absent"),
        (["-o", "absent/d.txt", "slow", "fast"], 1, "absent/d.txt"),
    ],
)
def test_misuse_is_refused_in_one_line(data, words, status, cause):
    done = sfprof("diff", *words, status=status, cwd=data)
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert done.stdout == ""
