"""Headless Chromium, and pages opened in it from files."""

import os
import shutil
from pathlib import Path

import pytest

from support.tools import sfprof

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1280,900"""


class Page:
    """Finds elements by CSS selector."""

    def __init__(self, driver):
        self.driver = driver

    def open(self, folder):
        """Reports on a recording, and opens the page."""
        sfprof("report", "--format=html", "-o", "report.html", folder)
        self.driver.get(Path("report.html").resolve().as_uri())
        assert self.all("#loading") == []
        return self

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def one(self, selector, text=None):
        """The first element, or the first with exactly that text."""
        texts = self.texts(selector)
        assert texts and (text is None or text in texts), (selector, text, texts)
        return self.all(selector)[0 if text is None else texts.index(text)]

    def click(self, selector, text=None):
        element = self.one(selector, text)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def each(self, selector, expression):
        """A JavaScript expression in `e`, for each element."""
        script = f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})"
        return self.driver.execute_script(script, selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def rows(self, selector):
        """A table's rows, each by the titles of its columns. Small print is left out."""
        cell = "(c.querySelector('small') ? c.firstChild.firstChild : c).textContent"
        rows = self.each(f"{selector} tbody tr", f"[...e.cells].map((c) => {cell})")
        titles = self.texts(f"{selector} th")
        return [dict(zip(titles, row)) for row in rows]


@pytest.fixture(scope="session")
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver")
    from selenium.webdriver.chrome.service import Service

    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not browser or not driver:
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in FLAGS.split() + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(driver), options=options) as session:
        yield session


@pytest.fixture
def page(chromium):
    """Every test also checks that its page raised no error and asked for nothing outside it."""
    yield Page(chromium)
    assert chromium.get_log("browser") == []
    assert chromium.execute_script("return performance.getEntriesByType('resource').length") == 0
