"""Bad gmon.out files and executables: one line that names the file and the cause."""

import os
import resource
import shutil
from pathlib import Path

import pytest
from gmon_files import Histogram, run_with_samples
from gprof_text import PROGRAMS, flat_rows, ours, stock

from support.tools import patched, run, sfprof


@pytest.fixture
def gmon():
    stock("cycle.c")
    return run_with_samples("./a.out", {"spin": 10})


def little_memory():
    resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))


def refusal(*words):
    done = sfprof("gprof", *words, status=1, preexec_fn=little_memory)
    assert done.stdout == ""
    [line] = done.stderr.splitlines()
    return line.replace("sfprof: ", "", 1)


DAMAGE = {
    "empty": lambda data: b"",
    "not a gmon.out": lambda data: b"n1=100 n2=200\n",
    "truncated: the header": lambda data: data[:10],
    "truncated: no records": lambda data: data[:20],
    "truncated: the histogram at byte 20": lambda data: data[:500],
    "truncated: the arc": lambda data: data[:-1],
    "version 2, and this sfprof reads only version 1": lambda data: patched(data, 4, "<I", 2),
    "byte order": lambda data: patched(data, 4, ">I", 1),
    "unknown tag": lambda data: data + b"\7",
    "needs 8589934590 bytes": lambda data: patched(data, 37, "<I", 2**32 - 1),
    "truncated: the basic-block record": lambda data: data + b"\2\xff\xff\xff\xff",
    "sampling rate is 0": lambda data: patched(data, 41, "<I", 0),
    "ends before it starts": lambda data: patched(data, 21, "<Q", 2**63),
    "unit is not text": lambda data: patched(data, 45, "B", 27),
    "addresses do not match a.out": lambda data: patched(data, len(data) - 12, "<Q", 2**40),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_file(gmon, cause):
    Path("bad.out").write_bytes(DAMAGE[cause](gmon.encode()))
    message = refusal("a.out", "bad.out")
    assert message.startswith("bad.out: ")
    assert cause in message

    done = sfprof("gprof", "-b", "a.out", "gmon.out", "bad.out", "gmon.out")
    assert done.stderr == f"sfprof: warning: skipped {message}\n"
    assert done.stdout == ours("a.out", "gmon.out", "gmon.out")


def test_one_damaged_file_among_a_thousand(gmon):
    names = [f"gmon.out.{number}" for number in range(1000)]
    data = gmon.encode()
    for name in names:
        Path(name).write_bytes(data[:-5] if name == "gmon.out.0" else data)
    done = sfprof("gprof", "a.out", *names)
    [warning] = done.stderr.splitlines()
    assert "skipped gmon.out.0: truncated" in warning
    assert flat_rows(done.stdout)["spin"] == (100, 99.9, 999 * 18)


def test_no_usable_file_leaves_the_old_sum(gmon):
    Path("gmon.sum").write_text("kept")
    done = sfprof("gprof", "-s", "a.out", "a.out", "gmon.sum", status=1)
    assert "none of the 2 files could be used" in done.stderr
    assert Path("gmon.sum").read_text() == "kept"


@pytest.mark.parametrize(("change", "cause"), [("rate", "sampling rate"), ("high", "in range")])
def test_files_that_cannot_be_summed(gmon, change, cause):
    setattr(gmon.histograms[0], change, getattr(gmon.histograms[0], change) + 4)
    gmon.write("other.out")
    for files in ["gmon.out", "gmon.out", "other.out"], ["other.out", "gmon.out", "gmon.out"]:
        done = sfprof("gprof", "-b", "a.out", *files)
        [warning] = done.stderr.splitlines()
        assert "skipped other.out: " in warning
        assert cause in warning
        assert done.stdout == ours("a.out", "gmon.out", "gmon.out")


def test_limits(gmon):
    os.truncate("gmon.out", 2**30 + 1)
    assert refusal().startswith("gmon.out: 1073741825 bytes, over the limit")
    gmon.histograms = [Histogram(4 * i + 4, 4 * i + 8, [0]) for i in range(4097)]
    gmon.write()
    assert refusal() == "gmon.out: over the limit of 4096 histogram ranges"


def test_missing_files_and_folders(gmon):
    assert refusal("a.out", "gmon.out", "typo").startswith("typo: No such file")
    assert refusal("typo").startswith("typo: No such file")
    assert refusal("a.out", ".").startswith(".: not a regular file")


def test_files_that_lack_a_kind_of_record(gmon):
    arcs, gmon.arcs = gmon.arcs, []
    gmon.write()
    assert ours() == ours("-p")
    assert refusal("-q").startswith("gmon.out: no call-graph data; compile with -pg")
    gmon.arcs, gmon.histograms = arcs, []
    gmon.write()
    assert "no time propagated" in ours()
    assert refusal("-p").startswith("gmon.out: no histogram")


def test_bad_executables(gmon):
    assert refusal("gmon.out", "a.out").startswith("gmon.out: not an ELF executable")
    Path("cut").write_bytes(Path("a.out").read_bytes()[:5000])
    assert refusal("cut").startswith("cut: truncated")
    run("strip", "-p", "a.out")
    assert refusal().startswith("a.out: stripped")


def test_symbols_in_a_separate_debug_file(gmon):
    expected = ours()
    run("objcopy", "--only-keep-debug", "a.out", "a.debug")
    run("objcopy", "-p", "--strip-all", "--add-gnu-debuglink=a.debug", "a.out")
    assert ours() == expected


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("gcc -O1 measured.c", "its addresses do not match other"),
        ("gcc -no-pie cycle.c", "its addresses do not match other"),
        ("gcc -m32 cycle.c", "from a 64-bit program, and the executable is 32-bit"),
    ],
)
def test_the_wrong_executable(command, cause):
    *words, source = command.split()
    run(*words, "-pg", PROGRAMS / source, "-o", "other")
    run(stock("cycle.c"))
    assert refusal("other").startswith(f"gmon.out: {cause}")


def test_an_executable_that_was_rebuilt(gmon):
    os.utime("gmon.out", (1, 1))
    stock("cycle.c", "-O1")
    assert refusal().startswith("gmon.out: older than a.out, and its addresses do not match")


def test_an_executable_that_was_only_copied(gmon):
    expected = ours()
    os.utime("gmon.out", (1, 1))
    shutil.copy("a.out", "copy")
    done = sfprof("gprof", "-b", "copy")
    assert done.stderr.startswith("sfprof: warning: gmon.out: older than copy")
    assert done.stdout == expected
    _, total = sfprof("gprof", "copy", *["gmon.out"] * 5).stderr.splitlines()
    assert total.endswith("in all, 5 files may not be from copy")


def test_a_full_disk(gmon):
    with open("/dev/full", "w") as full:
        assert "cannot write standard output" in sfprof("gprof", stdout=full, status=1).stderr
