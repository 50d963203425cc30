"""The page of a workflow."""

import time
from pathlib import Path

import pytest

from support.scons import scons, workflow, write
from support.tools import SFPROF, build, report, run, sfprof


def flow(target, command, **options):
    words = [f"--flow={target}", f"--flow-command={command}", "--", "sh", "-c", command]
    sfprof("record", *words, **options)


def test_timeline_families_and_stages(page):
    build(Path(__file__).with_name("stages.c"))
    flow("vel.rsf", "exit 3", status=3)
    time.sleep(5.5)  # as between two builds
    flow("shot1.rsf", "sleep 0.1 | cat")
    flow("shot2.rsf", "sleep 0.6 | cat")
    flow("image.rsf", "./stages | cat")
    page.open("sfprof.data")
    flows = {one["target"]: one for one in report()["flows"]}

    assert page.text("h1") == "4 Flows"
    assert "vel.rsffailed with status 3" in page.texts("#timeline td.text")
    assert "shot*.rsf2 Flows" in page.texts("#timeline td.text")
    assert "pauses that were cut out" in page.text("#timeline-hint")
    boxes = page.each(".flow", "[e.title.split(':')[0], e.getBoundingClientRect()]")
    bars = dict(boxes)
    assert sorted(bars, key=lambda target: bars[target]["left"])[1:] == list(flows)[1:]
    assert bars["shot1.rsf"]["left"] - bars["vel.rsf"]["right"] < 1
    ratio = flows["shot2.rsf"]["wall_seconds"] / flows["image.rsf"]["wall_seconds"]
    assert bars["shot2.rsf"]["width"] / bars["image.rsf"]["width"] == pytest.approx(ratio, rel=0.02)

    page.click(".flow[title^='image.rsf']")
    assert [row["Stage"] for row in page.rows("#flow")] == ["stagesholds the pipe up", "| cat"]
    assert not page.one("#family").is_displayed()
    page.click("#timeline td.text", "shot*.rsf2 Flows")
    page.click("#family td", "shot1.rsf")
    assert page.text("#flow pre") == "sleep 0.1 | cat"
    assert page.each(".flow.chosen", "e.title")[0].startswith("shot1.rsf")


def test_thousand_shots_open_quickly_and_can_all_be_reached(page, chromium):
    shots = 'for i in $(seq 1000); do "$0" record --no-names --flow=shot$i.rsf -- true $i; done'
    run("sh", "-c", shots, SFPROF)
    chromium.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
    page.open("sfprof.data")
    metrics = chromium.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    chromium.execute_cdp_cmd("Performance.disable", {})
    # The page's own CPU time, which other load on the machine does not stretch.
    assert 0 < {metric["name"]: metric["value"] for metric in metrics}["TaskDuration"] < 2

    assert len(page.all(".flow")) == 1000
    assert len(page.rows("#process-table")) == 100
    while page.all("#process-table .more button"):
        page.click("#process-table .more button")
    assert len(page.rows("#process-table")) == 1000
    page.one("#process-filter").send_keys("true 777")
    assert [row["Command"] for row in page.rows("#process-table")] == ["true 777"]


def test_the_summary_leads_with_elapsed_time_and_the_plan(page):
    write("""
        from sfprof.proj import *
        Flow('a.txt', None, '/bin/sleep 0.1')
        Flow(['<b>.txt'], 'a.txt', '/bin/cat')
    """)
    scons("profile=1")
    page.open("profile")
    assert page.texts("#totals dt")[:4] == [
        "Elapsed",
        "Critical path",
        "Cores busy",
        "SCons itself",
    ]
    assert page.texts("#outlook code") == [workflow()["best_plan"]["command"], "scons tune=1"]
    assert page.texts("#outlook p")[0] == "Critical path: a.txt > <b>.txt"
