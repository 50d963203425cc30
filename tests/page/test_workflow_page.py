"""The page of a workflow, and of its ranks and threads."""

import base64
import json
import re
import time
import zlib
from pathlib import Path
from typing import Any

import pytest
from browser import Page, column

from support.scons import edit, scons, workflow, write
from support.tools import report, sfprof


def flow(target: str, command: str, **options: Any) -> None:
    sfprof("record", f"--flow={target}", "--", "sh", "-c", command, **options)


def area(page: Page, lane: int, tone: str) -> int:
    """How many points of a coarse grid show a tone, in a lane of the timeline."""
    width = "e.viewBox.baseVal.width"
    points = (
        f"[...Array(4000).keys()].map((i) => new DOMPoint({width} * (i % 200 + 0.5) / 200, i / 40))"
    )
    uppermost = "[...e.children].findLast((path) => path.isPointInFill(point))"
    count = f"{points}.filter((point) => {uppermost}?.matches('.{tone}')).length"
    return int(page.each(".activity svg", count)[lane])


def test_failures_and_pauses(page: Page) -> None:
    flow("vel.rsf", "sleep 0.05; exit 3", status=3)
    time.sleep(5.5)  # as between two builds
    flow("shot.rsf", "sleep 0.3")
    flow("image.rsf", "sleep 0.1")
    page.open().view("Flows")
    _, shot, image = report()["flows"]

    assert page.text("h1") == "3 Flows"
    assert "vel.rsffailed with status 3" in page.texts("#flows td.text")
    assert len(page.all("#timeline .cut")) == 1
    bars = dict(page.each(".flow", "[e.title.split(':')[0], e.getBoundingClientRect()]"))
    assert abs(bars["shot.rsf"]["left"] - bars["vel.rsf"]["right"]) < 1
    ratio = shot["wall_seconds"] / image["wall_seconds"]
    assert bars["shot.rsf"]["width"] / bars["image.rsf"]["width"] == pytest.approx(ratio, rel=0.02)
    assert float(page.texts(".tick")[-1][:-2]) > 5.5


def test_families_and_stages(page: Page, survey: Path) -> None:
    page.open(survey).view("Flows").click("#flows td", "shot*.rsf2 Flows")
    page.click("#flows td", "shot1.rsf")
    assert page.text("#flow pre") == "sleep 0.1 | cat"
    page.go("flow=image.rsf&view=flows")
    assert column(page.rows("#stages"), "Stage") == ["stagesholds the pipe up", "| cat"]


def test_spinning_in_mpi_is_drawn_as_waiting(page: Page, survey: Path) -> None:
    page.open(survey, "flow=stack.rsf")
    assert page.texts(".activity .label") == ["rank 0", "rank 1"]
    assert area(page, 0, "spin") > 3 * area(page, 1, "spin")
    assert area(page, 0, "cpu") < area(page, 1, "cpu")
    assert "<waiting for MPI>" in page.texts(".box.spin")
    page.view("Functions")
    assert page.each("#flat .share.spin", "e.closest('tr').querySelector('.name').textContent")

    page.view("MPI")
    early, late = page.each("#ranks .part.spin", "e.offsetWidth")
    shorter, longer = page.each("#ranks .part.cpu", "e.offsetWidth")
    assert early > late and longer > 2 * shorter > 0
    spinning = report("--rank=0", survey).function("<waiting for MPI>")["self_seconds"]
    for view, table in ("Processes", "#processes"), ("Programs", "#programs"):
        title = page.go("rank=0").view(view).each(f"{table} .part.spin", "e.title")[0]
        assert float(re.findall(r"[\d.]+", title)[0]) >= spinning - 0.001


def test_regions_and_threads(page: Page, survey: Path) -> None:
    (region,) = page.open(survey).view("OpenMP").rows("#regions")
    assert (region["Opened by"], region["Line"], region["Threads"]) == ("main", "uneven.c:12", "2")
    page.click("#regions td")
    assert page.marked_line() == "#pragma omp parallel num_threads(2)"

    page.go("rank=1&view=processes")
    busiest = page.rows("#threads")[0]
    assert (float(busiest["CPU s"]), busiest["Mostly in"]) == (
        pytest.approx(0.45, abs=0.05),
        "main",
    )
    page.click(".activity .label", f"rank 1 · {busiest['Thread']}")
    assert column(page.rows("#threads"), "Thread") == [busiest["Thread"]]


