"""The views of one program, driven as a reader would drive them."""

import re
import shutil
from pathlib import Path
from typing import Dict

import pytest
from browser import ENTER, ESCAPE, LEFT, RIGHT, Page, column

from support.awkward import build_renamed
from support.tools import build, record, report, run, sfprof

HERE = Path(__file__).parent


def widths(page: Page) -> Dict[str, float]:
    """The flame graph's boxes, as shares of its width, summed by name."""
    boxes = page.each(".box", "[e.textContent, e.offsetWidth / e.parentNode.offsetWidth]")
    return {name: sum(width for other, width in boxes if other == name) for name, _ in boxes}


def near(seconds: float) -> object:
    """To the three decimals that the page shows."""
    return pytest.approx(seconds, abs=0.0006)


def test_the_answer_comes_first(page: Page, stages: Path) -> None:
    page.open(stages)
    full = report(stages)
    assert page.driver.title == "stages n=1 – sfprof"
    assert page.texts("#totals dt")[:2] == ["Elapsed", "CPU time"]
    assert float(page.texts("#totals dd")[1][:-2]) == near(full["cpu_seconds"])
    assert full.findings("unoptimised")
    assert page.texts("article p") == [finding["message"] for finding in full["findings"]]
    assert "Flows" not in page.texts("#tabs button")


def test_flat_profile_sorts_and_filters(page: Page, stages: Path) -> None:
    page.open(stages).view("Functions")
    first = page.rows("#flat")[0]
    assert (first["Function"], first["Calls"]) == ("kernel", "3")

    page.click("#flat th button", "Total s")
    assert column(page.rows("#flat"), "Function")[0] == "main"
    page.click("#flat th button", "Calls")
    assert column(page.rows("#flat"), "Calls")[:2] == ["3", "1"]
    page.click("#flat th button", "Calls")
    page.click("#flat td", "filter")
    assert column(page.rows("#flat"), "Calls")[:5] == ["1", "1", "1", "1", "3"]
    assert page.texts("#flat th[aria-sort=ascending]") == ["Calls"]

    page.one("#flat-filter").send_keys("MIGR")
    assert column(page.rows("#flat"), "Function") == ["migrate"]
    page.one("#flat-filter").send_keys("(")
    assert page.text("#flat .more") == "Nothing matches."


def test_a_caller_leads_to_the_line_of_its_call(page: Page, stages: Path) -> None:
    page.open(stages)
    arcs = report(stages).callers("kernel")
    rows = [
        (row["Called by"], float(row["Total s"]), row["Calls"]) for row in page.rows("#callers")
    ]
    assert rows == [
        ("migrate", near(arcs["migrate"]["seconds"]), "2"),
        ("main", near(arcs["main"]["seconds"]), "1"),
    ]
    page.click("#callers td", "main")
    assert page.marked_line() == "kernel();"  # main's hottest line is migrate();
    page.click("#callees td", "migrate")
    assert column(page.rows("#callees"), "Calls to")[:2] == ["kernel", "filter"]
    page.click("#callees td", "filter")
    page.click("#callers td", "migrate")
    assert page.marked_line() == "filter();"


def test_a_wait_leads_to_its_line(page: Page, stages: Path) -> None:
    wait = page.open(stages).view("Waiting").rows("#waits")[0]
    assert (wait["Function"], wait["Line"], wait["Reason"]) == ("nap", "stages.c:19", "sleep")
    page.click("#waits td", "nap")
    assert page.marked_line() == "usleep(200000);"  # nap's CPU time is on the line before


def test_inverted_tree(page: Page, stages: Path) -> None:
    rows = page.open(stages).view("Inverted tree").rows("#inverted")
    full = report(stages)
    arcs = full.callers("kernel")
    assert [(row["Function, then its callers"], float(row["Self s"])) for row in rows[:5]] == [
        ("kernel", near(full.function("kernel")["self_seconds"])),
        ("migrate", near(arcs["migrate"]["self_seconds"])),
        ("main", near(arcs["migrate"]["self_seconds"])),
        ("main", near(arcs["main"]["self_seconds"])),
        ("filter", near(full.function("filter")["self_seconds"])),
    ]
    page.click("#inverted td", "filter")
    page.press(RIGHT, RIGHT, ENTER)
    assert page.marked_line() == "filter();"
    page.one("#inverted tbody tr").send_keys(LEFT)
    assert column(page.rows("#inverted"), "Function, then its callers")[:2] == ["kernel", "filter"]


