"""`sfprof gprof` on what real compilers and glibc write."""

import shutil
import struct
from pathlib import Path

import pytest
from gmon_files import Gmon, Histogram, functions, read_gmon, run_with_samples
from gprof_text import PROGRAMS, assert_agree, entry, flat_rows, gnu, ours, stock

from support.tools import run


def calls(*words):
    return {name: row[2] for name, row in flat_rows(ours("-p", *words)).items()}


@pytest.mark.parametrize(
    "command",
    [
        "gcc",
        "gcc -m32",
        "gcc -no-pie",
        "gcc -static",
        "gcc -fuse-ld=gold",
        "clang",
        "clang -m32 -no-pie",
    ],
)
def test_a_real_run_reads_as_in_gnu_gprof(command):
    compiler, *flags = command.split()
    stock("cycle.c", *flags, compiler=compiler)
    run("./a.out", "long")
    found, expected = flat_rows(ours("-p")), flat_rows(gnu("-p"))
    for name, count in {"spin": 18, "odd": 17, "even": 16, "fibonacci": 1}.items():
        assert found[name][2] == expected[name][2] == count
    assert found["spin"][1] > 0.03
    assert found["spin"][0] > 80
    [histogram] = read_gmon(pointer="I" if "-m32" in flags else "Q").histograms
    assert sum(row[1] for row in found.values()) == pytest.approx(
        sum(histogram.bins) / histogram.rate, abs=0.021
    )


@pytest.mark.parametrize("options", ["", "-T", "-w 50", "-w 1", "-A", "-C", "-i -p -q -C -A", "-L"])
def test_the_layout_is_gnu_gprofs_to_the_byte(options):
    stock("cycle.c")
    run_with_samples("./a.out", {"spin": 600, "even": 400, "fibonacci": 7, "main": 1})
    assert ours(*options.split()) == gnu(*options.split())


@pytest.mark.parametrize("options", ["", "-l", "-A", "-l -A -x", "-C"])
def test_fortran(options):
    stock("waves.f90")
    run_with_samples("./a.out", {"add.0": 30, "__waves_MOD_step": 20, "shot_": 10})
    assert calls() == {"add.0": 12, "__waves_MOD_step": 4, "shot_": 4, "MAIN__": 1}
    assert_agree(*options.split())


def test_pascal():
    run("fpc", "-g", "-pg", "-FE.", "-oa.out", PROGRAMS / "shots.pas")
    depth, shot = "P$SHOTS_$$_DEPTH$LONGINT$$LONGINT", "P$SHOTS_$$_SHOT"
    run_with_samples("./a.out", {depth: 30, shot: 10})
    for text in ours(), gnu():
        assert entry(text, depth)[1] == f"75.0 0.30 0.00 4+12 {depth}"
        assert entry(text, shot)[1] == f"100.0 0.10 0.30 4 {shot}"


def test_cplusplus_names_in_reports_and_specs():
    stock("shapes.cc")
    run_with_samples("./a.out", {"_ZN4wave4stepEi": 30, "_ZN4wave4stepEd": 10})
    assert_agree()
    steps = {"wave::step(int)": 3, "wave::step(double)": 2}
    assert calls("-pwave::step") == calls("-pshapes.cc:wave::step") == steps
    assert calls("-pwave::step(int)") == calls("-p_ZN4wave4stepEi") == {"wave::step(int)": 3}
    assert calls("-pwave::step(int)", "--demangle=none") == {"_ZN4wave4stepEi": 3}


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_clones_and_pieces_count_for_their_source_function(debug):
    run("gcc", "-O2", debug, "-pg", "-fopenmp", PROGRAMS / "clones.c")
    parts = {"scale.isra.0": 100, "sweep.part.0": 200, "check.cold": 300, "stencil._omp_fn.0": 400}
    assert set(parts) <= {name for name, _, _ in functions("a.out")}
    run_with_samples("./a.out", parts)
    assert flat_rows(ours("-p")) == {
        "stencil": (40, 4, 7),
        "check": (30, 3, 7),
        "sweep": (20, 2, 7),
        "scale": (10, 1, 7),
    }
    assert entry(ours("-q"), "main")[1] == "100.0 0.00 10.00 main"