def test_the_answer_has_the_critical_path_the_plan_and_the_tuning(page: Page) -> None:
    write("""
        from sfprof.proj import *
        Flow('a.txt', None, '/bin/sleep 0.1')
        Flow(['<b>.txt'], 'a.txt', '/bin/cat')
        Flow('c.txt', None, '/bin/true')
    """)
    scons("profile=1")
    page.open("profile")
    assert page.texts("#outlook code") == [workflow()["best_plan"]["command"], "scons tune=1"]
    assert page.texts("#critical .label") == ["a.txt", "<b>.txt"]
    assert page.text("#critical b") == f"{workflow()['critical_seconds']:.3f} s"
    page.click("#critical .hint button")
    assert sorted(column(page.view("Flows").rows("#flows"), "Target")) == ["<b>.txt", "a.txt"]

    scons("tune=1", "budget=1")
    tuned = json.loads(Path("profile/tune.json").read_text())
    assert page.load("profile/workflow.html").text("#tuned code") == tuned["command"]

    trial = {"program": "sleep", "setting": "-O3", "speedup": None, "largest_change": 0}
    chosen = {**trial, "flows": ["a.txt"], "speedup": 2, "speedup_min": 1.9, "speedup_max": 2.1}
    refused = {**trial, "setting": "-Ofast", "reason": "output", "largest_change": 0.002}
    tuned.update(before_seconds=3, after_seconds=2, choices=[chosen], rejected=[refused])
    Path("profile/tune.json").write_text(json.dumps(tuned))
    assert page.open("profile").text("#tuned b") == "1.50× as fast"
    page.click("#tuned button", "2 trials")
    assert column(page.rows("#choices"), "Speed-up") == ["2.00×"]
    assert column(page.rows("#rejected"), "Why not") == ["changed the output"]

    assert "too short" not in page.text("#outlook")
    edit("/bin/true", "/bin/false")
    scons("profile=1", status=2)
    assert "too short, as 1 Flow failed" in page.open("profile").text("#outlook")


def test_mpi_calls_lead_to_their_lines(page: Page, survey: Path) -> None:
    calls = {row["Call"]: row for row in page.open(survey).view("MPI").rows("#mpi-calls")}
    assert (calls["MPI_Barrier"]["Line"], calls["MPI_Barrier"]["Calls"]) == ("uneven.c:14", "2")
    page.click("#mpi-calls td", "MPI_Barrier")
    assert page.marked_line() == "MPI_Barrier(MPI_COMM_WORLD);"
    assert "whole recording" in page.go("view=mpi&rank=0").text("#view .whole")


def test_devices(page: Page, stages: Path) -> None:
    """With no GPU to record, the device is put into the page's data."""
    text = sfprof("report", "--format=html", stages).stdout
    (packed,) = re.findall(r'id="data">(.*?)<', text)
    data = json.loads(zlib.decompress(base64.b64decode(packed)))
    (line,) = [line for line in data["profile"]["lines"] if line["line"] == 13]
    caller = {key: line[key] for key in ("function", "file", "line")}
    unknown = dict.fromkeys([*caller, "count", "bytes", "seconds"])
    data["profile"]["devices"] = [
        {
            **{"name": "<b>GPU", "process": 0, "busy_seconds": 2, "idle_seconds": 0.5},
            "kernels": [{"name": "step<4>(float*)", "launches": 1000, "seconds": 1.5, **caller}],
            "copies": [{"kind": "host to device", **unknown}],
        }
    ]
    changed = base64.b64encode(zlib.compress(json.dumps(data).encode())).decode()
    Path("gpu.html").write_text(text.replace(packed, changed))

    assert page.load("gpu.html").view("GPU").text(".device h3").endswith("idle for 0.500 s")
    (kernel,), (copy,) = page.rows("#device-kernels-0"), page.rows("#device-copies-0")
    assert (kernel["Launches"], kernel["Device s"], copy["Bytes"]) == ("1,000", "1.500", "")
    page.click("#device-copies-0 td")
    page.click("#device-kernels-0 td")
    assert page.marked_line() == "BURN(0.1);"
