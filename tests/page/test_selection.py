"""The selection: its figures are those of `sfprof report`, and it lives in the URL."""

import shutil
import struct
from pathlib import Path
from typing import Any, Dict, Iterable, List, Tuple
from urllib.parse import urlencode

import pytest
from browser import ENTER, SHIFT, Page, Row, column

from support.tools import PASSIVE, Report, build, record, report

# Where a process file holds these; see docs/formats.md.
PID, RANK, START = 24, 40, 56


def totals(pairs: Iterable[Tuple[Any, float]]) -> Dict[Any, float]:
    sums: Dict[Any, float] = {}
    for key, value in pairs:
        sums[key] = sums.get(key, 0) + value
    return sums


def assert_same(rows: List[Row], name: str, title: str, pairs: Iterable[Tuple[Any, float]]) -> None:
    """To the last digit shown. Rows that share a name are summed, and a missing one is 0."""
    shown = [(row[name], float(row.get(title, "").replace(",", "") or 0)) for row in rows]
    found, wanted = totals(shown), totals(pairs)
    repeats = totals((key, 1) for key, _ in shown)
    digit = 0.00052 if title.endswith(" s") else 1
    for key in {*found, *wanted}:
        margin = digit * repeats.get(key, 1)
        assert found.get(key, 0) == pytest.approx(wanted.get(key, 0), abs=margin), (title, key)


def place(row: Dict[str, Any]) -> str:
    return f"{Path(row['file']).name}:{row['line']}" if row["file"] else ""


def size(count: int) -> str:
    return f"{count / 1e3:.1f} kB" if count < 1e6 else f"{count / 1e6:.1f} MB"


def assert_page_agrees(page: Page, filters: Dict[str, Any], wanted: Report) -> None:
    def rows(view: str, table: str, metric: str = "cpu") -> List[Row]:
        return page.go(urlencode({**filters, "view": view, "metric": metric})).rows(table)

    functions = wanted["functions"]
    flat = rows("functions", "#flat")
    assert float(page.text("#selected b")[:-2]) == pytest.approx(wanted["cpu_seconds"], abs=0.00052)
    for table, title, field in [
        (flat, "Self s", "self_seconds"),
        (flat, "Total s", "total_seconds"),
        (flat, "Waiting s", "total_wait_seconds"),
        (rows("functions", "#flat", "page_faults"), "Total", "total_page_faults"),
    ]:
        assert_same(table, "Function", title, ((each["name"], each[field]) for each in functions))
    lines = ((place(line), line["seconds"]) for line in wanted["lines"])
    assert_same(rows("lines", "#hot-lines"), "Line", "Own s", lines)
    waits = ((functions[wait["function"]]["name"], wait["seconds"]) for wait in wanted["waits"])
    assert_same(rows("waiting", "#waits"), "Function", "Waiting s", waits)
    blocks = ((place(each), each["count"]) for each in wanted["allocations"])
    allocations = rows("memory", "#allocations")
    assert_same(allocations, "Line", "Blocks", blocks)
    held = [(place(each), each["peak_bytes"]) for each in wanted["allocations"]]
    shown = [(row["Line"], row["At the peak"]) for row in allocations if row["At the peak"]]
    assert sorted(shown) == sorted((line, size(bytes_)) for line, bytes_ in held if bytes_)

    programs = ((each["name"], each["cpu_seconds"]) for each in wanted["programs"])
    assert_same(rows("programs", "#programs"), "Program", "CPU s", programs)
    files = [row for row in page.rows("#modules") if row["Program or library"][0] != "<"]
    modules = ((each["name"], each["self_seconds"]) for each in wanted["modules"])
    assert_same(files, "Program or library", "Self s", modules)
    ranks = rows("mpi", "#ranks")
    for title, field in [
        ("Work s", "work_seconds"),
        ("In MPI s", "mpi_seconds"),
        ("For others s", "mpi_wait_seconds"),
    ]:
        assert_same(ranks, "Rank", title, ((str(r["rank"]), r[field]) for r in wanted["ranks"]))


def options(filters: Dict[str, Any]) -> List[str]:
    return [f"--{key}={value}" for key, value in filters.items()]


