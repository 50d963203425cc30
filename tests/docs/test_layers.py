"""The folders of each part depend on each other in one direction."""

import re

from support.tools import ROOT


def upward(top, order, files, use):
    """Each use of a folder that is listed after the user's own."""
    folders = {path.name for path in top.iterdir() if path.is_dir()} - {"__pycache__"}
    assert folders == set(order)
    return [
        (source.name, used)
        for rank, folder in enumerate(order)
        for source in (top / folder).rglob(files)
        for used in re.findall(use, source.read_text())
        if used in order[rank + 1 :]
    ]


def test_the_analyzer_is_layered_as_the_architecture_says():
    order = re.findall(r"(?m)^\| `(\w+)/` \|", (ROOT / "docs" / "architecture.md").read_text())
    assert upward(ROOT / "analyzer", order, "*.[ch]", r'#include "(\w+)/') == []


def test_the_runtime_is_layered():
    order = [
        "base",
        "record",
        "memory",
        "unwind",
        "python",
        "gmon",
        "sample",
        "x86_64",
        "interpose",
    ]
    assert upward(ROOT / "runtime", order, "*.[chS]", r'#include "(\w+)/') == []


def test_the_scons_tool_is_layered():
    order = ["base", "isolation", "counting", "rebuild", "roofline", "profiles", "flows"]
    order += ["fast", "tuning"]
    assert upward(ROOT / "site_scons" / "sfprof", order, "*.py", r"from \.\.(\w+)") == []
