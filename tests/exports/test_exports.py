"""Each export, read by a program that people really read it with."""

import csv
import json
import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.awkward import build_renamed
from support.tools import build, record, report, run, sfprof

SOURCE = Path(__file__).with_name("shares.c")
SVG = "{http://www.w3.org/2000/svg}"
NAMES = {
    "heavy": '=HYPERLINK("x"),;\\N &amp; <b>é',
    "light": "+two\nlines 12",
    "outer": os.fsdecode(b"-caf\xe9"),
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    record(build(SOURCE, output=folder / "shares"), folder=folder / "data")
    return folder / "data"


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    record(build_renamed(SOURCE, NAMES, folder / '+a;"b'), folder=folder / "data")
    return folder / "data"


def export(kind, folder):
    sfprof("report", f"--format={kind}", "-o", f"out.{kind}", folder)
    return Path(f"out.{kind}")


def flame_graph(folder):
    """The boxes that flamegraph.pl draws, as (name, microseconds)."""
    script = shutil.which("flamegraph.pl") or "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
    if not os.path.exists(script):
        pytest.skip("needs flamegraph.pl (Debian: libdevel-nytprof-perl)")
    done = run("perl", script, "--countname=us", export("folded", folder))
    assert done.stderr == ""
    titles = [title.text for title in ElementTree.fromstring(done.stdout).iter(SVG + "title")]
    boxes = [re.fullmatch(r"(.*) \(([\d,]+) us, [\d.]+%\)", title).groups() for title in titles]
    return [(name, int(count.replace(",", ""))) for name, count in boxes]


def test_folded_stacks_draw_the_reports_times(plain):
    boxes, full = flame_graph(plain), report(plain)
    assert dict(boxes)["shares"] == pytest.approx(full["cpu_seconds"] * 1e6, abs=50)
    assert [name for name, _ in boxes].count("light") == 2
    for name in ("main", "outer", "heavy", "light"):
        drawn = sum(count for box, count in boxes if box == name)
        assert drawn == pytest.approx(full.function(name)["total_seconds"] * 1e6, abs=200)


def test_folded_stacks_are_distinct(plain):
    stacks = [line.rsplit(" ", 1)[0] for line in export("folded", plain).read_text().splitlines()]
    assert "shares;main;outer;heavy" in stacks
    assert len(stacks) == len(set(stacks))


def test_folded_names_stay_whole(awkward):
    names = {name for name, _ in flame_graph(awkward)}
    # This reader itself turns angle brackets into round ones.
    heavy = NAMES["heavy"].replace(";", ":").replace("<b>", "(b)")
    assert {'+a:"b', heavy, "+two lines_12", "-caf\\xe9"} <= names


def pprof(folder, *options):
    if not shutil.which("go"):
        pytest.skip("needs go tool pprof (Debian: golang-go)")
    done = run("go", "tool", "pprof", *options, export("pprof", folder), env={"HOME": os.getcwd()})
    assert done.stderr == ""
    return done.stdout


def pprof_top(folder, *options):
    """Flat and cumulative seconds by name."""
    text = pprof(folder, "-top", "-unit=ns", "-nodefraction=0", *options)
    rows = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+% +(.*)$", text, re.M)
    return {name: (int(flat) / 1e9, int(cumulative) / 1e9) for flat, cumulative, name in rows}


def test_pprof_agrees_on_cpu_and_waiting(plain):
    full = report(plain)
    cpu, wait = pprof_top(plain), pprof_top(plain, "-sample_index=wait")
    for name in ("main", "outer", "heavy", "light"):
        function = full.function(name)
        expected = (function["self_seconds"], function["total_seconds"])
        assert cpu[name] == pytest.approx(expected, abs=1e-6)
    assert wait["sleeper"][1] > 0.1
    assert wait["sleeper"][1] == pytest.approx(full.function("sleeper")["total_wait_seconds"])


def test_pprof_has_lines_and_programs(plain):
    assert re.search(r"\dms +\d+: +BURN\(0\.2\);", pprof(plain, "-list=^heavy$"))
    assert re.search(r"\( *100%\): shares", pprof(plain, "-tags"))


def test_pprof_names_stay_whole(awkward):
    assert {NAMES["heavy"], "-caf\\xe9"} <= set(pprof_top(awkward))


def graphviz(folder):
    """The text that dot draws in each node, by its first line, and on each edge."""
    done = run("dot", "-Tjson", export("dot", folder))
    assert done.stderr == ""
    graph = json.loads(done.stdout)

    def lines(item):
        return [step["text"].strip() for step in item.get("_ldraw_", []) if step["op"] == "T"]

    nodes = [lines(node) for node in graph["objects"]]
    edges = {(nodes[e["tail"]][0], nodes[e["head"]][0]): lines(e) for e in graph["edges"]}
    return {node[0]: node[1:] for node in nodes}, edges


def test_dot_draws_the_call_graph(plain):
    (nodes, edges), full = graphviz(plain), report(plain)
    assert nodes["light"][-1] == "2 calls"
    assert nodes["heavy"][1].startswith(f"self {full.function('heavy')['self_seconds']:.2f} s")
    assert any(line.startswith("waiting") for line in nodes["sleeper"])
    seconds = full.callers("light")["outer"]["seconds"]
    assert edges["outer", "light"] == [f"{seconds:.2f} s", "1 call"]
    assert ("main", "heavy") not in edges


def test_dot_names_stay_text(awkward):
    nodes, _ = graphviz(awkward)
    assert {NAMES["heavy"], "+two lines 12", "-caf\\xe9"} <= set(nodes)
    assert nodes["main"][0] == '+a;"b'


def csv_rows(folder):
    with export("csv", folder).open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream, strict=True))


def test_csv_is_the_flat_profile(plain):
    rows, functions = csv_rows(plain), report(plain)["functions"]
    assert len(rows) == len(functions)
    assert {row["calls"] for row in rows} >= {"", "1", "2"}
    for row, function in zip(rows, functions):
        for key, text in row.items():
            if key.endswith("_seconds"):
                assert float(text) == pytest.approx(function[key], abs=1e-6)
            else:
                assert text == ("" if function[key] is None else str(function[key]))


def test_csv_names_are_not_formulas(awkward):
    rows = {row["name"]: row for row in csv_rows(awkward)}
    assert {"'" + NAMES["heavy"], "'" + NAMES["light"], "'-caf\\xe9"} <= set(rows)
    assert rows["main"]["module"] == "'+a;\"b"


@pytest.mark.parametrize("kind", ["flat", "graph"])
def test_names_keep_to_their_rows_in_the_tables(awkward, kind):
    text = export(kind, awkward).read_bytes()
    assert b"+two lines 12" in text and b"+two\n" not in text
