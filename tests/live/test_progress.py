"""What `scons profile=1` shows while it runs, and when there is nothing new to show."""

import json
import os
import re
import signal
from pathlib import Path

from support.scons import needs_madagascar, scons, write
from support.tools import ROOT, run

CHAIN = """
from sfprof.proj import *
Flow('a', None, 'seq 40 >&2 && echo a', rsfflow=0)
Flow('b', 'a', './steady', rsfflow=0)
Flow('c', 'b', 'cat', rsfflow=0)
"""


def last_row(screen, pattern):
    return re.search(pattern, screen.until(lambda rows: re.search(pattern, rows[-1]))[-1])


def test_flows_done_and_the_hottest_function_and_then_the_time_left(steady, screen):
    write(CHAIN)
    screen.enter("scons profile=1")
    last_row(screen, r"^sfprof: 1 of 3 Flows done; hottest: hot_loop")
    Path("stop").touch()
    screen.prompts()
    rows = screen.rows(history=True)
    assert screen.is_as_new() and not any("Flows done" in row for row in rows)
    assert [row for row in rows if row.isdigit()] == [str(number + 1) for number in range(40)]

    # As if the last Flow had taken 50 hours.
    summary = json.loads(Path("profile/summary.json").read_text())
    (last,) = (flow for flow in summary["flows"] if flow["target"] == "c.rsf")
    last["wall"]["mean"] = 50 * 3600
    Path("profile/summary.json").write_text(json.dumps(summary))
    for name in ("stop", "b.rsf"):
        os.unlink(name)
    screen.enter("clear; scons profile=1")
    last_row(screen, r"^sfprof: 1 of 3 Flows done, about 50\.0 h left")
    screen.press("C-z")
    screen.prompts()
    screen.until(lambda _: screen.is_as_new())
    screen.enter("fg")
    last_row(screen, "1 of 3 Flows done")
    screen.press("C-c")
    screen.shows("The full report is in")
    assert screen.is_as_new()

    # The time of an interrupted Flow tells nothing.
    screen.prompts()
    screen.enter("clear; rm b.rsf; scons profile=1 b.rsf")
    assert "left" not in last_row(screen, "1 of 2 Flows done.*")[0]


def test_flows_that_run_aside_and_a_killed_scons(steady, screen):
    write(CHAIN)
    Path("stop").touch()
    assert "\033" not in scons().stdout
    os.unlink("stop")
    screen.enter("scons profile=1")
    screen.shows("aside: < a.rsf ./steady")
    last_row(screen, "1 of 3 Flows done")
    pid = run("pgrep", "--parent", screen.state("pane_pid")).stdout
    os.kill(int(pid), signal.SIGKILL)
    try:
        screen.until(lambda _: screen.is_as_new())
    finally:
        os.killpg(int(pid), signal.SIGKILL)  # the Flow, which would not see `stop` aside


def test_help_lists_the_arguments_after_the_projects_own():
    write("from sfprof.proj import *\nFlow('a', None, 'true')")
    usual = scons("-h").stdout
    listed = re.findall(r"(?m)^  (\w+)=\S+  ", usual.partition("Arguments of sfprof")[2])
    table = (ROOT / "docs/scons.md").read_text().partition("## ")[0]
    assert sorted(listed) == sorted(set(re.findall(r"`(\w+)=", table))) and "--jobs" in usual
    assert "profile" in listed
    page = (ROOT / "docs/sfprof.1").read_text()
    assert [name for name in listed if f"\\fB{name}=" not in page] == []

    write("""
        from sfprof.proj import *
        Help('Our own help\\n')
        Flow('a', None, 'echo %s' % ARGUMENTS.get('fast'))
        """)
    own = scons("-h").stdout
    assert own.index("Our own help") < own.index("tune=1") and "--jobs" not in own
    assert "fast=1" not in own and not os.path.exists("profile")
    write("Command('a', [], 'true')")
    assert "sfprof" not in scons("-h").stdout


@needs_madagascar
def test_lock_view_and_test_do_not_repeat_an_unchanged_report():
    write("""
        from rsf.proj import *
        project.sfpen = 'true'
        Flow('data', None, 'spike n1=10')
        Result('data', 'graph')
        End()
        """)

    def reports(*targets):
        figures = {"RSFFIGS": os.path.abspath("figs")}
        return (
            "Flow and stages" in scons("profile=1", *targets, madagascar=True, env=figures).stdout
        )

    assert reports("view")
    assert not any(reports(target) for target in ("view", "lock", "test"))
    assert reports() and reports("data.rsf") and reports("profile/workflow.txt")
    os.unlink("data.rsf")
    assert reports("view")
