"""roofline=1 and roofline=True, with real compilers. Counts are exact; no rate is asserted."""

import json
import os
import resource
import shutil
from pathlib import Path

import pytest

from support.scons import (
    contents,
    edit,
    environment,
    error_line,
    read_report,
    scons,
    workflow,
    write,
)
from support.tools import report, sfprof

HERE = Path(__file__).parent
START = "from sfprof.proj import *\n"
PASSIVE = "project['ENV']['OMP_WAIT_POLICY'] = 'passive'\n"
# Each kernel's size, passes, points in a pass, and the flops and bytes of a point.
HAND = {
    "triad": (50003, 8000, 50003, 2, 12),
    "product": (403, 8, 403**3, 2, 12),
    "plane": (1001, 300, 999**2, 4, 20),
    "cube": (253, 10, 251**3, 6, 28),
}


def program(source, flags, variables=""):
    shutil.copy(HERE / ("loops" + source.replace(".cc", ".c")), "loops" + source)
    options = f"CCFLAGS={flags!r}, F90FLAGS={flags!r}, LINKFLAGS={flags!r}, LIBS=['m']"
    return START + f"loops = Environment({variables}).Program('loops{source}', {options})\n"


def kernels(found):
    """The one with most flops in each function, whose code outside loops may be another."""
    rows = sorted(found["kernels"], key=lambda row: row["flops"])
    return {found["functions"][row["function"]]["name"]: row for row in rows}


def uncounted(found):
    return {row["name"]: row["reason"] for row in found["roofline"]["uncounted"]}


def widest():
    """No masks, whose counts are not known."""
    return "-mavx2 -mfma" if " avx2" in Path("/proc/cpuinfo").read_text() else ""


@pytest.mark.parametrize(
    ("source", "flags", "variables"),
    [
        (".c", "-O2", ""),
        (".cc", f"-O3 {widest()} -fopenmp", ""),
        (".c", "-O2", "CC='clang'"),
    ],
)
def test_counts_are_those_by_hand(source, flags, variables):
    more = 2 if "-O3" in flags else 1  # so that each has samples
    words = " ".join(f"{name} {size} {more * passes}" for name, (size, passes, *_) in HAND.items())
    flow = f"Flow('report', loops, Profile('./$SOURCE {words}', roofline=True), stdin=0)"
    write(program(source, flags, variables) + PASSIVE + flow)
    scons()
    found = {name.split("(")[0]: row for name, row in kernels(read_report()).items()}
    lines = Path("loops" + source).read_text().splitlines()
    for name, (_, passes, points, flops, size) in HAND.items():
        assert found[name]["flops"] == more * passes * points * flops, name
        assert found[name]["bytes"] == pytest.approx(more * passes * points * size, rel=0.01), name
        assert found[name]["file"] == os.path.abspath("loops" + source)
        assert 0 < found[name]["line"] - lines.index(f"KERNEL({name})") < 10
        assert found[name]["seconds"] > 0
    cores = min(2, read_report()["machine"]["cores"])
    assert found["plane"]["threads"] == (cores if "openmp" in flags else 1)
    assert "Roofline" in Path("report.flat.txt").read_text()


def test_fortran_flow_and_nothing_stale():
    write(program(".f90", "-O3 -fopenmp") + "Flow('a.txt', loops, './$SOURCE', stdin=0)")
    scons()
    before = contents()
    assert "Ceilings for 1 thread" in scons("profile=1", "roofline=1").stdout
    triad = max(workflow()["kernels"], key=lambda row: row["flops"])
    assert triad["flops"] == 200000 * 2003 * 2
    assert triad["bytes"] == pytest.approx(200000 * 2003 * 24, rel=0.01)
    assert (triad["vector_bytes"], triad["memory_bytes"]) == (16, 0)
    assert "aside" not in scons("profile=1", "roofline=1").stdout
    assert contents() == before
    scons("-q")
    assert report("profile", "profile")["kernels"] == workflow()["kernels"]
    assert "kernels" not in report("--to=0.01", "profile")
    scons("-c", "profile=1")
    assert not os.path.exists("profile")


