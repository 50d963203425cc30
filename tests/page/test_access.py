"""The page by keyboard, in a narrow window and on paper."""

from pathlib import Path
from typing import List

import pytest
from browser import DOWN, ENTER, RIGHT, TAB, UP, Page

FOCUS = "const e = document.activeElement; return e.closest('[id]')?.id ?? ''"
# Whether an element is cut, or reaches out of the window or of anything around it.
CLIPPED = """(() => {
    const { left, right } = e.getBoundingClientRect();
    for (let outer = e.parentElement; outer; outer = outer.parentElement) {
      const box = outer.getBoundingClientRect();
      if (box.width > 0 && (left < box.left - 1 || right > box.right + 1)) return true;
    }
    return e.scrollWidth > e.clientWidth + 1;
})()"""
FIGURES = ".number, .word, .figure, dd, .card b, #selected, .key, .tick"


def clipped(page: Page) -> List[str]:
    shown = page.each(FIGURES, f"e.offsetParent && [e.textContent, {CLIPPED}]")
    assert sum(map(bool, shown)) > 10
    return [text for text, is_clipped in filter(None, shown) if is_clipped]


def resize(page: Page, width: int) -> None:
    size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    page.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)


@pytest.mark.parametrize("view", ["flame", "processes"])
def test_tab_has_a_few_stops(page: Page, survey: Path, view: str) -> None:
    page.open(survey, f"view={view}")
    stops: List[str] = []
    while len(stops) < 40 and (not stops or stops[-1]):
        page.press(TAB)
        stops.append(page.driver.execute_script(FOCUS))
    assert len(stops) <= 20 and len(set(stops)) == len(stops), stops
    assert {"field-flows", "lanes", "tabs", "callees"} <= set(stops)


def test_arrows_move_within_tables_and_the_focus_outlasts_a_choice(
    page: Page, stages: Path
) -> None:
    def focused() -> str:
        return str(page.driver.switch_to.active_element.get_attribute("textContent"))

    page.open(stages).one("#tabs [aria-current]").send_keys(RIGHT)
    page.press(ENTER, TAB, TAB, DOWN, ENTER)
    assert page.text("#function h3") == "filter"
    assert focused().startswith("filter")
    page.press(UP, UP, RIGHT, RIGHT, RIGHT, ENTER)
    assert focused() == "Total s"
    page.press(DOWN, ENTER)
    assert page.text("#function h3") == "main"

    page.view("Flame graph").press(TAB, TAB, DOWN, DOWN, ENTER)
    assert focused() == "migrate" == page.text("#function h3")


def test_no_figure_is_clipped_in_a_narrow_window(page: Page, survey: Path) -> None:
    resize(page, 900)
    page.open(survey, "metric=page_faults&from=0.01")
    for title in page.texts("#tabs button"):
        assert clipped(page.view(title)) == [], title


def test_paper_has_every_view_whole(page: Page, survey: Path) -> None:
    titles = page.open(survey).texts("#tabs button")
    page.driver.execute_script(
        "addEventListener('beforeprint', () => { window.printed = view.children.length })"
    )
    page.driver.print_page()
    assert page.driver.execute_script("return [printed, view.children.length]") == [len(titles), 1]

    resize(page, 700)  # A4, less its margins
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    page.driver.execute_script("dispatchEvent(new Event('beforeprint'))")
    assert page.each("h2.printed", "e.offsetParent && e.textContent") == titles
    assert clipped(page) == []
    assert not any(page.each(".scroll, #flame-graph", "e.scrollHeight > e.clientHeight + 1"))
    assert not page.one("#tabs").is_displayed()
