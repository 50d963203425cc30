"""Running contenders in turn, and printing their figures with their spread."""

import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import Callable, Dict, List, Mapping, Sequence

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ROOT / "bench" / "programs"

Rounds = Dict[str, List[float]]


def run(command: str) -> str:
    done = subprocess.run(
        command, shell=True, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"bench/run: '{command}' failed:\n{done.stderr}")
    return done.stdout


def wall_seconds(command: str) -> float:
    start = time.perf_counter()
    run(command)
    return time.perf_counter() - start


def cpu_seconds_together(commands: Sequence[str]) -> List[float]:
    """What the kernel charges each of the commands, which run at the same time."""
    children = [subprocess.Popen(command, shell=True) for command in commands]
    seconds = []
    for child in children:
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode != 0:
            raise SystemExit(f"bench/run: '{child.args!s}' failed")
        seconds.append(usage.ru_utime + usage.ru_stime)
    return seconds


def clear_recordings() -> None:
    for folder in ("sfprof.data", "uftrace.data", "uftrace.data.old"):
        shutil.rmtree(folder, ignore_errors=True)
    for name in ("perf.data", "gmon.out", "cpu.prof"):
        if Path(name).exists():
            Path(name).unlink()


def timed(command: str) -> float:
    """The wall time of a command that records into an empty folder."""
    clear_recordings()
    return wall_seconds(command)


def interleave(commands: Mapping[str, str], rounds: int, measure: Callable[[str], float]) -> Rounds:
    """Each round starts with another contender. One round before them fills the caches."""
    names = list(commands)
    results: Rounds = {name: [] for name in names}
    for turn in range(rounds + 1):
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            results[name].append(measure(commands[name]))
    return {name: values[1:] for name, values in results.items()}


def spread(values: Sequence[float], digits: int = 2) -> str:
    ordered = sorted(values)
    low, middle, high = (ordered[round(q * (len(ordered) - 1))] for q in (0.25, 0.5, 0.75))
    return f"{middle:.{digits}f} [{low:.{digits}f}, {high:.{digits}f}]"


def above(results: Rounds, base: str, scale: float = 1) -> Rounds:
    """What each of the others adds to one contender, round by round."""
    return {
        name: [scale * (value - plain) for value, plain in zip(values, results[base])]
        for name, values in results.items()
        if name != base
    }


def heading(title: str) -> None:
    print(f"\n{title}", flush=True)


def row(name: str, text: str) -> None:
    print(f"  {name:<28} {text}", flush=True)


def table(title: str, results: Rounds, base: str, digits: int = 2) -> None:
    """Prints each figure, and its ratio to that of `base` in the same round."""
    heading(f"{title}; and ratio to {base}")
    for name, values in results.items():
        ratios = [value / other for value, other in zip(values, results[base])]
        row(name, f"{spread(values, digits):<32} {spread(ratios, 3) if name != base else ''}")
