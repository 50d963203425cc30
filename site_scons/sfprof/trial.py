"""Profile(try_flags=...): times a program built with each set of flags, and compares its output."""

import json
import os
import statistics
import time
from typing import Any, Dict, List, Optional

from . import dataset, shell
from .invocation import Stop
from .job import Job
from .nodes import Node, Step, declare, refuse
from .request import Declaration
from .variant import Variant, is_program

_ROUNDS = 5


class Trial:
    def __init__(
        self, declaration: Declaration, job: Job, targets: List[Node], after: Node
    ) -> None:
        self._env = env = declaration.env
        self._targets = targets
        self._rounds = declaration.profile.repeat or _ROUNDS
        # The first variant is the SConstruct's own build, but never with -pg.
        self._flags = ["", *declaration.profile.try_flags]
        folder = targets[0].dir.Dir(os.path.splitext(targets[0].name)[0])
        programs = [node for node in job.inputs() if is_program(node)]
        self._jobs = []
        for index, flags in enumerate(self._flags):
            variant = Variant(folder.Dir(str(index)), flags)
            changed = job.replacing({node: variant.program(node) for node in programs})
            stem = f"{folder.get_path(env.fs.Top)}-{index}"
            self._jobs.append(changed.into_scratch(changed.made(), stem))
        step = Step(
            self._run,
            lambda: f"sfprof trial: {len(self._flags)} builds, {self._rounds} rounds",
            lambda: repr([job.signature(), self._flags, self._rounds]),
        )
        inputs = dict.fromkeys(node for each in self._jobs for node in each.inputs())
        declare(env, targets, list(inputs), step)
        # A new recording removes every report, and the two must not compete for the machine.
        env.Depends(targets, after)
        env.Clean(targets, folder)
        if not programs:
            refuse(after, "try_flags= needs a program that this build makes with Program()")

    def _time(self, index: int) -> float:
        text = self._jobs[index].plain()
        start = time.perf_counter()
        status = shell.run(self._env, text)
        if status != 0:
            raise Stop(f"the build with {_label(self._flags[index])} {shell.ending(status)}")
        return time.perf_counter() - start

    def _change(self, job: Job) -> Optional[float]:
        changes = [
            dataset.largest_change(before.get_abspath(), after.get_abspath())
            for before, after in zip(self._jobs[0].outputs, job.outputs)
            if os.path.isfile(before.get_abspath()) and os.path.isfile(after.get_abspath())
        ]
        known = [change for change in changes if change is not None]
        return max(known) if known and len(known) == len(changes) else None

    def _run(self) -> None:
        count = len(self._jobs)
        seconds: List[List[float]] = [[] for _ in range(count)]
        try:
            self._time(0)  # fills the caches
            for turn in range(self._rounds):
                # Each round starts with another build, so that none always follows the same one.
                for index in ((turn + step) % count for step in range(count)):
                    seconds[index].append(self._time(index))
            changes = [self._change(job) for job in self._jobs]
        finally:
            for job in self._jobs:
                job.remove(keep=[])
        rows = [_row(*each, seconds[0]) for each in zip(self._flags, seconds, changes)]
        text = _table(rows, self._rounds)
        with open(self._targets[0].get_abspath(), "w", encoding="utf-8") as stream:
            stream.write(text)
        with open(self._targets[1].get_abspath(), "w", encoding="utf-8") as stream:
            json.dump({"format": 1, "rounds": self._rounds, "variants": rows}, stream, indent=1)
        print(text, end="")


def _label(flags: str) -> str:
    return flags or "its own flags"


def _row(
    flags: str, seconds: List[float], change: Optional[float], own: List[float]
) -> Dict[str, Any]:
    ratios = [before / after for before, after in zip(own, seconds)]
    return {
        "flags": flags,
        "seconds": seconds,
        "speedup": statistics.median(ratios),
        "speedup_min": min(ratios),
        "speedup_max": max(ratios),
        "largest_change": change,
    }


def _table(rows: List[Dict[str, Any]], rounds: int) -> str:
    lines = [
        f"Trial of compiler flags: median wall time of {rounds} rounds, without call counting",
        "",
        f"{'seconds':>9} {'speed-up':>9} {'over rounds':>13} {'output change':>14}  flags",
    ]
    for row in rows:
        spread = f"{row['speedup_min']:.2f}-{row['speedup_max']:.2f}"
        change = row["largest_change"]
        shown = "unknown" if change is None else f"{change:.1e}" if change else "none"
        noise = row is not rows[0] and row["speedup_min"] <= 1 <= row["speedup_max"]
        lines.append(
            f"{statistics.median(row['seconds']):9.3f} {row['speedup']:9.2f} {spread:>13}"
            f" {shown:>14}  {_label(row['flags'])}{' (within noise)' if noise else ''}"
        )
    lines += ["", "Output change: the largest change in a sample, over the largest sample."]
    return "\n".join(lines) + "\n"
