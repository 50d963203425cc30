"""A recording opens later, elsewhere, and when part of it is damaged."""

import gzip
import json
import os
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from sources import PROGRAMS, copied

from support.tools import SFPROF, build, patched, record, report, run, sfprof

DATA = Path("sfprof.data")
STORED = Path(__file__).parent / "format-1"


def process_file():
    return next(DATA.glob("*.sfp"))


def refusal(*words):
    done = sfprof("report", *words, status=1)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    return line


def rebuild(source):
    source.write_text(source.read_text().replace("i < 1000", "i < 2000").replace(" b(", " c("))
    return build(source)


def test_a_stored_version_1_recording_opens_whole():
    shutil.copytree(STORED / "recording", DATA)
    result = report()
    expected = json.loads((STORED / "report.json").read_text())

    def holds(now, then):
        """Later releases may add fields."""
        if isinstance(then, dict):
            return all(holds(now[key], then[key]) for key in then)
        if isinstance(then, list):
            return len(now) == len(then) and all(map(holds, now, then))
        return now == (pytest.approx(then) if isinstance(then, float) else then)

    assert [key for key in expected if not holds(result[key], expected[key])] == []
    assert result.function("fd_kernel")["calls"] == 200


def test_it_opens_the_same_after_the_binary_is_rebuilt_or_gone_and_the_folder_moved():
    source = copied("graph.c")
    record(build(source))
    before = report()
    program = rebuild(source)
    assert report() == before
    program.unlink()
    DATA.rename("elsewhere")
    assert report("elsewhere") == before


def test_a_run_by_hand_keeps_its_names_past_a_relink():
    source = copied("graph.c")
    run(build(source))
    rebuild(source)
    assert report().function("b")["calls"] == 1000


def test_unstored_names_of_a_rebuilt_binary_are_refused_and_never_wrong():
    source = copied("graph.c")
    sfprof("record", "--no-names", "--", build(source))
    shutil.rmtree("sfprof.data/kept")
    program = rebuild(source)
    result = report()
    assert any(f"{program}: not the build that was recorded" in w for w in result["warnings"])
    own = [row["name"] for row in result["functions"] if row["module"] == "graph"]
    assert {name.partition("+0x")[0] for name in own} - {"<unsampled>"} == {"graph"}


def test_the_newest_build_is_taken_and_the_rest_is_said_to_be_left_out():
    source = copied("graph.c")
    record(build(source))
    record(rebuild(source))
    result = report()
    assert (result["runs"], result.function("a")["calls"]) == (1, 2100)
    assert result["warnings"][0].startswith("left out 1 run (0.2")


def test_a_read_only_folder_opens():
    sfprof("record", "--no-names", "--", build(PROGRAMS / "graph.c"))
    run("chmod", "-R", "a-w", DATA)
    # Root may write anywhere, until it gives that up.
    humble = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = run(*humble, SFPROF, "report", "--format=json")
    assert "descend" in [function["name"] for function in json.loads(done.stdout)["functions"]]
    assert (done.stderr, (DATA / "names").exists()) == ("", False)


def test_records_that_end_together_lose_no_names():
    program = build(PROGRAMS / "loops.c")
    kinds = ["stencil", "sum", "filter"] * 2
    records = [subprocess.Popen([SFPROF, "record", "--", program, kind]) for kind in kinds]
    assert [process.wait() for process in records] == [0] * len(kinds)
    program.unlink()
    result = report()
    assert (result["runs"], result["warnings"]) == (6, [])
    assert {row["name"] for row in result["functions"][:3]} == set(kinds)


def first_chunk(data):
    return struct.unpack_from("<I", data, 12)[0]