def test_bounds_and_what_is_not_counted():
    largest = max(level["bytes"] for level in json.loads(sfprof("ceilings", "1").stdout)["levels"])
    length = int(largest / 3)  # so the three arrays take four times that
    passes = max(600000000 // length, 2)
    words = f"radius 1000 40 chain 1000 30000 triad {length} {passes} gammas 1000 1500"
    flow = f"Flow('report', loops, Profile('./$SOURCE {words}', output='out.txt'), stdin=0)"
    write(program(".c", "-O3") + flow)
    scons()
    before = Path("out.txt").stat().st_mtime_ns
    edit("output=", "roofline=True, output=")
    scons()
    assert Path("out.txt").stat().st_mtime_ns == before
    found = kernels(read_report())
    assert (found["chain"]["bound"], found["chain"]["memory_bytes"]) == ("latency", 0)
    assert found["triad"]["memory_bytes"] == pytest.approx(found["triad"]["bytes"], rel=0.1)
    # Its eight rows stay in the first caches: of a point's 52 bytes, only 8 come from beyond.
    rows = json.loads(Path("report.prof/roofline.json").read_text())["kernels"]
    radius = next(row for row in rows if row["function"] == "radius")
    assert radius["traffic"][1] < 0.3 * radius["bytes"]
    assert uncounted(read_report())["libm.so.6"] == "code that was not built again"
    scons("-q")
    scons("-c")
    assert not os.path.exists("report.prof")


def test_flows_that_cannot_be_counted_are_named():
    flows = """
Flow('random.txt', loops, '/bin/sh noisy ./$SOURCE', stdin=0)
Flow('installed.txt', None, '/bin/echo')
lto = Environment().Program('lto', Object('lto.o', 'loops.c'), LINKFLAGS='-flto', LIBS=['m'])
Flow('lto.txt', lto, './$SOURCE', stdin=0)
"""
    write(program(".c", "-O2") + flows)
    Path("noisy").write_text("$1 chain 1000 20000; date +%N")
    assert "Not counted at all" in scons("profile=1", "roofline=1").stdout
    assert workflow()["kernels"] == []
    assert uncounted(workflow()) == {
        "random.txt": "its output differs from run to run, and so may its work",
        "installed.txt": "an installed program, which needs source=DIR",
        "lto.txt": "it cannot be built for counting: it is built with -flto",
    }


def test_an_installed_program_and_its_shared_library():
    tree, prefix = (Path.cwd().with_name(Path.cwd().name + end) for end in ("-tree", "-usr"))
    write(
        f"""
        env = Environment(CCFLAGS='-O2', LIBS=['m'])
        env.SharedLibrary('work', 'loops.c', CPPDEFINES={{'main': 'work'}})
        main = env.Program('sfloops', 'main.c', LIBS=['work'], LIBPATH='.', RPATH={str(tree)!r})
        Default(env.Install('{prefix}', main))
        """,
        name=tree / "SConstruct",
    )
    shutil.copy(HERE / "loops.c", tree)
    (tree / "main.c").write_text(
        "int work(int, char **);\nint main(int n, char **v) { return work(n, v); }"
    )
    scons("-C", tree, site=None)
    write(START + "Flow('a.txt', None, 'loops triad 2003 100000')")
    scons(
        "profile=1",
        "roofline=1",
        f"source={tree}",
        env={"PATH": f"{prefix}:{environment()['PATH']}"},
    )
    triad = kernels(workflow())["triad"]
    assert (triad["flops"], triad["file"]) == (2003 * 100000 * 2, str(tree / "loops.c"))


@pytest.mark.parametrize(
    ("words", "argument", "message"),
    [
        (["roofline=1"], "False", "roofline=1 needs profile=1"),
        (["profile=1", "roofline=maybe"], "False", "roofline=maybe is not understood"),
        ([], "'yes'", "roofline='yes' is neither True nor False"),
    ],
)
def test_misuse(words, argument, message):
    write(START + f"Flow('report', None, Profile('/bin/echo', roofline={argument}))")
    assert message in error_line(scons(*words, status=2))


def test_many_uncounted_parts_are_read_in_linear_time():
    sfprof("record", "--", "true")
    parts = [{"name": str(i % 150000), "reason": "r", "seconds": 1} for i in range(150001)]
    held = {"format": 1, "flow": "a", "cpu_seconds": len(parts), "uncounted": parts}
    Path("sfprof.data/roofline.json").write_text(json.dumps(held))
    done = sfprof(
        "report", "-f", "json", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (3, 3))
    )
    listed = json.loads(done.stdout)["roofline"]["uncounted"]
    assert (len(listed), listed[0]) == (150000, {"name": "0", "reason": "r", "seconds": 2})
