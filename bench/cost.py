"""What recording costs the program."""

import os
import re
import shutil
import sys
from typing import Dict, Sequence

from profilers import GPERFTOOLS, MODELLER, PERF, UFTRACE, build, prefix, recorders, sfprof_report
from timing import (
    PROGRAMS,
    above,
    clear_recordings,
    cpu_seconds_together,
    heading,
    interleave,
    row,
    run,
    spread,
    table,
    timed,
    wall_seconds,
)

CALLS = 100_000_000
# uftrace logs every call.
TRACED_CALLS = 2_000_000
STARTS = 20
THREADS = 200


def printed(command: str) -> float:
    clear_recordings()
    return float(run(command))


def calls(rounds: int) -> None:
    build(f"'{PROGRAMS}/calls.c'")
    run(f"gcc -shared '{PROGRAMS}/empty_hook.S' -o libempty.so")
    run(f"gcc -O2 -pg -mfentry -c '{PROGRAMS}/calls.c' -o calls.o")
    run("gcc -pthread calls.o ./libempty.so -o empty")
    for threads in (1, 2):
        words = f"{threads} {CALLS}"
        commands = {
            "plain": f"./plain {words}",
            "sfprof": f"sfprof record -- ./ours {words}",
            "empty hook": f"./empty {words}",
            "glibc -pg": f"./glibc {words}",
            "uftrace": f"{UFTRACE} ./glibc {threads} {TRACED_CALLS}",
        }
        added = above(interleave(commands, rounds, printed), "plain")
        table(f"Nanoseconds added to a call, {threads} thread(s)", added, "glibc -pg")
        ratios = [ours / empty for ours, empty in zip(added["sfprof"], added["empty hook"])]
        row("sfprof to empty hook", spread(ratios, 3))

        printed(commands["sfprof"])
        ours = sum(f["calls"] for f in sfprof_report()["functions"] if f["name"].startswith("leaf"))
        printed(commands["glibc -pg"])
        theirs = sum(map(int, re.findall(r"(\d+) +[\d.]+ +[\d.]+ +leaf", run("gprof -bp glibc"))))
        for name, counted in (("sfprof", ours), ("glibc -pg", theirs)):
            row(f"calls lost by {name}", f"{threads * CALLS - counted} of {threads * CALLS}")


def malloc(rounds: int) -> None:
    build(f"'{PROGRAMS}/blocks.c'")
    commands = {"plain": "./plain", "sfprof": "sfprof record -- ./plain"}
    heading("Nanoseconds added to a small malloc and its free")
    row("sfprof", spread(above(interleave(commands, rounds, printed), "plain")["sfprof"]))


def modeller(rounds: int) -> None:
    build(MODELLER)
    run("sfvellayers > vel.rsf")
    for threads in (1, 2):
        commands = {
            name: f"OMP_NUM_THREADS={threads} {command}"
            for name, command in recorders("nt=3000 < vel.rsf > dd.rsf").items()
        }
        title = f"Wall seconds of sffdtd2d nt=3000, {threads} thread(s), the whole command"
        table(title, interleave(commands, rounds, timed), "plain", 3)


def beside(plain: str, others: Dict[str, str], threads: int, rounds: int) -> None:
    """Sharing the same cores, two runs suffer alike from a host whose speed wanders."""
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:threads]))
    pinned = f"OMP_NUM_THREADS={threads} OMP_WAIT_POLICY=passive taskset -c {cores}"
    for name, command in others.items():
        ratios = []
        for _ in range(rounds):
            clear_recordings()
            base, other = cpu_seconds_together([f"{pinned} {plain}", f"{pinned} {command}"])
            ratios.append(other / base)
        row(name, f"{spread(ratios, 4)} of {base:.1f} s")


def side_by_side(rounds: int, steps: int = 3000, teams: Sequence[int] = (1, 2)) -> None:
    build(MODELLER)
    run("sfvellayers > vel.rsf")
    words = f"nt={steps} < vel.rsf > dd.rsf"
    others = {
        "sfprof": f"sfprof record -- ./ours {words}",
        "without counts or names": f"sfprof record --no-names -- ./plain {words}",
        "plain": f"./plain {words}",
    }
    for threads in teams:
        heading(
            f"CPU time of sffdtd2d nt={steps}, {threads} thread(s), over a plain run's beside it"
        )
        beside(f"./plain nt={steps} < vel.rsf > plain.rsf", others, threads, rounds)


def short_run(rounds: int) -> None:
    side_by_side(rounds, 900, [1])


def long_run(_rounds: int) -> None:
    side_by_side(1, 50000, [1])


def python(rounds: int) -> None:
    for words in ("200 2000", "1000 1000 numpy", "300 15000 numpy", "100 150000 numpy"):
        plain = f"{sys.executable} '{PROGRAMS}/stencil.py' {words}"
        heading(f"CPU time of stencil.py {words}, over a plain run's beside it")
        beside(plain, {"sfprof": f"sfprof record -- {plain}"}, 1, rounds)


def process(rounds: int) -> None:
    build(f"'{PROGRAMS}/threads.c'")
    under_record = "SFPROF_DIR=$PWD/sfprof.data SFPROF_RECORD=bench"
    starts = {
        "plain": "./plain",
        "sfprof, linked, by hand": "./ours",
        "sfprof, preloaded": f"{under_record} LD_PRELOAD={prefix()}/lib/libsfprof.so ./plain",
        "sfprof record, with names": "sfprof record -- ./plain",
        "glibc -pg": "./glibc",
        "gperftools": f"{GPERFTOOLS[len('env ') :]} ./plain",
        "perf": f"{PERF} ./plain",
        "uftrace": f"{UFTRACE} ./glibc",
    }
    commands = {
        name: "mkdir sfprof.data; " + "; ".join([start] * (1 if name == "perf" else STARTS))
        for name, start in starts.items()
    }
    results = interleave(commands, rounds, timed)
    results["perf"] = [STARTS * value for value in results["perf"]]
    heading("Milliseconds added to a process that does nothing")
    for name, values in above(results, "plain", 1000 / STARTS).items():
        row(name, spread(values))


def workflow(rounds: int) -> None:
    def from_clean(command: str) -> float:
        shutil.rmtree("project", ignore_errors=True)
        shutil.copytree(PROGRAMS / "project", "project")
        return wall_seconds(f"cd project && OMP_NUM_THREADS=1 {command}")

    scons = f"scons --site-dir={prefix()}/share/sfprof/site_scons"
    commands = {"scons": scons, "scons profile=1": f"{scons} profile=1"}
    results = interleave(commands, rounds, from_clean)
    table("Wall seconds of a workflow of 50 small Flows, report included", results, "scons", 3)


def size(rounds: int) -> None:
    build(MODELLER)
    run("sfvellayers > vel.rsf")
    heading("Kilobytes on disk for one run of sffdtd2d")
    files = {
        "sfprof": "sfprof.data",
        "glibc -pg": "gmon.out",
        "perf": "perf.data",
        "gperftools": "cpu.prof",
    }
    for name, path in files.items():
        timed(recorders("< vel.rsf > dd.rsf")[name])
        row(name, run(f"du -sk {path}").split()[0])

    build(f"'{PROGRAMS}/threads.c'")
    commands = {"plain": f"./plain {THREADS}", "sfprof": f"sfprof record -- ./ours {THREADS}"}
    added = above(interleave(commands, rounds, printed), "plain", 1 / THREADS)
    heading(f"Kilobytes of resident memory added to each of {THREADS} threads")
    row("sfprof", spread(added["sfprof"], 0))