def test_flame_graph_zooms(page: Page, stages: Path) -> None:
    page.open(stages)
    full = report(stages)
    total = {name: full.function(name)["total_seconds"] for name in ("migrate", "kernel", "filter")}
    for name, seconds in total.items():
        assert widths(page)[name] == pytest.approx(seconds / full["cpu_seconds"], abs=0.005)

    page.click(".box", "migrate")
    assert widths(page)["migrate"] == 1
    assert widths(page)["filter"] == pytest.approx(total["filter"] / total["migrate"], abs=0.005)
    assert page.texts(".box.outer") == ["stages", "main"]
    assert page.text("#function h3") == "migrate"
    page.click("#flame-reset")
    assert widths(page)["migrate"] < 0.9

    page.one(".box", "filter").send_keys(ENTER)
    assert widths(page)["filter"] == 1
    page.press(ESCAPE)
    assert widths(page)["filter"] < 0.5
    assert widths(page.go("metric=wait"))["nap"] > 0.8


def test_flame_graph_search_totals_what_is_in_view(page: Page, stages: Path) -> None:
    def matched() -> Dict[str, float]:
        seconds, share = re.findall(r"[\d.]+", page.text("#flame-matched"))
        return {"seconds": float(seconds), "share": float(share) / 100}

    page.open(stages)
    full = report(stages)
    page.one("#flame-search").send_keys("Kern")
    assert page.texts(".box:not(.unmatched)") == ["kernel", "kernel"]
    assert matched()["seconds"] == near(full.function("kernel")["total_seconds"])
    page.click(".box", "migrate")
    assert matched() == {
        "seconds": near(full.callers("kernel")["migrate"]["seconds"]),
        "share": pytest.approx(widths(page)["kernel"], abs=0.005),
    }
    page.one("#flame-search").send_keys("\b\b\b\b", "main")
    assert matched()["share"] == 0
    page.one("#flame-search").send_keys("\b\b\b\b", "r")  # migrate, and all that it calls
    assert matched()["share"] == 1


def test_source_marks_the_hot_line_and_unfolds(page: Page, stages: Path) -> None:
    assert page.open(stages).marked_line() == "BURN(0.15);"
    page.view("Lines").click("#hot-lines td", "stages.c:13")
    assert page.marked_line() == "BURN(0.1);"
    while page.all("#listing .fold"):
        page.click("#listing .fold button")
    assert page.texts("#listing td.code") == (HERE / "stages.c").read_text().splitlines()


def test_changed_source_is_not_shown(page: Page) -> None:
    shutil.copy(HERE / "stages.c", "stages.c")
    record(build("stages.c", f"-I{HERE}"))
    Path("stages.c").write_text("\n" + Path("stages.c").read_text())
    assert "has changed" in page.open().text("#listing .caution")
    assert page.text("#listing [aria-current] .line-number") == "8"
    assert set(page.texts("#listing td.code")) == {""}


@pytest.mark.parametrize(
    ("encoding", "comment"),
    [("GBK", "波场延拓"), ("ISO-8859-1", "vitesse inchangée")],
)
def test_source_in_another_encoding(page: Page, encoding: str, comment: str) -> None:
    line = f"BURN(0.15); /* {comment} */"
    source = (HERE / "stages.c").read_text().replace("BURN(0.15);", line)
    Path("stages.c").write_bytes(source.encode(encoding))
    record(build("stages.c", f"-I{HERE}"))
    plain = {"LC_ALL": "C.UTF-8"}
    assert "\\x" in page.open(env=plain).marked_line()
    assert "SFPROF_SOURCE_ENCODING" in page.text("#listing .hint")

    declared = {**plain, "SFPROF_SOURCE_ENCODING": encoding}
    assert page.open(env=declared).marked_line() == line
    assert line in sfprof("report", "--format=source", f"--encoding={encoding}", env=plain).stdout
    unknown = {"SFPROF_SOURCE_ENCODING": "runes"}
    assert "unknown encoding" in page.open(env=unknown).text("#listing .caution")

    if not Path("/usr/share/i18n/charmaps").exists():
        pytest.skip("needs the sources of locales")
    run("localedef", "-i", "POSIX", "-f", encoding, "-c", "./own", status=None)
    own = {"LOCPATH": str(Path.cwd()), "LC_ALL": "own"}
    assert page.open(env=own).marked_line() == line
    assert line in sfprof("report", "--format=source", env=own, encoding=encoding).stdout


def test_names_and_arguments_stay_text(page: Page) -> None:
    name = "</script><img src=x onerror=alert(1)>&amp;\u2028<!--<script>"
    argument = '"><img src=x> $& @DATA@ \\u003c'
    names = {"kernel": name, "migrate": "__proto__"}
    program = build_renamed(HERE / "stages.c", names, "<img src=y>")
    for target in ("<img src=z>&#1", "<img src=z>&#2"):
        sfprof("record", f"--flow={target}", f"--flow-command={argument}", "--", program, argument)
    assert {name, "__proto__", "<img src=y>"} <= set(page.open().texts(".box"))
    page.click(".flow", "<img src=z>&#2")
    assert page.selection() == {"flow": ["<img src=z>&#2"]}
    assert page.view("Functions").rows("#flat")[0]["Function"] == name
    assert argument in page.view("Processes").text("#processes td.text")
    assert page.view("Flows").text("#flow pre") == argument
    page.driver.execute_script("dispatchEvent(new Event('beforeprint'))")
    assert page.all("img") == []
    assert len(page.all("script")) == 2


