"""Profile(try_flags=...): times a program built with each set of flags, and compares its output."""

import json
import os
import shutil
import statistics
from typing import Any, Dict, List

from ..base import dataset, invocation, shell
from ..base.invocation import Stop
from ..base.nodes import Node, Step, declare, refuse
from ..counting.variant import is_program
from ..isolation import trials
from ..isolation.aside import Refusal, Workspace
from ..rebuild.builds import Builds, Recipe
from ..rebuild.cache import BuildFailure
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
        self._folder = targets[0].dir.Dir(os.path.splitext(targets[0].name)[0])
        self._programs = [node for node in job.inputs() if is_program(node)]
        self._job = job
        self._builds = Builds(None)
        step = Step(
            self._run,
            lambda: f"sfprof trial: {len(self._flags)} builds, {self._rounds} rounds",
            lambda: repr([job.signature(), self._flags, self._rounds]),
        )
        declare(env, targets, job.inputs(), step)
        # A new recording removes every report, and the two must not compete for the machine.
        env.Depends(targets, after)
        env.Clean(targets, self._folder)
        if not self._programs:
            refuse(after, "try_flags= needs a program that this build makes with Program()")

    def _build(self, index: int) -> Dict[str, str]:
        """Each is also left in the trial's folder, to be run by hand."""
        built = {}
        for node in self._programs:
            try:
                path = self._builds.build(node.get_abspath(), Recipe(self._flags[index]))
            except BuildFailure as failure:
                raise Stop(f"the build with {_label(self._flags[index])}: {failure}") from None
            place = os.path.relpath(node.get_abspath()).replace("../", "_/")
            copy = os.path.join(self._folder.get_abspath(), str(index), place)
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            built[node.get_abspath()] = shutil.copy(path, copy)
        return built

    def _race(self, workspace: Workspace) -> List[List[trials.Run]]:
        builds = [self._build(index) for index in range(len(self._flags))]
        runs: List[List[trials.Run]] = [[] for _ in builds]
        command, script = self._job.command(), self._job.script
        # The first run fills the caches, and gives the outputs to compare with.
        with workspace.run(command, builds[0], script=script) as first:
            if first.status:
                raise Stop(f"the build with {_label('')} {shell.ending(first.status)}")
            for number in range(self._rounds):
                for index in trials.turns(len(builds), number):
                    run = trials.run(
                        workspace, command, first.outputs, 0, programs=builds[index], script=script
                    )
                    if run.failure:
                        raise Stop(f"the build with {_label(self._flags[index])} {run.failure}")
                    runs[index].append(run)
        return runs

    def _run(self) -> None:
        shutil.rmtree(self._folder.get_abspath(), ignore_errors=True)
        try:
            with Workspace() as workspace:
                runs = self._race(workspace)
        except Refusal as refusal:
            raise Stop(f"try_flags= cannot run the command aside: {refusal}") from None
        rows = [_row(flags, each, runs[0]) for flags, each in zip(self._flags, runs)]
        text = _table(rows, self._rounds)
        with open(self._targets[0].get_abspath(), "w", encoding="utf-8") as stream:
            stream.write(text)
        with open(self._targets[1].get_abspath(), "w", encoding="utf-8") as stream:
            json.dump({"format": 1, "rounds": self._rounds, "variants": rows}, stream, indent=1)
        invocation.show(text.encode())


def _label(flags: str) -> str:
    return flags or "its own flags"


def _row(flags: str, runs: List[trials.Run], own: List[trials.Run]) -> Dict[str, Any]:
    seconds = [run.seconds for run in runs]
    judged = trials.judge([run.seconds for run in own], seconds)._asdict()
    change = dataset.largest([run.change for run in runs])
    return {"flags": flags, "seconds": seconds, **judged, "largest_change": change}


def _table(rows: List[Dict[str, Any]], rounds: int) -> str:
    lines = [
        f"Trial of compiler flags: median wall time of {rounds} rounds, without call counting",
        "",
        f"{'seconds':>9} {'speed-up':>9} {'over rounds':>13} {'output change':>14}  flags",
    ]
    for row in rows:
        spread = f"{row['speedup_min']:.2f}-{row['speedup_max']:.2f}"
        shown = dataset.describe_change(row["largest_change"])
        noise = row is not rows[0] and not row["significant"]
        lines.append(
            f"{statistics.median(row['seconds']):9.3f} {row['speedup']:9.2f} {spread:>13}"
            f" {shown:>14}  {_label(row['flags'])}{' (within noise)' if noise else ''}"
        )
    lines += ["", "Output change: the largest change in a sample, over the largest sample."]
    return "\n".join(lines) + "\n"
