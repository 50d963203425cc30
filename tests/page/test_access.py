"""The page by keyboard, in a narrow window and on paper."""

from pathlib import Path
from typing import List

import pytest
from browser import DOWN, ENTER, RIGHT, TAB, UP, Page

FOCUS = "const e = document.activeElement; return e.closest('[id]')?.id ?? ''"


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
    page.resize(900)
    page.open(survey, "metric=page_faults&from=0.01")
    for title in page.texts("#tabs button"):
        assert page.view(title).clipped() == [], title


def test_paper_has_every_view_whole(page: Page, survey: Path) -> None:
    titles = page.open(survey).texts("#tabs button")
    page.driver.execute_script(
        "addEventListener('beforeprint', () => { window.printed = view.children.length })"
    )
    page.driver.print_page()
    assert page.driver.execute_script("return [printed, view.children.length]") == [len(titles), 1]

    page.resize(700)  # A4, less its margins
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    page.driver.execute_script("dispatchEvent(new Event('beforeprint'))")
    assert page.each("h2.printed", "e.offsetParent && e.textContent") == titles
    assert page.clipped() == []
    scrolls = page.each(".scroll, #flame-graph", "e.scrollHeight > e.clientHeight + 1")
    assert set(scrolls) == {False}
    assert not page.one("#tabs").is_displayed()
