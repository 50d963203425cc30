"""How far each profiler's shares are from the truth. These are long runs, so each is made once."""

from typing import Dict, Sequence

from profilers import build, recorders, self_seconds, total_seconds
from timing import PROGRAMS, clear_recordings, heading, row, run

SAMPLERS = ("sfprof", "glibc -pg", "perf", "gperftools")


def worst_error(seen: Dict[str, float], whole: float, truth: Dict[str, float]) -> float:
    """In points, over the functions whose true share is known."""
    return max(100 * abs(seen.get(name, 0) / whole - share) for name, share in truth.items())


def known_shares(_rounds: int, seconds: int = 10, samplers: Sequence[str] = SAMPLERS) -> None:
    build(f"'{PROGRAMS}/shares.c'")
    heading(f"Worst error of a function's share, in points, on {seconds} s that time themselves")
    for name in samplers:
        clear_recordings()
        lines = [line.split() for line in run(recorders(str(seconds))[name]).splitlines()]
        whole = sum(float(own) for _, own, _ in lines)
        true_self = {function: float(own) / whole for function, own, _ in lines}
        true_total = {function: float(total) / whole for function, _, total in lines}
        own = self_seconds(name)
        seen = sum(own.values())
        row(
            name,
            f"self {worst_error(own, seen, true_self):5.2f}   "
            f"total {worst_error(total_seconds(name), seen, true_total):5.2f}   "
            f"saw {seen:.2f} of {whole:.2f} s",
        )


def long_shares(rounds: int) -> None:
    known_shares(rounds, 60, ["sfprof"])


def call_heavy(_rounds: int) -> None:
    build(f"'{PROGRAMS}/call_heavy.c'")
    functions = ("weights", "interpolate", "stretch", "stack")

    def shares(name: str, command: str) -> Dict[str, float]:
        """Of the time in the program's own functions, so without any hook's."""
        clear_recordings()
        run(command)
        own = self_seconds(name)
        return {f: own.get(f, 0) / sum(own.get(each, 0) for each in functions) for f in functions}

    commands = recorders("")
    truth = shares("perf", commands["perf"])
    heading(
        "Worst error of a self share, in points, on a call-heavy program, against perf without -pg"
    )
    row("the truth", "  ".join(f"{name} {100 * share:.1f}%" for name, share in truth.items()))
    for label, name, command in (
        ("sfprof without -pg", "sfprof", "sfprof record -- ./plain"),
        ("sfprof", "sfprof", commands["sfprof"]),
        ("glibc -pg", "glibc -pg", commands["glibc -pg"]),
    ):
        row(label, f"{worst_error(shares(name, command), 1, truth):.2f}")
