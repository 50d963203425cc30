"""A Flow's record ends by packing its files, and they read as they did loose."""

import gzip
import os
import resource
import shutil
import signal
import struct
import subprocess
from pathlib import Path

import pytest
from sources import PROGRAMS

from support.packs import pack_contents, read_pack
from support.tools import SFPROF, build, report, run, sfprof

PACKED = ["record", "--no-names", "--pack", "--flow=shot"]


def record_packed(folder, script, **options):
    return sfprof(*PACKED, "-o", folder, "--", "sh", "-c", script, **options)


def suffixes(folder):
    return sorted(path.suffix for path in Path(folder).iterdir())


def unpack(pack, folder):
    Path(folder, "runs").mkdir(parents=True)
    for name, data in read_pack(pack).items():
        Path(folder, "runs" * name.endswith(".json"), name).write_bytes(data)


def test_a_pack_reads_as_its_members_do_and_counts_once_beside_them():
    record_packed("packed", f"{build(PROGRAMS / 'graph.c')} | cat")
    packed = report("packed")
    assert suffixes("packed") == [".sfnames", ".sfpack"]
    assert (packed.function("a")["calls"], packed["warnings"]) == (1100, [])
    (pack,) = Path("packed").glob("*.sfpack")
    unpack(pack, "loose")
    assert report("loose") == packed
    shutil.copy(pack, "loose")
    assert report("loose") == packed


def test_flows_share_their_names_and_each_opens_alone():
    program = build(PROGRAMS / "graph.c")
    for folder in ("one", "two"):
        record_packed(f"flows/{folder}", program)
    record_packed("flows/other", f"{build(PROGRAMS / 'loops.c')} sum")
    report("flows")
    stored = {path: path.stat().st_ino for path in Path("flows").rglob("*.sfnames")}
    assert (len(stored), len(set(stored.values()))) == (3, 2)
    program.unlink()
    shutil.copytree("flows/two", "alone")
    result = report("alone")
    assert (result.function("a")["calls"], result["warnings"]) == (1100, [])
    assert "descend" in sfprof("top", "--once", "alone").stdout
    assert report("flows")["warnings"] == []
    assert set(Path("flows").rglob("*.sfnames")) == set(stored)


def test_a_process_that_outlives_the_record_goes_on_recording():
    os.mkfifo("go")
    os.mkfifo("ready")
    os.mkfifo("done")
    late = f"(echo > ready; read line < go; {build(PROGRAMS / 'graph.c')}) > done 2>&1"
    with subprocess.Popen(["cat", "done"]):
        record_packed("flow", f"{late} & read line < ready")
        assert suffixes("flow").count(".sfp") == 1
        Path("go").write_text("\n")
    assert report("flow").function("a")["calls"] == 1100


def test_many_processes_fill_several_packs():
    record_packed("flow", "for i in $(seq 1500); do /bin/true; done")
    assert set(suffixes("flow")) == {".sfpack"} and len(suffixes("flow")) > 1
    assert [each["program"] for each in report("flow")["processes"]].count("true") == 1500


def test_files_stay_where_their_pack_does_not_fit():
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    script = "for i in $(seq 400); do /bin/true; done; exit 3"
    record_packed("flow", script, preexec_fn=limit, status=3)
    assert set(suffixes("flow")) <= {".sfp", ""}
    assert [each["program"] for each in report("flow")["processes"]].count("true") == 400


def test_a_report_misses_nothing_while_records_are_packed():
    record_packed("flows/first", "true")
    each = f"{SFPROF} {' '.join(PACKED)} -o flows/$i -- sh -c 'true | true | true'"
    with subprocess.Popen(["sh", "-c", f"for i in $(seq 150); do {each}; done"]) as writer:
        while writer.poll() is None:
            warnings = report("flows")["warnings"]
            assert not [line for line in warnings if "No such file" in line]
    assert report("flows")["runs"] == 151


def oversized(members):
    data = pack_contents(members)
    return gzip.compress(data[:16] + struct.pack("<Q", 2**64 - 8) + data[24:])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda members: gzip.compress(pack_contents(members))[:-40], "truncated"),
        (lambda members: b"", "truncated"),
        (lambda members: gzip.compress(b"SFPACK2\n"), "newer"),
        (lambda members: gzip.compress(pack_contents({"../a.sfp": b""})), "damaged"),
        (oversized, "damaged"),
    ],
)
def test_a_damaged_pack_is_skipped_and_leaves_counts_unknown(spoil, cause):
    program = build(PROGRAMS / "graph.c")
    for folder in ("one", "two"):
        record_packed(f"flows/{folder}", program)
    (pack,) = Path("flows/two").glob("*.sfpack")
    pack.write_bytes(spoil(read_pack(pack)))
    result = report("flows")
    (warning,) = result["warnings"]
    assert str(pack) in warning and cause in warning
    assert (result.function("a")["calls"], result.function("a")["calls_at_least"]) == (None, 1100)


def test_damaged_names_are_found_again_in_the_binary():
    record_packed("flow", build(PROGRAMS / "graph.c"))
    report("flow")
    (names,) = Path("flow").glob("*.sfnames")
    run("truncate", "-s", "100", names)
    result = report("flow")
    assert result.function("a")["calls"] == 1100 and str(names) in result["warnings"][0]