DAMAGE = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[:300],
    "not an sfprof process file": lambda data: b"n1=100 n2=3\n" * 100,
    "newer than this sfprof": lambda data: patched(data, 8, "<I", 2),
    "impossible size": lambda data: patched(data, first_chunk(data) + 8, "<Q", 1 << 60),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_file_is_named_with_its_cause_and_skipped_among_good_ones(cause):
    program = build(PROGRAMS / "twin_first.c", PROGRAMS / "twin_second.c")
    record(program)
    bad = process_file()
    bad.write_bytes(DAMAGE[cause](bad.read_bytes()))
    assert refusal().startswith(f"sfprof: {bad}: ")
    assert cause in refusal()

    record(program)
    done = sfprof("report", "--format=json")
    assert f"warning: skipped {bad}: " in done.stderr
    assert json.loads(done.stdout)["runs"] == 1


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: gzip.compress(b'{"routines": [{}]}')]
)
def test_damaged_names_are_read_again_from_the_binary(damage):
    record(build(PROGRAMS / "graph.c"))
    for path in DATA.glob("names/*"):
        path.write_bytes(damage(path.read_bytes()))
    result = report()
    assert result.function("a")["calls"] == 1100
    assert all("damaged" in warning for warning in result["warnings"]) and result["warnings"]


def test_what_is_not_a_recording_is_refused_by_name():
    assert "sfprof.data: No such file" in refusal()
    DATA.mkdir()
    assert "holds no recorded process" in refusal()
    Path("gmon.out").write_bytes(b"gmon")
    assert "sfprof gprof" in refusal("gmon.out")


def test_a_failed_report_leaves_the_old_file():
    record(build(PROGRAMS / "graph.c"))
    Path("old.txt").write_text("old")
    assert "holds no Flows" in refusal("--format=workflow", "-o", "old.txt")
    assert [path.read_text() for path in Path().glob("old.txt*")] == ["old"]
    assert "No space left" in refusal("-o", "/dev/full")


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
@pytest.mark.parametrize("replace", ["rebuilt", "overwritten"])
def test_names_outlive_a_kill_and_a_rebuild(flags, replace):
    source = copied("graph.c")
    program = build(source, *flags, counted=False)
    record("sh", "-c", '"$0"; kill -9 $PPID', program, status=-9)
    if replace == "rebuilt":
        rebuild(source)
    else:
        program.write_bytes(b"")
    result = report()
    assert result.function("descend")["total_seconds"] == pytest.approx(0.2, abs=0.03)
    assert not [warning for warning in result["warnings"] if "graph" in warning]


def test_copies_of_binaries_go_once_their_names_are_stored():
    program = build(copied("graph.c"))
    record(program, folder="named")
    sfprof("record", "--no-names", "-o", "unnamed", "--", program)
    assert (Path("named/kept").exists(), Path("unnamed/kept").exists()) == (False, True)
    report("unnamed")
    assert not Path("unnamed/kept").exists()


@pytest.mark.parametrize("first", [["a", "b"], ["--program=graph", "a", "b"], ["."]])
def test_each_folder_gets_its_own_names_from_any_first_report(first):
    programs = {"a": build(copied("graph.c")), "b": build(copied("tails.c"))}
    for folder, program in programs.items():
        sfprof("record", "--no-names", "-o", folder, "--", program)
    report(*first)
    for folder, program in programs.items():
        program.unlink()
        shutil.rmtree(f"{folder}/kept", ignore_errors=True)
    for folder, other in ["ab", "ba"]:
        assert report(folder)["warnings"] == []
        stored = b"".join(gzip.decompress(p.read_bytes()) for p in Path(folder, "names").iterdir())
        assert f"{programs[other].name}.c".encode() not in stored


def test_one_build_under_two_names_keeps_the_names_of_both():
    family = build(PROGRAMS / "family.c", "-D_GNU_SOURCE", "-pthread")
    shutil.copy(family, "twin")
    record("sh", "-c", "./family rest; ./twin none; true")
    family.unlink()
    os.unlink("twin")
    result = report()
    assert {row["module"]: row["calls"] for row in result.named("main")} == {"family": 1, "twin": 1}
    assert not [warning for warning in result["warnings"] if "were not stored" in warning]
