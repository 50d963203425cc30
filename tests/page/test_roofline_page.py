"""The roofline in the reports, from a roofline file whose bounds are known."""

import json
from pathlib import Path

import pytest

from support.tools import record, report, sfprof

CEILINGS = {
    "threads": 2,
    "accesses_per_second": 20e9,
    "arithmetic": [
        {"vector_bytes": 0, "operations_per_second": 10e9, "flops_per_second": 20e9},
        {"vector_bytes": 16, "operations_per_second": 10e9, "flops_per_second": 80e9},
    ],
    "levels": [
        {"name": "L1", "bytes": 32768, "bytes_per_second": 200e9},
        {"name": "L2", "bytes": 1 << 20, "bytes_per_second": 50e9},
        {"name": "memory", "bytes": 0, "bytes_per_second": 10e9},
    ],
}
# Billions of vector operations, and of bytes from beyond L1 and L2, in one second of two threads.
LOOPS = {
    "dense": (9, [0, 0], "compute", 0.9),
    "tiled": (1, [35, 0], "cache", 0.7),
    "stream": (1, [8, 8], "memory", 0.8),
    "reused": (1, [30, 30], "cache", 0.6),  # the memory could not have given that much
    "chain": (3.9, [0, 0], "latency", 0.39),
    "unsampled": (1, None, None, None),
}


def store():
    record("true")
    kernels = [
        {
            **{"function": name, "module": "true", "file": "/a.c", "line": 7, "seconds": 2},
            **{"samples": 500, "flops": 8e9 * operations, "bytes": 40e9, "accesses": 2.5e9},
            "operations": [0, 1e9 * operations, 0, 0],
            "traffic": traffic and [1e9 * each for each in traffic],
            "ceilings": CEILINGS,
        }
        for name, (operations, traffic, *_) in LOOPS.items()
    ]
    left = [{"name": "libfftw3f.so", "reason": "code that was not built again", "seconds": 4}]
    held = {"format": 1, "flow": "a", "cpu_seconds": 16, "kernels": kernels, "uncounted": left}
    Path("sfprof.data/roofline.json").write_text(json.dumps(held))


def test_bounds_in_the_json_and_the_text():
    store()
    found = report()
    rows = {found["functions"][row["function"]]["name"]: row for row in found["kernels"]}
    for name, (*_, bound, share) in LOOPS.items():
        assert (rows[name]["bound"], rows[name]["of_limit"]) == (bound, pytest.approx(share))
    assert rows["dense"]["flops_per_second"] == 72e9
    text = sfprof("report").stdout
    assert "Not counted: 25.0% of 16.00 s" in text and "L2 50.0, memory 10.0" in text


@pytest.mark.parametrize(("old", "new"), [("{", "["), ('"seconds": 2', '"seconds": 0')])
def test_a_damaged_file_only_warns(old, new):
    store()
    path = Path("sfprof.data/roofline.json")
    path.write_text(path.read_text().replace(old, new))
    assert not report().get("kernels")
    assert any("roofline.json is damaged" in each for each in report()["warnings"])


def test_loops_are_drawn_under_the_ceilings(page):
    store()
    page.open("sfprof.data").view("Roofline")
    rows = {row["Function"]: row for row in page.rows("#kernels")}
    assert (rows["stream"]["Bound"], rows["stream"]["Of limit"]) == ("memory", "80.0%")
    assert len(page.all("#roofline .roof")) == 5
    assert "memory 10 GB/s" in page.texts("#roofline text")
    names = [text.split()[0] for text in page.texts("#roofline .loop title")]
    heights = dict(zip(names, page.each("#roofline .loop text", "e.getBBox().y")))
    assert heights["dense"] < heights["chain"] < heights["stream"]
    assert "25.0% libfftw3f.so" in page.text("#uncounted")
    page.resize(900)
    assert page.clipped() == []
    assert page.all("#view .whole") == []
    assert "whole recording" in page.go("view=roofline&program=true").text("#view .whole")
