"""The page of one program, driven as a reader would drive it."""

import shutil
from pathlib import Path

import pytest

from support.awkward import build_renamed
from support.tools import build, record, report, sfprof

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Unoptimised, so that it has a finding."""
    folder = tmp_path_factory.mktemp("page")
    record(build(HERE / "stages.c", "-O0", output=folder / "stages"), "n=1", folder=folder / "data")
    return folder / "data"


def column(rows, title):
    return [row[title] for row in rows]


def widths(page):
    """The flame graph's boxes, as shares of its width, summed by name."""
    boxes = page.each(".box", "[e.textContent, e.offsetWidth / e.parentNode.offsetWidth]")
    return {name: sum(width for other, width in boxes if other == name) for name, _ in boxes}


def test_summary_and_findings(page, data):
    page.open(data)
    full = report(data)
    assert page.driver.title == "stages n=1 – sfprof"
    assert f"CPU time{full['cpu_seconds']:.3f} s" in page.text("#totals")
    assert full.findings("unoptimised")
    assert page.texts("article p") == [finding["message"] for finding in full["findings"]]
    assert page.texts("nav a")[:4] == ["Findings", "Flame graph", "Functions", "Source"]
    assert not page.one("#flows").is_displayed()


def test_memory(page):
    record(build(HERE.parent / "runtime/programs/memory.c"), "peak")
    first = page.open("sfprof.data").rows("#allocations")[0]
    assert (first["Function"], first["At the peak"], first["Blocks"]) == ("peak", "67.1 MB", "1")


def test_flat_profile_sorts_and_filters(page, data):
    page.open(data)
    kernel = report(data).function("kernel")
    first = page.rows("#flat")[0]
    assert (first["Function"], first["Calls"]) == ("kernel", "3")
    assert first["Self s"] == f"{kernel['self_seconds']:.3f}"

    page.click("#flat th button", "Total s")
    assert column(page.rows("#flat"), "Function")[0] == "main"
    page.click("#flat th button", "Calls")
    assert column(page.rows("#flat"), "Calls")[:2] == ["3", "1"]
    page.click("#flat th button", "Calls")
    assert column(page.rows("#flat"), "Calls")[:5] == ["1", "1", "1", "1", "3"]
    assert page.texts("#flat th[aria-sort=ascending]") == ["Calls"]

    page.one("#function-filter").send_keys("MIGR")
    assert column(page.rows("#flat"), "Function") == ["migrate"]
    page.one("#function-filter").send_keys("(")
    assert page.text("#flat .more") == "Nothing matches."


def test_callers_and_callees_lead_to_each_other(page, data):
    page.open(data)
    arcs = report(data).callers("kernel")
    assert [(row["Called by"], row["CPU s"], row["Calls"]) for row in page.rows("#callers")] == [
        ("migrate", f"{arcs['migrate']['seconds']:.3f}", "2"),
        ("main", f"{arcs['main']['seconds']:.3f}", "1"),
    ]
    page.click("#callers .link", "migrate")
    assert column(page.rows("#callees"), "Calls to")[:2] == ["kernel", "filter"]
    assert page.text("#flat [aria-current] .text") == "migrate"
    assert page.text("#listing h3") == "migrate"


def test_flame_graph_zooms(page, data):
    page.open(data)
    full = report(data)
    total = {name: full.function(name)["total_seconds"] for name in ("migrate", "kernel", "filter")}
    for name, seconds in total.items():
        assert widths(page)[name] == pytest.approx(seconds / full["cpu_seconds"], abs=0.005)

    page.click(".box", "migrate")
    assert widths(page)["migrate"] == 1
    assert widths(page)["filter"] == pytest.approx(total["filter"] / total["migrate"], abs=0.005)
    assert page.texts(".box.outer") == ["stages", "main"]
    assert page.text("#function h3").startswith("migrate")
    page.click("#flame-reset")
    assert widths(page)["migrate"] < 0.9

    page.one(".box", "filter").send_keys("\n")
    assert widths(page)["filter"] == 1
    page.driver.switch_to.active_element.send_keys("\ue00c")  # Escape
    assert widths(page)["filter"] < 0.5


def test_flame_graph_search_counts_nested_matches_once(page, data):
    page.open(data)
    full = report(data)
    page.one("#flame-search").send_keys("Kern")
    assert page.texts(".box:not(.unmatched)") == ["kernel", "kernel"]
    assert f"{full.function('kernel')['total_seconds']:.3f} s" in page.text("#flame-matched")
    page.one("#flame-search").send_keys("\b\b\b\b", "a")
    assert page.text("#flame-matched").endswith(" 100.0%")


