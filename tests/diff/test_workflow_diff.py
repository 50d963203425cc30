"""Workflows before and after a change."""

import json
import shutil
from pathlib import Path

import pytest

from support.scons import dates, edit, remade, scons, workflow, write
from support.tools import sfprof

SHOTS = """
from sfprof.proj import *
for shot in range(6):
    Flow('shot%d.txt' % shot, None, '/bin/sleep 0.6')
"""


def diff(*sides):
    return json.loads(sfprof("diff", "--format=json", *sides).stdout)


def test_more_jobs_shorten_the_elapsed_time_and_no_flow():
    write(SHOTS)
    assert "previous profile" not in scons("profile=1").stdout
    shutil.copytree("profile", "before")
    scons("-c")
    text = scons("profile=1", "-j6").stdout
    assert "s elapsed" in text
    assert "faster    elapsed time" in text.partition("Since the previous profile:")[2]
    result = diff("before", "profile")
    assert result["elapsed"]["significant"] and not result["wall"]["significant"]
    assert result["elapsed"]["after_seconds"] == pytest.approx(workflow()["elapsed_seconds"])
    assert result["memory"]["after_bytes"] > 2 * result["memory"]["before_bytes"]
    assert [flow["significant"] for flow in result["flows"]] == [False] * 6

    assert "Nothing has changed" in scons("profile=1").stdout
    kept = diff("profile/previous.json", "profile")
    assert kept["elapsed"] == pytest.approx(result["elapsed"]) and kept["functions"] == []


def test_flows_that_changed_came_or_went_are_named():
    write("""
        from sfprof.proj import *
        Flow('same.txt', None, '/bin/sleep 0.1')
        Flow('slow.txt', None, '/bin/sleep 2')
        Flow('old.txt', None, '/bin/sleep 0.1')
    """)
    scons("profile=1")
    edit("sleep 2", "sleep 0.1")
    edit("old.txt", "new.txt")
    text = scons("profile=1").stdout.partition("Since the previous profile:")[2]
    verdicts = {line.split()[-1]: line.split()[-2] for line in text.splitlines() if ".txt" in line}
    assert verdicts == {"slow.txt": "faster", "old.txt": "gone", "new.txt": "new"}
    assert diff("profile/previous.json", "profile")["flows"][0]["target"] == "slow.txt"
    summary = json.loads(Path("profile/summary.json").read_text())
    for name, times in [("none.json", 0), ("twice.json", 2)]:
        Path(name).write_text(json.dumps({**summary, "flows": summary["flows"][:1] * times}))
    assert [flow["verdict"] for flow in diff("none.json", "twice.json")["flows"]] == ["new"] * 2
    refusal = sfprof("diff", "profile/workflow.json", "profile", status=1).stderr
    assert "workflow.json: is not a summary" in refusal


def test_a_flow_that_fails_at_once_is_not_faster():
    write("""
        from sfprof.proj import *
        Flow('a.txt', None, '/bin/sleep 1')
        Flow('b.txt', None, '/bin/true')
    """)
    scons("profile=1")
    for old, new, status, verdict in [
        ("1", "soon", 2, "failed"),
        ("soon", "1", 0, "failed before"),
    ]:
        edit(f"sleep {old}", f"sleep {new}")
        text = scons("profile=1", "-k", status=status).stdout
        rows = text.partition("Since the previous profile:")[2].splitlines()
        names = [row.partition(verdict)[2].strip() for row in rows if verdict in row]
        assert names == ["elapsed time", "a.txt"]
        result = diff("profile/previous.json", "profile")
        changes = [result["total"], result["wall"], result["elapsed"], result["flows"][0]]
        assert {(each["verdict"], each["significant"]) for each in changes} == {(verdict, False)}
        gate = sfprof("diff", "--fail-above=5", "profile/previous.json", "profile", status=1)
        assert "a Flow failed" in gate.stderr


@pytest.mark.parametrize("output", ["", ", output='out.txt'"])
def test_a_profile_is_renewed_by_a_performance_variable_and_its_output_is_not(output):
    write(f"""
        from sfprof.proj import *
        Flow('report', None, Profile('/usr/bin/printenv OMP_NUM_THREADS'{output}))
    """)
    scons()
    results, reports = dates("out.txt"), dates("report.json")
    scons(env={"HOSTNAME": "other"})
    assert not remade(reports, "report.json")
    scons(env={"OMP_NUM_THREADS": "3"})
    assert json.loads(Path("report.json").read_text())["variables"] == {"OMP_NUM_THREADS": "3"}
    assert dates("out.txt") == results and bool(results) == bool(output)
    scons("-q", env={"OMP_NUM_THREADS": "3"})
