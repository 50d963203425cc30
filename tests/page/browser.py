"""A page in the browser, whose elements are found by CSS selector."""

from pathlib import Path
from typing import Any, Dict, List, Optional
from urllib.parse import parse_qs, urlsplit

from support.tools import sfprof

Row = Dict[str, str]

TAB, ENTER, SHIFT, ESCAPE = "\ue004", "\ue007", "\ue008", "\ue00c"
LEFT, UP, RIGHT, DOWN = "\ue012", "\ue013", "\ue014", "\ue015"

UNTIL_LOADED = """const done = arguments[0];
    const look = () => (document.body.matches(".loading") ? setTimeout(look) : done());
    look();"""
GO = """const [hash, done, before] = [...arguments, location.hash];
    addEventListener("hashchange", () => done(), { once: true });
    location.hash = hash;
    if (location.hash === before) done();"""
# A cell's text, without its small print and labels.
CELL = """((copy) => (copy.querySelectorAll("small, .tag").forEach((s) => s.remove()),
    copy.textContent))(c.cloneNode(true))"""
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


def column(rows: List[Row], title: str) -> List[str]:
    return [row[title] for row in rows]


class Page:
    def __init__(self, driver: Any) -> None:
        self.driver = driver

    def load(self, path: str, selection: str = "") -> "Page":
        self.driver.get("about:blank")
        self.driver.get(f"{Path(path).resolve().as_uri()}#{selection}")
        self.driver.execute_async_script(UNTIL_LOADED)
        return self

    def open(self, folder: Any = "sfprof.data", selection: str = "", **options: Any) -> "Page":
        """Reports on a recording, and opens the page."""
        sfprof("report", "--format=html", "-o", "report.html", folder, **options)
        return self.load("report.html", selection)

    def go(self, selection: str) -> "Page":
        """As when the URL is edited."""
        self.driver.execute_async_script(GO, selection)
        return self

    def back(self) -> None:
        wait = "addEventListener('popstate', () => arguments[0](), {once: true}); history.back()"
        self.driver.execute_async_script(wait)

    def selection(self) -> Dict[str, List[str]]:
        return parse_qs(urlsplit(self.driver.current_url).fragment)

    def view(self, title: str) -> "Page":
        self.click("#tabs button", title)
        return self

    def all(self, selector: str) -> List[Any]:
        return list(self.driver.find_elements("css selector", selector))

    def one(self, selector: str, text: Optional[str] = None) -> Any:
        """The first element, or the first with exactly that text."""
        texts = self.texts(selector)
        assert texts and (text is None or text in texts), (selector, text, texts)
        return self.all(selector)[0 if text is None else texts.index(text)]

    def click(self, selector: str, text: Optional[str] = None) -> None:
        element = self.one(selector, text)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.driver.switch_to.active_element.send_keys(key)

    def each(self, selector: str, expression: str) -> List[Any]:
        """A JavaScript expression in `e`, for each element."""
        script = f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})"
        return list(self.driver.execute_script(script, selector))

    def texts(self, selector: str) -> List[str]:
        return self.each(selector, "e.textContent")

    def text(self, selector: str) -> str:
        return "\n".join(self.texts(selector))

    def rows(self, selector: str) -> List[Row]:
        """All of a table's rows, each by the titles of its columns."""
        while self.each(f"{selector} .more button", "e.click()"):
            pass
        rows = self.each(f"{selector} tbody tr", f"[...e.cells].map((c) => {CELL})")
        titles = self.texts(f"{selector} th")
        return [dict(zip(titles, row)) for row in rows]

    def marked_line(self) -> str:
        return self.text("#listing [aria-current] .code").strip()

    def resize(self, width: int) -> None:
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def clipped(self) -> List[str]:
        """The figures that cannot be read whole."""
        shown = self.each(FIGURES, f"e.offsetParent && [e.textContent, {CLIPPED}]")
        assert sum(map(bool, shown)) > 10
        return [text for text, is_clipped in filter(None, shown) if is_clipped]
