"""What reading a recording costs."""

import json
import shutil
import struct
import subprocess
from pathlib import Path
from typing import Dict, Sequence

from profilers import MODELLER, build, recorders
from timing import heading, interleave, row, run, spread, table, wall_seconds

REAL_SHOTS = 10
# Where a process file holds birth_ticks and start_ns; see docs/formats.md.
HEADER_TIMES = (32, 56)


def one_run(rounds: int) -> None:
    build(MODELLER)
    run("sfvellayers > vel.rsf")
    for name in ("sfprof", "perf", "gperftools", "glibc -pg"):
        run(recorders("< vel.rsf > dd.rsf")[name])
    commands = {
        "sfprof": "sfprof report",
        "gprof": "gprof glibc",
        "perf": "perf report --stdio",
        "gperftools": "google-pprof --text plain cpu.prof",
    }
    results = interleave(commands, rounds, wall_seconds)
    table("Wall seconds to report on one run of sffdtd2d", results, "sfprof", 3)


def copy_shot(source: Path, folder: Path, number: int) -> None:
    """Adds a recorded shot to a folder as a new run, a minute later for each number."""
    (path,) = source.glob("runs/*.json")
    record = json.loads(path.read_text())
    old, new = record["id"], f"{number:016x}"
    later = number * 60 * 10**9
    record.update(id=new, flow=f"shot{number}.rsf", start_ns=record["start_ns"] + later)
    (folder / "runs" / f"{new}.json").write_text(json.dumps(record))
    for path in source.glob("*.sfp"):
        data = bytearray(path.read_bytes().replace(old.encode(), new.encode()))
        for offset in HEADER_TIMES:
            struct.pack_into("<Q", data, offset, struct.unpack_from("<Q", data, offset)[0] + later)
        (folder / f"{number}-{path.name}").write_bytes(data)


def peak_megabytes(command: str) -> float:
    words = ["/usr/bin/time", "-f", "%M", *command.split()]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    return float(done.stderr.split()[-1]) / 1000


def surveys(*counts: int) -> Dict[int, Path]:
    """A recording of so many shots, for each count."""
    build(MODELLER)
    run("sfvellayers > vel.rsf")
    for shot in range(REAL_SHOTS):
        flow = f"./ours sx={0.3 * shot} < vel.rsf > dd.rsf"
        run(f"sfprof record -o real{shot} --flow=shot --no-names -- sh -c '{flow}'")
    folders = {count: Path(f"survey{count}") for count in counts}
    for count, folder in folders.items():
        (folder / "runs").mkdir(parents=True)
        for number in range(count):
            copy_shot(Path(f"real{number % REAL_SHOTS}"), folder, number)
        if f"{count} runs" not in run(f"sfprof report {folder}"):
            raise SystemExit(f"bench/run: {folder} does not read as {count} runs")
    return folders


def shots(rounds: int, counts: Sequence[int] = (1000, 10000)) -> None:
    commands = {}
    for count, folder in surveys(*counts).items():
        every = " ".join(f"-f {kind} -o out.{kind}" for kind in ("workflow", "json", "html"))
        commands[f"{count} shots, text"] = f"sfprof report {folder}"
        commands[f"{count} shots, JSON and HTML"] = f"sfprof report {every} {folder}"
    heading(f"Wall seconds and peak megabytes to report on copies of {REAL_SHOTS} recorded shots")
    for name, values in interleave(commands, rounds, wall_seconds).items():
        row(name, f"{spread(values, 3):<32} {peak_megabytes(commands[name]):.0f}")


def many_shots(rounds: int) -> None:
    """It needs 9 GB of disk."""
    shots(rounds, [100000])


def make_call_tree(name: str, functions: int) -> None:
    """Builds and runs a program in which function n calls 2n + 1 and 2n + 2, with stock -pg."""
    lines = [".text", ".globl main"]
    for n in range(functions):
        label = f"f{n}" if n else "main"
        callees = [f"call f{callee}" for callee in (2 * n + 1, 2 * n + 2) if callee < functions]
        lines += [f".globl {label}", f".type {label}, @function", ".p2align 4", f"{label}:"]
        lines += ["push %rbp", "mov %rsp, %rbp", "call *mcount@GOTPCREL(%rip)", *callees]
        lines += [f"mov ${10**9 // functions}, %eax", "1: dec %eax", "jnz 1b", "pop %rbp", "ret"]
        lines += [".nops 100", f".size {label}, . - {label}"]  # glibc sizes its table by the text
    Path(f"{name}.s").write_text("\n".join([*lines, '.section .note.GNU-stack,""\n']))
    run(f"gcc -pg {name}.s -o {name} && ./{name} && mv gmon.out {name}.gmon")


def gprof(rounds: int) -> None:
    make_call_tree("large", 50000)
    make_call_tree("medium", 5000)
    Path("many").mkdir()
    for number in range(1000):
        shutil.copy("medium.gmon", f"many/{number}")
    for title, words in (
        ("50,000 functions", "-b large large.gmon"),
        ("1,000 files of 5,000 functions, summed", "-b medium many/*"),
    ):
        commands = {"gprof": f"gprof {words}", "sfprof gprof": f"sfprof gprof {words}"}
        table(f"Wall seconds for {title}", interleave(commands, rounds, wall_seconds), "gprof", 3)