def test_secrets_are_masked(page: Page) -> None:
    sfprof("record", "--flow=shot", "--", "sh", "-c", "/bin/true password=Plum7 | cat")
    page.open()
    data = page.driver.execute_script(
        """const bytes = Uint8Array.from(atob(data.textContent), (c) => c.charCodeAt(0));
        const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
        return new Response(stream).text();"""
    )
    assert "password=MASKED" in data and "Plum7" not in data


def test_long_template_arguments_are_folded_but_searchable(page: Page) -> None:
    name = "grid<std::vector<float, std::allocator<float> >, 2>::operator<<(wave<int> const&)"
    record(build_renamed(HERE / "stages.c", {"kernel": name}, "stages"))
    short = "grid<…>::operator<<(wave<…> const&)"
    assert page.open().text("#function h3") == name
    page.one("#flame-search").send_keys("allocator")
    assert page.texts(".box:not(.unmatched)") == [short, short]
    page.view("Functions").one("#flat-filter").send_keys("allocator")
    assert column(page.rows("#flat"), "Function") == [short]
    assert page.texts("#flat .own") == ["operator<<"]


def test_cxx_names_keep_their_last_part_and_the_standard_library_is_a_library(page: Page) -> None:
    record(build(HERE / "sorts.cc"))
    page.open()
    assert "std::sort" in page.marked_line()
    assert {"std::" in name.split("(")[0] for name in page.texts(".box.user")} == {False}
    assert any("std::sort" in name for name in page.texts(".box.library"))

    page.click("#callees tbody td")
    whole = "e.scrollWidth <= e.clientWidth"
    inside = "e.getBoundingClientRect().right <= e.closest('td').getBoundingClientRect().right"
    assert page.each("#callers .scope", whole) == [False]
    assert page.each("#callers .own", f"[e.textContent, {whole}, {inside}]") == [
        ["advance", True, True]
    ]


def test_memory_over_time_and_by_line(page: Page) -> None:
    def height(tone: str, position: float) -> float:
        """Of the top of a layer, as a share of the chart's."""
        inside = (
            f"e.isPointInFill(new DOMPoint({position} * e.parentNode.viewBox.baseVal.width, y))"
        )
        count = f"[...Array(100).keys()].map((y) => y + 0.5).filter((y) => {inside}).length"
        return float(page.each(f"#live path.{tone}", count)[0]) / 100

    record(build(HERE / "holds.c"))
    rows = page.open().view("Memory").rows("#allocations")
    assert [(row["Line"], row["At the peak"], row["Blocks"]) for row in rows] == [
        ("holds.c:17", "40.0 MB", "1"),
        ("holds.c:15", "10.0 MB", "1"),
    ]
    assert page.texts("#view .key") == ["holds.c:17", "holds.c:15"]
    assert page.texts("#live .levels span")[0] == "50.0 MB"
    profile = [height("second", (i + 0.5) / 30) for i in range(30)]
    assert re.fullmatch(
        "0*a+.?b+.?a+.?0*", "".join({0: "0", 0.2: "a", 1: "b"}.get(h, "x") for h in profile)
    )
    page.click("#allocations td", "holds.c:15")
    assert page.marked_line() == "void *model = floatalloc(2500000);"

    # A block from before the span is live in it, though it was not allocated there.
    (process,) = report()["processes"]
    end = process["start_seconds"] + process["wall_seconds"]
    page.go(f"view=memory&from={process['start_seconds'] + 0.9 * process['wall_seconds']}&to={end}")
    assert page.texts("#live .levels span")[0] == "10.0 MB"
    assert page.rows("#allocations") == []

    # A page made of a span alone lacks the blocks from before it, and cannot say what is live.
    start = process["start_seconds"] + 0.2 * process["wall_seconds"]
    sfprof("report", "--format=html", f"--from={start}", "-o", "late.html")
    assert page.load("late.html", "view=memory").all("#live, .heap") == []


def test_run_too_short_to_sample(page: Page) -> None:
    record("true")
    assert page.open().text("article h3") == "few-samples"
    for metric in ("cpu", "wait", "peak"):
        page.go(f"metric={metric}").driver.execute_script("dispatchEvent(new Event('beforeprint'))")
        assert not re.search("NaN|undefined|null|Infinity", page.text("main"))
    assert column(page.rows("#processes"), "Command") == ["true"]


def test_a_recording_of_the_first_release(page: Page) -> None:
    shutil.copytree(HERE.parent / "analyzer" / "format-1" / "recording", "sfprof.data")
    assert float(page.open().text("#selected b")[:-2]) == near(report()["cpu_seconds"])
    assert page.all("#timeline path.cpu")
