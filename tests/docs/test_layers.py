"""The folders of each part depend on each other in one direction."""

import re

import pytest

from support.tools import ROOT


@pytest.mark.parametrize(
    ("part", "listed_under", "files", "use"),
    [
        ("analyzer", "", "*.[ch]", r'#include "(\w+)/'),
        ("runtime", "runtime/", "*.[chS]", r'#include "(\w+)/'),
        ("site_scons/sfprof", "sfprof/", "*.py", r"from \.\.(\w+)"),
    ],
)
def test_a_folder_uses_none_that_the_architecture_lists_after_it(part, listed_under, files, use):
    page = (ROOT / "docs" / "architecture.md").read_text()
    order = re.findall(rf"(?m)^\| `{listed_under}(\w+)/` \|", page)
    folders = {path.name for path in (ROOT / part).iterdir() if path.is_dir()}
    assert folders - {"__pycache__"} == set(order)
    uses = [
        (source.name, used, used in order[rank + 1 :])
        for rank, folder in enumerate(order)
        for source in (ROOT / part / folder).rglob(files)
        for used in re.findall(use, source.read_text())
    ]
    assert uses and [(name, used) for name, used, is_upward in uses if is_upward] == []
