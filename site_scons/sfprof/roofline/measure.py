"""Runs a finished command twice aside, timed and then counted, and writes its roofline file."""

import collections
import contextlib
import json
import os
import threading
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Set

from ..base import dataset, home, invocation, shell, signals
from ..base.recordings import ROOFLINE
from ..isolation import scratch, trials
from ..isolation.aside import Command, Outcome, Refusal, Workspace
from ..rebuild import cache
from ..rebuild.builds import Builds
from ..rebuild.cache import BuildFailure
from ..rebuild.installed import Interrupted, named_programs
from . import counts, kernels
from .builder import Builder

# Threads may add in another order. A larger change may mean that the two runs did other work.
_TOLERANCE = 1e-3
_ELSEWHERE = "it runs on other hosts, and the ceilings are measured on this one"


class Subject(NamedTuple):
    """A Flow or a Profile() that has finished."""

    name: str
    command: Command
    folder: str  # of its recording
    script: Callable[[List[str]], str]  # joins the texts of its pieces
    is_kept: bool  # whether the project holds all its outputs


class _NotCounted(Exception):
    """Says why."""


def _change(old: trials.Outputs, new: trials.Outputs) -> Optional[float]:
    pairs = [(a, b) for a, b in zip(old, new) if a or b]
    return dataset.largest([0.0, *(a and b and dataset.largest_change(a, b) for a, b in pairs)])


