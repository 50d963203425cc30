"""The analyzer's folders depend on each other as docs/architecture.md says."""

import re

from support.tools import ROOT

ANALYZER = ROOT / "analyzer"


def test_a_folder_includes_only_those_listed_before_it():
    order = re.findall(r"(?m)^\| `(\w+)/` \|", (ROOT / "docs" / "architecture.md").read_text())
    assert sorted(order) == sorted(path.name for path in ANALYZER.iterdir() if path.is_dir())
    upward = [
        (source.name, used)
        for rank, folder in enumerate(order)
        for source in (ANALYZER / folder).rglob("*.[ch]")
        for used in re.findall(r'#include "(\w+)/', source.read_text())
        if order.index(used) > rank
    ]
    assert upward == []