@pytest.mark.parametrize("keys", ["", "flow", "program", "rank", "thread", "from to", "rank to"])
def test_figures_are_those_of_the_report(page: Page, survey: Path, keys: str) -> None:
    whole = report(survey)
    image = whole["flows"][2]
    (slower,) = [each for each in whole["processes"] if each["rank"] == 1]
    worker = max(slower["thread_list"], key=lambda thread: thread["cpu_seconds"])
    offered = {
        "flow": "shot2.rsf",
        "program": "uneven",
        "rank": 0,
        "thread": worker["tid"],
        "from": round(image["start_seconds"] + image["wall_seconds"] / 3, 3),
        "to": round(slower["start_seconds"] + slower["wall_seconds"] / 2, 3),
    }
    filters = {key: offered[key] for key in keys.split()}
    wanted = report(*options(filters), survey)
    assert 0 < wanted["cpu_seconds"] < whole["cpu_seconds"] or not filters
    assert_page_agrees(page.open(survey), filters, wanted)


def test_flows_have_the_figures_of_the_report(page: Page, survey: Path) -> None:
    page.open(survey)
    shots = report(survey)["flows"][:2]
    middle = round(shots[1]["start_seconds"] + shots[1]["wall_seconds"] / 2, 3)
    for filters in ({}, {"to": middle}):
        flows = report(*options(filters), survey)["flows"][:2]
        rows = page.go(urlencode({**filters, "family": "shot*.rsf", "view": "flows"})).rows(
            "#flows"
        )
        for title, field in ("Wall", "wall"), ("CPU", "cpu"), ("Waiting", "wait"):
            wanted = ((flow["target"], flow[f"{field}_seconds"]) for flow in flows)
            assert_same(rows, "Target", f"{title} s", wanted)


def test_what_cannot_be_divided_is_blank_or_labelled(page: Page, survey: Path) -> None:
    page.open(survey, "view=functions")
    assert "Calls" in page.texts("#flat th")
    assert "Calls" not in page.go("view=functions&from=0.1").texts("main th")
    assert page.text("#circumstances").startswith("The whole recording")
    assert "whole recording" in page.view("OpenMP").text("#view .whole")
    assert "whole Flow" in page.view("Flows").text("#view .whole")


def test_clicks_change_the_url_and_back_undoes_them(page: Page, survey: Path) -> None:
    whole = page.open(survey).text("#selected")
    page.click(".flow", "stack.rsf")
    of_flow = page.text("#selected")
    page.click("#lanes .label", "rank 1")
    page.view("Functions").click("#flat td", "mainuneven")
    page.one("#select-metric").send_keys("Page faults")
    chosen = page.selection()
    assert chosen.pop("function")
    assert chosen == {
        "flow": ["stack.rsf"],
        "rank": ["1"],
        "view": ["functions"],
        "metric": ["page_faults"],
    }
    shown, link = page.text("main"), page.driver.current_url
    while "rank" in page.selection():
        page.back()
    assert page.text("#selected") == of_flow != whole
    assert page.load("report.html", link.split("#")[1]).text("main") == shown
    page.click("#select-all")
    assert set(page.selection()) == {"view", "metric", "function"}


def test_several_flows_and_programs(page: Page, survey: Path) -> None:
    page.open(survey).click("#field-flows .pick")
    page.click("#pick-flows td", "image.rsf")
    page.one("#pick-flows-filter").send_keys("shot")
    page.click("#pick-flows td", "shot*.rsf")
    page.click("#picker .plain")
    assert page.selection() == {"flow": ["image.rsf"], "family": ["shot*.rsf"]}
    assert column(page.view("Flows").rows("#flows"), "Target") == ["image.rsf", "shot*.rsf"]

    page.one("#flows tbody tr").send_keys(SHIFT + ENTER)
    assert sorted(column(page.rows("#flows"), "Target")) == ["shot1.rsf", "shot2.rsf"]
    page.click("#field-programs .pick")
    page.click("#pick-programs td", "cat")
    page.click("#pick-programs td", "sleep")
    page.click("#picker .plain")
    assert sorted(column(page.view("Programs").rows("#programs"), "Program")) == ["cat", "sleep"]


