"""What the page costs: to open, and to change its selection."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

from reports import surveys
from timing import heading, interleave, row, run, spread

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1280,900"""

# Each ends once the browser has laid the page out and painted it, and gives milliseconds.
PAINTED = "requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)))"
FIRST_VIEW = f"""const [done, start] = [arguments[0], 0];
    const look = () => document.body.matches(".loading") ? setTimeout(look) : {PAINTED};
    look();"""
CHANGE = f"""const [hash, done, start] = [...arguments, performance.now()];
    history.pushState(null, "", hash);
    dispatchEvent(new PopStateEvent("popstate"));
    {PAINTED};"""
SELECTIONS = {
    "one Flow": "#flow=shot7.rsf",
    "one program": "#program=ours",
    "half of the time": "#to=300000",
    "another metric": "#metric=page_faults",
    "the list of Flows": "#view=flows",
    "the list of processes": "#view=processes",
    "the view of memory": "#view=memory",
}


@contextmanager
def chromium() -> Iterator[Any]:
    # The other measures do without it.
    from selenium import webdriver  # type: ignore[import-not-found]
    from selenium.webdriver.chrome.service import Service  # type: ignore[import-not-found]

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in FLAGS.split() + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


def browse(path: Path, rounds: int) -> None:
    heading(f"Seconds in Chromium, for a page of {path.stat().st_size / 1e6:.1f} MB")
    with chromium() as driver:

        def first_view(url: str) -> float:
            driver.get("about:blank")
            driver.get(url)
            return float(driver.execute_async_script(FIRST_VIEW)) / 1000

        def change(selection: str) -> float:
            return float(driver.execute_async_script(CHANGE, selection)) / 1000

        results = interleave({"first view": path.resolve().as_uri()}, rounds, first_view)
        for name, selection in SELECTIONS.items():
            times = [(change(selection), change("#")) for _ in range(rounds)]
            results[name] = [there for there, _ in times]
            if name == "one Flow":
                results["everything again"] = [back for _, back in times]
    for name, values in results.items():
        row(name, spread(values, 3))


def survey(rounds: int) -> None:
    run(f"sfprof report -f html -o page.html {surveys(10000)[10000]}")
    browse(Path("page.html"), rounds)