class Roofline:
    """Make it before profile=1 adds its flags."""

    def __init__(self) -> None:
        self._tree = invocation.source_tree(is_wanted=True)
        self._builds = Builds(self._tree)
        self._builder = Builder(self._builds)
        self._timed: Dict[str, str] = {}
        self._unbuilt: Dict[str, str] = {}  # why, by program
        self._installed: Set[str] = set()
        self._ceilings: Dict[int, Any] = {}
        self._lock = threading.Lock()  # one run at a time, or they would slow each other
        self.stopped = False

    def is_due(self, folder: str) -> bool:
        held = cache.load(os.path.join(folder, ROOFLINE))
        return not isinstance(held, dict) or held.get("source") != self._tree or "retry" in held

    def _build(self, program: str) -> None:
        facts = self._builds.facts(program)
        if not facts:
            hint = "is not built by that tree" if self._tree else "needs source=DIR"
            self._unbuilt[program] = f"an installed program, which {hint}"
            return
        self._installed.update([program] * facts.installed)
        try:
            self._timed[program] = self._builder.build(program, {})
        except BuildFailure as failure:
            self._unbuilt[program] = f"it cannot be built for counting: {failure}"

    def _ceilings_for(self, threads: int) -> Any:
        if threads not in self._ceilings:
            self._ceilings[threads] = home.ask("ceilings", str(threads))
        return self._ceilings[threads]

    def _run(
        self, held: contextlib.ExitStack, subject: Subject, builds: Dict[str, str], **options: Any
    ) -> Outcome:
        """Its outputs last as long as `held`."""
        search = shell.environment(subject.command.env).get("PATH", os.defpath)
        folders = [os.path.dirname(builds[each]) for each in builds if each in self._installed]
        variables = {"PATH": os.pathsep.join([*folders, search]), **options.pop("variables", {})}
        options = {"script": subject.script, **options}
        run = held.enter_context(Workspace()).run(subject.command, builds, variables, **options)
        outcome = held.enter_context(run)
        if self.stopped or signals.was_stopped(outcome.status):
            raise Interrupted
        if outcome.status:
            raise _NotCounted(f"run aside, the command {shell.ending(outcome.status)}")
        return outcome

    def _measure(
        self, held: contextlib.ExitStack, subject: Subject, builds: Dict[str, str]
    ) -> Dict[str, Any]:
        folder = scratch.Scratch()
        held.callback(folder.remove)
        recording = os.path.join(folder.path, "timed.prof")

        def recorded(texts: List[str]) -> str:
            text = subject.script(texts)
            return shell.join(
                shell.recorded(subject.command.env, text, ["-o", recording], False, {})
            )

        first = self._run(held, subject, builds, script=recorded, writable=[folder.path])
        timed = home.ask("samples", recording)
        if not timed["is_local"]:
            raise _NotCounted(_ELSEWHERE)
        hot, rest = kernels.find(self._builder, timed)
        if hot and self._installed.intersection(builds):
            finished = trials.finished_outputs(subject.command)
            finished = finished if subject.is_kept else self._run(held, subject, {}).outputs
            if _change(finished, first.outputs) != 0:
                raise _NotCounted(f"built from {self._tree}, its programs give other output")
        reasons = {os.path.realpath(each): why for each, why in self._unbuilt.items()}
        uncounted: Dict[Any, float] = collections.defaultdict(float)
        for sample, why in rest:
            why = reasons.get(os.path.realpath(sample["module"]), why)
            uncounted[os.path.basename(sample["module"]), why] += sample["seconds"]
        others = timed["cpu_seconds"] - sum(sample["seconds"] for sample in timed["samples"])
        uncounted["", "waiting for threads or ranks, and time with no samples"] = max(others, 0)
        found = {"cpu_seconds": timed["cpu_seconds"], "timed_wall_seconds": first.seconds}
        rows = []
        if hot:
            blocks = dict.fromkeys(block for each in hot for block in each.blocks)
            counters = {block: number for number, block in enumerate(blocks)}
            counting = {each: self._builder.build(each, counters) for each in builds}
            variables = {counts.VARIABLE: folder.path}
            second = self._run(held, subject, counting, variables=variables, writable=[folder.path])
            change = _change(first.outputs, second.outputs)
            if change is None or change > _TOLERANCE:
                raise _NotCounted("its output differs from run to run, and so may its work")
            found["counted_wall_seconds"] = second.seconds
            processes, ranks = counts.read(folder.path, len(counters)), max(timed["ranks"], 1)

            def capacities(threads: int) -> List[float]:
                levels = self._ceilings_for(threads * ranks)["levels"][:-1]
                return [level["bytes"] for level in levels]

            for each in hot:
                row = {**each.named(), **each.count(processes, counters, capacities)}
                if "reason" in row:
                    uncounted[row["function"], row["reason"]] += each.seconds()
                else:
                    ceilings = self._ceilings_for(row.pop("threads") * ranks)
                    row["samples"] = each.seconds() / timed["sample_seconds"]
                    rows.append({**row, "seconds": each.seconds(), "ceilings": ceilings})
        left = [{"name": n, "reason": why, "seconds": s} for (n, why), s in uncounted.items()]
        return {**found, "kernels": rows, "uncounted": left}

    def _figures(self, subject: Subject) -> Dict[str, Any]:
        if any(shell.runs_elsewhere(piece.command) for piece in subject.command.pieces):
            raise _NotCounted(_ELSEWHERE)
        programs = named_programs(subject.command)
        for program in programs:
            if program not in self._timed and program not in self._unbuilt:
                self._build(program)
        if self.stopped:
            raise Interrupted
        builds = {each: self._timed[each] for each in programs if each in self._timed}
        if not builds:
            reasons = [self._unbuilt[each] for each in programs]
            raise _NotCounted(max(reasons, default="its command names no compiled program"))
        invocation.echo(f"aside: {subject.name}, timed and counted for the roofline")
        with contextlib.ExitStack() as held:
            return self._measure(held, subject, builds)

    def measure(self, subject: Subject) -> None:
        """Raises Interrupted. What goes wrong otherwise is for the report to say."""
        with self._lock:
            try:
                found = self._figures(subject)
            except Refusal as refusal:
                found = {"failure": f"the command cannot run aside: {refusal}"}
            except _NotCounted as failure:
                found = {"failure": str(failure)}
            except (BuildFailure, OSError, invocation.Stop) as failure:
                found = {"failure": str(failure), "retry": True}
            if self.stopped:
                raise Interrupted
        path = os.path.join(subject.folder, ROOFLINE)
        text = json.dumps({"format": 1, "flow": subject.name, "source": self._tree, **found})
        try:
            with open(path, "w") as stream:
                stream.write(text)
        except OSError as error:
            invocation.say(f"warning: {subject.name} has no roofline: {path}: {error.strerror}")
