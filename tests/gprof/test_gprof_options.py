"""Options where GNU gprof is no oracle: summing, source search, refusals and warnings."""

import os
import shutil
from pathlib import Path

import pytest
from gmon_files import read_gmon, run_with_samples
from gprof_text import PROGRAMS, assert_agree, drawn_arcs, entry, flat_rows, gnu, ours

from support.tools import run, sfprof


@pytest.fixture
def gmon():
    shutil.copy2(PROGRAMS / "cycle.c", ".")
    run("gcc", "-g", "-pg", "cycle.c")
    return run_with_samples("./a.out", {"spin": 60000, "even": 400, "main": 1})


def test_long_options_and_options_after_operands(gmon):
    pairs = {
        "--flat-profile=even --graph=odd --no-static": "-peven -qodd -a",
        "--no-flat-profile --time=odd --no-time=spin --width=30": "-P -n odd -N spin -w 30",
        "--annotated-source --line --all-lines --min-count=17 --table-length=1": "-A -lx -m17 -t1",
        "--exec-counts --no-exec-counts=odd --display-unused-functions": "-C -Zodd -z",
        "--no-graph --traditional --ignore-non-functions --file-format=auto": "-Q -T",
    }
    for long, short in pairs.items():
        assert ours("a.out", "gmon.out", *long.split()) == ours(*short.split()) != ours()


def test_words_from_a_file(gmon):
    shutil.copy("gmon.out", "it's two")
    Path("words").write_bytes(b"-p\r\n a.out\t\"it's two\" it\\'s' two'\r\n")
    assert flat_rows(ours("@words"))["spin"] == (99.34, 1200, 36)


def test_lines_and_arcs_as_specs(gmon):
    for options in ["-l -pcycle.c:8", "-l -p8 -p9", "-qmain/even", "-Qodd/spin", "-k /spin"]:
        assert_agree(*options.split())


def test_every_arc_spec_applies(gmon):
    callees = entry(ours("-k", "main/odd", "-k", "main/spin"), "main")[2]
    assert [line.split()[3] for line in callees] == ["even", "fibonacci"]


def test_unused_functions_are_shown_on_request(gmon):
    assert "unused" not in ours()
    assert flat_rows(ours("-z"))["unused"] == (0, 0, None)
    assert entry(ours("-z"), "unused")[:2] == (["<spontaneous>"], "0.0 0.00 0.00 unused")


def test_gprof2dot_reads_the_graph_with_its_explanations(gmon):
    text = sfprof("gprof").stdout
    assert "shared among its callers" in text
    assert drawn_arcs(text) == drawn_arcs(gnu())
    assert drawn_arcs(text)["odd", "spin"] == 17


def test_a_sum_keeps_values_too_large_for_their_fields(gmon):
    gmon.arcs = [(caller, callee, 2**32 - 1) for caller, callee, _ in gmon.arcs]
    gmon.write()
    assert ours("-s", "a.out", *["gmon.out"] * 3) == ""
    ours("-s", "a.out", "gmon.sum", "gmon.out")
    for text in ours("a.out", "gmon.sum"), gnu("a.out", "gmon.sum"):
        assert flat_rows(text)["spin"][1:] == (2400, 8 * (2**32 - 1))
    assert len(read_gmon("gmon.sum").histograms) == 4


def test_a_sum_that_gnu_gprof_wrote(gmon):
    gnu("-s")
    assert ours("a.out", "gmon.sum") == ours()


def test_disjoint_histograms(gmon):
    expected = ours()
    [whole] = gmon.histograms
    cut = whole.bins.index(400)
    middle = whole.low + 4 * cut
    gmon.histograms = [
        type(whole)(middle, whole.high, whole.bins[cut:]),
        type(whole)(whole.low, middle, whole.bins[:cut]),
    ]
    gmon.write()
    assert ours() == expected


def test_basic_blocks_are_summed_and_not_shown(gmon):
    gmon.blocks = [(gmon.arcs[0][1], 5)]
    gmon.write()
    ours("-s", "a.out", "gmon.out", "gmon.out")
    gmon.blocks = [(gmon.arcs[0][1], 10)]
    assert Path("gmon.sum").read_bytes()[-21:] == gmon.encode()[-21:]
    assert "basic-block counts are not shown" in sfprof("gprof").stderr


def test_source_that_has_moved(gmon):
    expected = ours("-A")
    Path("moved").mkdir()
    Path("cycle.c").rename("moved/cycle.c")
    done = sfprof("gprof", "-A")
    assert done.stdout == ""
    assert "cycle.c: not found; give its folder with -I" in done.stderr
    assert ours("-A", "-I", "nowhere:moved") == ours("-A", env={"GPROF_PATH": "moved"}) == expected


def test_source_that_is_newer_is_said_to_be(gmon):
    later = Path("a.out").stat().st_mtime + 10
    os.utime("cycle.c", (later, later))
    assert "cycle.c: newer than a.out" in sfprof("gprof", "-A").stderr


def test_annotated_source_in_separate_files(gmon):
    assert gnu("-A", "-y") == ""
    expected = Path("cycle.c-ann").read_text()
    Path("cycle.c-ann").unlink()
    assert ours("-A", "-y") == ""
    assert Path("cycle.c-ann").read_text() == expected


def test_annotated_source_needs_debug_information(gmon):
    run("strip", "-gp", "a.out")
    assert "a.out: no source lines to annotate" in sfprof("gprof", "-A", status=1).stderr


@pytest.mark.parametrize("options", ["-pnonesuch", "-k main/nonesuch", "-k nonesuch"])
def test_a_spec_that_matches_nothing_is_reported(gmon, options):
    done = sfprof("gprof", "-b", "-p", *options.split())
    assert "'nonesuch'" in done.stderr
    assert done.stdout == ours("-p")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-c", "-c (--static-call-graph) is not supported"),
        ("--function-ordering", "-r (--function-ordering) is not supported"),
        ("-R map", "-R (--file-ordering) is not supported"),
        ("-S table", "-S (--external-symbol-table) is not supported"),
        ("-O bsd", "-O (--file-format) bsd is not supported"),
        ("-d3", "-d (--debug) is not supported"),
        ("--demangle=rust", "--demangle=rust is not supported"),
        ("-w wide", "-w (--width) takes a whole number, not 'wide'"),
        ("-m -1", "-m (--min-count) takes a whole number"),
        ("-k", "'-k' needs a value"),
        ("-bX", "unknown option '-X'"),
        ("--colour", "unknown option '--colour'"),
    ],
)
def test_refused_options(options, message):
    done = sfprof("gprof", *options.split(), status=2)
    [line] = done.stderr.splitlines()
    assert message in line


def test_help_and_version_need_no_files():
    assert sfprof("gprof", "--help").stdout.startswith("usage: sfprof gprof")
    assert sfprof("gprof", "-v").stdout == sfprof("--version").stdout
