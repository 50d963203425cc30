"""The page of `sfprof diff`."""

import json

from browser import Page

from support.tools import sfprof


def test_the_page_has_the_figures_and_verdicts_of_the_json(page: Page) -> None:
    for folder, seconds in ("<old>", "2"), ("new", "0.01"):
        sfprof("record", "-o", folder, "--flow=<img src=x>", "--", "sleep", seconds)
        sfprof("record", "-o", folder, "--flow=same", "--", "true")
    sfprof("diff", "--format=html", "-o", "diff.html", "<old>", "new")
    diff = json.loads(sfprof("diff", "--format=json", "<old>", "new").stdout)
    page.load("diff.html")

    assert page.text("h1") == "<old> → new"
    assert page.texts(".card h2")[0] == "Elapsed time"
    assert page.texts(".card b.gain")[0] == diff["elapsed"]["verdict"]
    assert diff["elapsed"]["verdict"].endswith("faster")
    rows = [(row["Target"], row["Before s"], row["Verdict"]) for row in page.rows("#flows")]
    assert rows == [
        (flow["target"], f"{flow['before_seconds']:.3f}", flow["verdict"]) for flow in diff["flows"]
    ]
    assert len(page.rows("#functions")) == len(diff["functions"])
    assert page.texts("#warnings li") == diff["notes"]
    assert page.all("img") == []
