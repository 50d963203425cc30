"""Profile(try_flags=...): times a program built with each set of flags, and compares its output."""

import contextlib
import json
import os
import statistics
import subprocess
from typing import Any, Dict, Iterator, List, Optional

from ..base import dataset, home, invocation, shell
from ..base.invocation import Stop
from ..base.nodes import Node, Step, declare, refuse
from ..counting.variant import Variant, is_program
from ..isolation.aside import Outcome, Refusal, Workspace
from .job import Job
from .request import Declaration

_ROUNDS = 5


class Trial:
    def __init__(
        self, declaration: Declaration, job: Job, targets: List[Node], after: Node
    ) -> None:
        env = declaration.env
        self._targets = targets
        self._rounds = declaration.profile.repeat or _ROUNDS
        # The first variant is the SConstruct's own build, but never with -pg.
        self._flags = ["", *declaration.profile.try_flags]
        folder = targets[0].dir.Dir(os.path.splitext(targets[0].name)[0])
        programs = [node for node in job.inputs() if is_program(node)]
        self._job = job
        self._builds: List[Dict[Node, Node]] = []
        for index, flags in enumerate(self._flags):
            variant = Variant(folder.Dir(str(index)), SFPROF_DISABLE=True, SFPROF_TRIAL_FLAGS=flags)
            self._builds.append({node: variant.of(node) for node in programs})
        step = Step(
            self._run,
            lambda: f"sfprof trial: {len(self._flags)} builds, {self._rounds} rounds",
            lambda: repr([job.signature(), self._flags, self._rounds]),
        )
        inputs = [node for node in job.inputs() if node not in programs]
        declare(
            env, targets, inputs + [new for each in self._builds for new in each.values()], step
        )
        # A new recording removes every report, and the two must not compete for the machine.
        env.Depends(targets, after)
        env.Clean(targets, folder)
        if not programs:
            refuse(after, "try_flags= needs a program that this build makes with Program()")

    @contextlib.contextmanager
    def _try(self, workspace: Workspace, index: int) -> Iterator[Outcome]:
        programs = {
            old.get_abspath(): new.get_abspath() for old, new in self._builds[index].items()
        }
        try:
            with workspace.run(self._job.command(), programs, script=self._job.script) as outcome:
                if outcome.status != 0:
                    label = _label(self._flags[index])
                    raise Stop(f"the build with {label} {shell.ending(outcome.status)}")
                yield outcome
        except Refusal as refusal:
            raise Stop(f"try_flags= cannot run the command aside: {refusal}") from None

    def _run(self) -> None:
        count = len(self._flags)
        seconds: List[List[float]] = [[] for _ in range(count)]
        changes: List[Optional[float]] = [None] * count
        # The first run fills the caches, and gives the outputs to compare with.
        with Workspace() as workspace, self._try(workspace, 0) as first:
            for turn in range(self._rounds):
                # Each round starts with another build, so that none always follows the same one.
                for index in ((turn + step) % count for step in range(count)):
                    with self._try(workspace, index) as outcome:
                        seconds[index].append(outcome.seconds)
                        if turn == self._rounds - 1:
                            changes[index] = _change(first, outcome)
        rows = [_row(*each, seconds[0]) for each in zip(self._flags, seconds, changes)]
        text = _table(rows, self._rounds)
        with open(self._targets[0].get_abspath(), "w", encoding="utf-8") as stream:
            stream.write(text)
        with open(self._targets[1].get_abspath(), "w", encoding="utf-8") as stream:
            json.dump({"format": 1, "rounds": self._rounds, "variants": rows}, stream, indent=1)
        invocation.show(text.encode())


def _change(before: Outcome, after: Outcome) -> Optional[float]:
    pairs = zip(before.outputs, after.outputs)
    changes = [dataset.largest_change(old, new) for old, new in pairs if old and new]
    known = [change for change in changes if change is not None]
    return max(known) if known and len(known) == len(changes) else None


def _label(flags: str) -> str:
    return flags or "its own flags"


def _row(
    flags: str, seconds: List[float], change: Optional[float], own: List[float]
) -> Dict[str, Any]:
    times = [repr(time) for pair in zip(own, seconds) for time in pair]
    judged = json.loads(subprocess.check_output([home.analyzer(), "rounds", *times]))
    return {"flags": flags, "seconds": seconds, **judged, "largest_change": change}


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
        noise = row is not rows[0] and not row["significant"]
        lines.append(
            f"{statistics.median(row['seconds']):9.3f} {row['speedup']:9.2f} {spread:>13}"
            f" {shown:>14}  {_label(row['flags'])}{' (within noise)' if noise else ''}"
        )
    lines += ["", "Output change: the largest change in a sample, over the largest sample."]
    return "\n".join(lines) + "\n"