def test_dragging_selects_a_span(page: Page, survey: Path) -> None:
    from selenium.webdriver import ActionChains

    image = report(survey)["flows"][2]
    bar = page.open(survey).one(".flow", "image.rsf")
    page.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", bar)
    drag = ActionChains(page.driver, duration=0).click_and_hold(bar)
    drag.move_by_offset(bar.size["width"] // 4, 0).release().perform()
    shares = {
        key: (float(time) - image["start_seconds"]) / image["wall_seconds"]
        for key, (time,) in page.selection().items()
    }
    assert shares == {"from": pytest.approx(0.5, abs=0.03), "to": pytest.approx(0.75, abs=0.03)}
    assert page.texts(".flow") == ["image.rsf"]


@pytest.mark.parametrize(
    "selection",
    [
        "flow=gone.rsf",
        "from=9999",
        "from=2&to=1",
        "from=x&to=-1&rank=a-b&function=length&zoom=99999&metric=freed&view=no&lanes=constructor",
    ],
)
def test_a_link_that_no_longer_fits(page: Page, survey: Path, selection: str) -> None:
    page.open(survey, selection).driver.execute_script("dispatchEvent(new Event('beforeprint'))")
    assert "NaN" not in page.text("main")
    assert ("Nothing ran" in page.text("#timeline")) == ("rank" not in selection)


def copy_ranks(folder: Path, count: int) -> None:
    """Makes a job of so many ranks from copies of a folder's two, which start a little apart."""
    shutil.copytree(folder / "names", "sfprof.data/names")
    files = [path.read_bytes() for path in folder.glob("*.sfp")]
    ranks = {struct.unpack_from("<i", data, RANK)[0]: data for data in files}
    for rank in range(count):
        data = bytearray(ranks[rank % 2])
        (start,) = struct.unpack_from("<Q", data, START)
        struct.pack_into("<I", data, PID, 100000 + rank)
        struct.pack_into("<i", data, RANK, rank)
        struct.pack_into("<Q", data, START, start + 100003 * rank)
        Path(f"sfprof.data/{rank}.sfp").write_bytes(data)


def test_many_ranks_share_lanes_and_merged_samples_keep_their_figures(page: Page) -> None:
    program = build(Path(__file__).with_name("uneven.c"), "-fopenmp", compiler="mpicc.mpich")
    record("mpirun.mpich", "-np", "2", program, folder="two", env=PASSIVE)
    copy_ranks(Path("two"), 512)
    assert page.open().texts(".activity .label")[::31] == ["ranks 0–15", "ranks 496–511"]
    page.click(".activity .label", "ranks 16–31")
    assert page.texts(".activity .label") == [f"rank {rank}" for rank in range(16, 32)]
    page.view("MPI").click("#select-all")
    page.click("#rank-groups td", "1-511:2")
    page.click(".activity .label", "ranks 17–31")
    assert page.selection()["rank"] == ["17-31:2"]
    assert column(page.rows("#ranks"), "Rank") == [str(rank) for rank in range(17, 32, 2)]

    page.go("from=0.2001&to=0.3999")
    start, end = (float(text) for text in page.each("#field-span input", "e.value"))
    assert start < 0.2001 and end > 0.3999, (
        "the samples were merged, and the span grew to their grid"
    )
    filters = {"from": start, "to": end}
    assert_page_agrees(page, filters, report(*options(filters)))


def test_a_long_survey_is_read_coarsely_and_keeps_its_figures(page: Page) -> None:
    record(
        build(Path(__file__).with_name("uneven.c"), "-fopenmp", compiler="mpicc.mpich"),
        folder="one",
    )
    data = bytearray(max((path.read_bytes() for path in Path("one").glob("*.sfp")), key=len))
    shutil.copytree("one/names", "sfprof.data/names")
    (start,) = struct.unpack_from("<Q", data, START)
    for shot in range(3000):
        struct.pack_into("<I", data, PID, 100000 + shot)
        struct.pack_into("<Q", data, START, start + 10**9 * shot)
        Path(f"sfprof.data/{shot:04}.sfp").write_bytes(data)
    page.open().go("from=2000&to=2500")
    start, end = (float(text) for text in page.each("#field-span input", "e.value"))
    filters = {"from": start, "to": end}
    assert_page_agrees(page, filters, report(*options(filters)))
