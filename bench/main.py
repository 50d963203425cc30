"""Installs sfprof in a scratch folder, and runs the measures there."""

import argparse
import os
import tempfile
from pathlib import Path

import accuracy
import cost
import operations
import page
import reports
import roofline
from timing import ROOT, run

MEASURES = {
    "calls": cost.calls,
    "malloc": cost.malloc,
    "modeller": cost.modeller,
    "side-by-side": cost.side_by_side,
    "process": cost.process,
    "workflow": cost.workflow,
    "mpi": operations.mpi,
    "cuda": operations.cuda,
    "size": cost.size,
    "report": reports.one_run,
    "shots": reports.shots,
    "many-shots": reports.many_shots,
    "python": cost.python,
    "short-run": cost.short_run,
    "long-run": cost.long_run,
    "long-shares": accuracy.long_shares,
    "page": page.survey,
    "gprof": reports.gprof,
    "shares": accuracy.known_shares,
    "call-heavy": accuracy.call_heavy,
    "roofline-cost": roofline.cost,
    "roofline-ceiling": roofline.ceiling,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("--rounds", type=int, default=9, help="turns that each contender takes")
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    arguments = parser.parse_args()
    for name in arguments.measures:
        if name not in MEASURES:
            parser.error(f"unknown measure '{name}'; choose from {', '.join(MEASURES)}")

    with tempfile.TemporaryDirectory(prefix="sfprof-bench-") as scratch:
        run(f"scons -C '{ROOT}' -j {os.cpu_count()} install prefix={scratch}/prefix")
        os.environ["PATH"] = f"{scratch}/prefix/bin:{os.environ['PATH']}"
        os.environ["DATAPATH"] = "./"
        print("Medians over rounds, with the quartiles in brackets.")
        for name in arguments.measures or MEASURES:
            folder = Path(scratch, name)
            folder.mkdir()
            os.chdir(folder)
            MEASURES[name](arguments.rounds)


if __name__ == "__main__":
    main()