def test_waiting(page, data):
    page.open(data)
    assert widths(page).get("nap", 0) < 0.1
    page.click("#flame-wait")
    assert widths(page)["nap"] > 0.8
    wait = page.rows("#waits")[0]
    assert (wait["Function"], wait["Line"], wait["Reason"]) == ("nap", "stages.c:18", "sleep")


def test_source_marks_the_hot_line_and_unfolds(page, data):
    page.open(data)
    assert page.text("#listing [aria-current] .code") == "    BURN(0.15);"
    page.click("#hot-lines td", "stages.c:13filter")
    assert page.text("#listing [aria-current] .code") == "    BURN(0.1);"
    while page.all("#listing .fold"):
        page.click("#listing .fold button")
    assert page.texts("#listing td.code") == (HERE / "stages.c").read_text().splitlines()


def test_changed_source_is_not_shown(page):
    shutil.copy(HERE / "stages.c", "stages.c")
    record(build("stages.c", f"-I{HERE}"))
    Path("stages.c").write_text("\n" + Path("stages.c").read_text())
    page.open("sfprof.data")
    assert "has changed" in page.text("#listing .caution")
    assert page.text("#listing [aria-current] .line-number") == "8"
    assert "BURN(0.15)" not in Path("report.html").read_text()


def test_names_and_arguments_stay_text(page):
    name = "</script><img src=x onerror=alert(1)>&amp;\u2028<!--<script>"
    argument = '"><img src=x> $& @DATA@ \\u003c'
    names = {"kernel": name, "migrate": "__proto__"}
    program = build_renamed(HERE / "stages.c", names, "<img src=y>")
    for target in ("<img src=z>1", "<img src=z>2"):
        sfprof("record", f"--flow={target}", f"--flow-command={argument}", "--", program, argument)
    page.open("sfprof.data")
    assert page.rows("#flat")[0]["Function"] == name
    assert {name, "__proto__", "<img src=y>"} <= set(page.texts(".box"))
    assert argument in page.text("#process pre")
    assert page.text("#flow pre") == argument
    assert page.rows("#timeline")[0]["Target"] == "<img src=z>*"
    assert page.all("img") == []
    assert len(page.all("script")) == 2


def test_long_template_arguments_are_folded_but_searchable(page):
    name = "grid<std::vector<float, std::allocator<float> >, 2>::operator<<(wave<int> const&)"
    record(build_renamed(HERE / "stages.c", {"kernel": name}, "stages"))
    page.open("sfprof.data")
    short = "grid<…>::operator<<(wave<…> const&)"
    assert page.text("#function h3").startswith(name)
    page.one("#function-filter").send_keys("allocator")
    assert column(page.rows("#flat"), "Function") == [short]
    page.one("#flame-search").send_keys("allocator")
    assert page.texts(".box:not(.unmatched)") == [short, short]


def test_run_too_short_to_sample(page):
    record("true")
    page.open("sfprof.data")
    assert page.text("article h3") == "few-samples"
    page.click("#flame-wait")
    assert "NaN" not in page.text("main")
    assert column(page.rows("#process-table"), "Command") == ["true"]


def test_ranks_regions_and_threads(page):
    program = build(HERE / "uneven.c", "-fopenmp", compiler="mpicc.mpich")
    record("mpirun.mpich", "-np", "2", program, env={"OMP_WAIT_POLICY": "passive"})
    page.open("sfprof.data")
    ranks = page.rows("#rank-table")
    assert column(ranks, "Rank") == ["0", "1"]
    assert column(ranks, "Work s") == [f"{rank['work_seconds']:.3f}" for rank in report()["ranks"]]
    shorter, longer = page.each("#rank-table .part.cpu", "e.offsetWidth")
    assert longer > 2 * shorter > 0
    (region,) = page.rows("#region-table")
    assert (region["Opened by"], region["Line"], region["Threads"]) == ("main", "uneven.c:12", "2")

    def busiest_threads():
        return sorted(float(time or 0) for time in column(page.rows("#process"), "CPU s"))[-1]

    assert page.rows("#process-table")[0]["Rank"] == "1"
    assert busiest_threads() == pytest.approx(0.45, abs=0.05)
    page.click("#process-table td.number:nth-child(2)", "0")
    assert busiest_threads() == pytest.approx(0.15, abs=0.05)