def test_clangs_openmp_bodies_count_for_their_function():
    stock("clones.c", "-O2", "-fopenmp", compiler="clang")
    run_with_samples("./a.out", {".omp_outlined.": 100})
    assert flat_rows(ours("-p"))["stencil"] == (100, 1, 7)


def test_a_function_that_is_partly_inlined_has_no_count():
    stock("clones.c", "-O2", "-fopenmp")
    run_with_samples("./a.out", {"sweep.part.0": 200}, "inlined")
    assert flat_rows(ours("-p"))["sweep"] == (100, 2, None)
    assert entry(ours("-q"), "sweep")[0] == ["2.00 0.00 14 or more main"]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_static_functions_of_one_name_stay_apart(level):
    for name, count in ("left", 3), ("right", 5):
        shutil.copy(PROGRAMS / "twin.c", f"{name}.c")
        run("gcc", "-g", "-pg", level, f"-DCALLS={count}", "-c", f"{name}.c")
    stock("cycle.c", "left.o", "right.o")
    run_with_samples("./a.out", {})
    assert calls("-pleft.c:helper") == {"helper": 3}
    assert calls("-pright.c:helper") == {"helper": 5}


def test_no_sample_is_lost_or_gained_where_bins_have_an_odd_width():
    stock("cycle.c")
    gmon = run_with_samples("./a.out", {})
    [(_, start, size)] = [each for each in functions("a.out") if each[0] == "fibonacci"]
    start += start % 2
    gmon.histograms = [Histogram(start, start + 2 * (size // 2 - 1), [10] * 11)]
    gmon.write()
    assert flat_rows(ours("-p"))["fibonacci"] == (100, 1.1, 1)


def test_time_in_the_plt_is_not_charged_to_a_neighbour():
    stock("clones.c", "-fopenmp")
    gmon = run_with_samples("./a.out", {"check": 10})
    sections = [line.split() for line in run("objdump", "-h", "a.out").stdout.splitlines()]
    [plt] = [int(words[3], 16) for words in sections if words[1:2] == [".plt"]]
    gmon.histograms[0].add(plt + 20, 30)
    gmon.write()
    assert flat_rows(ours("-p"))["<unknown>"] == (75, 0.3, None)


def big_endian_executable(path):
    """A 32-bit PowerPC file with the functions `outer` at 0x1000 and `inner` at 0x1040."""
    names = b"\0outer\0inner\0"
    symbols = bytes(16) + b"".join(
        struct.pack(">3I2BH", name, address, 0x40, 0x12, 0, 1)
        for name, address in [(1, 0x1000), (7, 0x1040)]
    )
    sections = [
        (0,) * 10,
        (0, 8, 6, 0x1000, 0, 0x80, 0, 0, 4, 0),
        (0, 2, 0, 0, 212, len(symbols), 3, 1, 4, 16),
        (0, 3, 0, 0, 212 + len(symbols), len(names), 0, 0, 1, 0),
    ]
    header = struct.pack(">16s2H5I6H", b"\x7fELF\1\2\1", 2, 20, 1, 0, 0, 52, 0, 52, 0, 0, 40, 4, 3)
    table = b"".join(struct.pack(">10I", *section) for section in sections)
    Path(path).write_bytes(header + table + symbols + names)


def test_big_endian():
    big_endian_executable("a.out")
    histogram = Histogram(0x1000, 0x1080, [100, 0, 0, 300])
    Gmon([histogram], [(0x1010, 0x1048, 70000)], pointer="I", order=">").write()
    ours("-s", "a.out", "gmon.out", "gmon.out")
    assert flat_rows(ours("a.out", "gmon.sum")) == {
        "inner": (75, 6, 140000),
        "outer": (25, 2, None),
    }
