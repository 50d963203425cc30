"""Flows, their stages and their families; and the RSF report."""

import re
import struct
from pathlib import Path

import pytest
from sources import PROGRAMS

from support.tools import build, profile, report, sfprof

PASSED_BYTES = 100 << 16


def flow(target, command, **options):
    words = [f"--flow={target}", f"--flow-command={command}", "--no-names"]
    sfprof("record", "-o", f"profile/{target}", *words, "--", "sh", "-c", command, **options)


@pytest.fixture
def programs():
    for name in ("make", "filter"):
        build(PROGRAMS / "stage.c", output=f"sf{name}")


def test_a_flow_opens_into_its_stages(programs):
    flow("image.rsf", "./sfmake 0.05 source | ./sffilter 0.4 > a && ./sffilter 0 < a > b")
    result = report("profile")
    (only,) = result["flows"]
    stages = only["stages"]
    assert [(stage["name"], stage["piped"]) for stage in stages] == [
        ("sfmake", False),
        ("sffilter", True),
        ("sffilter", False),
    ]
    assert (only["bottleneck"], only["status"]) == (1, 0)
    assert only["processes"] == list(range(len(result["processes"])))
    assert only["cpu_seconds"] == pytest.approx(result["cpu_seconds"])
    assert stages[1]["cpu_seconds"] == pytest.approx(0.42, abs=0.04)
    assert stages[0]["waits"]["pipe write"] > 0.2
    assert stages[1]["read_bytes"] == pytest.approx(PASSED_BYTES, rel=0.01)
    assert stages[1]["written_bytes"] == PASSED_BYTES
    assert (
        "| sffilter  <- holds the pipe up" in sfprof("report", "-f", "workflow", "profile").stdout
    )


def test_shots_roll_up_with_their_spread_and_other_flows_do_not(programs):
    for shot, seconds in [(8, 0.1), (9, 0.2), (10, 0.3)]:
        flow(f"shot{shot}.rsf", f"./sfmake {seconds} source >/dev/null")
    flow("shot11.rsf", "./sffilter 0 </dev/null", status=1)
    flow("wavelet.rsf", "./sfmake 0 source >/dev/null")
    result = report("profile")
    shots, *others = result["families"]
    assert (shots["name"], shots["cpu_seconds"]["count"]) == ("shot*.rsf", 3)
    # On a busy machine, that need not be the one with most work.
    assert shots["slowest"] == max(range(3), key=lambda n: result["flows"][n]["wall_seconds"])
    assert shots["cpu_seconds"]["mean"] == pytest.approx(0.21, abs=0.03)
    assert {family["name"] for family in others} == {"shot11.rsf", "wavelet.rsf"}
    table = sfprof("report", "--format=workflow", "profile").stdout
    assert "shot*.rsf  3 Flows: " in table
    assert "shot11.rsf  (failed or unfinished)" in table


def test_families_of_one_pattern_are_named_by_their_programs():
    for shot, command in enumerate(["sleep 0", "sleep 0", "/bin/echo | cat", "/bin/echo | cat"]):
        flow(f"shot{shot}.rsf", command)
    names = {family["name"] for family in report("profile")["families"]}
    assert names == {"shot*.rsf (sleep)", "shot*.rsf (echo, cat)"}


def test_one_flow_or_one_program_can_be_chosen(programs):
    flow("a.rsf", "./sfmake 0 source | ./sffilter 0 >/dev/null")
    flow("b.rsf", "./sfmake 0 source >/dev/null")
    assert [flow["target"] for flow in report("--flow=b.rsf", "profile")["flows"]] == ["b.rsf"]
    assert report("--program=sfmake", "profile").function("main")["calls"] == 2
    assert "no process of rank 3" in sfprof("report", "--rank=3", "profile", status=1).stderr


@pytest.mark.parametrize(("rest", "others"), [("", ""), ("| ./sffilter 0.3", " and others")])
def test_the_title_mentions_only_processes_that_work(programs, rest, others):
    flow("a.rsf", f"./sfmake 2 source {rest} >/dev/null")
    title = sfprof("report", "profile").stdout.splitlines()[0]
    assert title == f"Profile of ./sfmake 2 source{others}"


def test_a_repeated_flow_is_one_flow(programs):
    for _ in range(2):
        flow("a.rsf", "./sfmake 0.1 source >/dev/null")
    assert sfprof("report", "profile").stdout.startswith("Profile of ./sfmake 0.1 source")
    flow("b.rsf", "true")
    table = sfprof("report", "--format=workflow", "profile").stdout
    assert table.startswith("Profile of 2 Flows\n3 runs") and "a.rsf  2 runs: " in table


def test_a_plain_recording_lists_no_flows():
    assert "flows" not in profile("true")


def test_rsf_holds_the_flat_profile_and_names_cannot_become_parameters():
    program = build(PROGRAMS / "graph.c", "-s", output='g" n2=9 "')
    functions = profile(program)["functions"]
    sfprof("report", "-o", "report.rsf", "--format=rsf")
    header, data = Path("report.rsf").read_bytes().split(b"\f\f\4")
    assert re.findall(rb"\bn(\d)=(\d+)", header) == [(b"1", b"%d" % len(functions)), (b"2", b"5")]
    assert b'function1="g%22 n2%3D9 %22+0x' in header
    values = struct.unpack(f"{5 * len(functions)}f", data)
    assert values[: len(functions)] == pytest.approx([row["self_seconds"] for row in functions])
    calls = [-1 if row["calls"] is None else row["calls"] for row in functions]
    assert list(values[2 * len(functions) : 3 * len(functions)]) == calls
