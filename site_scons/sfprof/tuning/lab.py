"""What all trials share: the scratch folders, the budget, and the results of earlier searches."""

import contextlib
import hashlib
import json
import os
import statistics
import subprocess
import time
from typing import Any, Callable, Dict, Iterator, List, Optional, TypeVar

from ..base import files, invocation
from ..base.machine import Machine
from ..fast import substitution
from ..fast.choices import Json
from ..isolation import trials
from ..isolation.aside import Command, Workspace
from ..isolation.scratch import PROFILE
from ..isolation.trials import Run
from .work import Task

JOURNAL = os.path.join(PROFILE, "trials.json")
# A run is taken to hang after this many times its usual seconds, and then _GRACE more.
_HANG = 4
_GRACE = 2

Result = TypeVar("Result")


class OutOfTime(Exception):
    pass


class Lab:
    def __init__(
        self, workspace: Workspace, machine: Machine, tolerance: float, budget: float
    ) -> None:
        self.cores: int = machine.cores
        self.memory_bytes = machine.memory_bytes
        self.tolerance = tolerance
        self.notes: List[str] = []
        self.is_interrupted = False
        self._workspace, self._machine = workspace, machine
        self.budget = budget
        self._kept = 0.0
        self._end = time.monotonic() + budget
        self._overhead: Optional[float] = None
        self._journal: Json = {}
        with contextlib.suppress(OSError, ValueError, TypeError), open(JOURNAL) as stream:
            self._journal = dict(json.load(stream))

    def left(self) -> float:
        return 0 if self.is_interrupted else max(self._end - self._kept - time.monotonic(), 0)

    @contextlib.contextmanager
    def keeping(self, seconds: float) -> Iterator[None]:
        """Holds back so much of the budget."""
        self._kept = seconds
        try:
            yield
        finally:
            self._kept = 0

    def interrupt(self) -> None:
        self.is_interrupted = True
        trials.stop_all()

    def say(self, message: str) -> None:
        invocation.say(f"[{max(self._end - time.monotonic(), 0):.0f} s left] {message}")

    def note(self, message: str) -> None:
        """For the report."""
        if message not in self.notes:
            self.notes.append(message)

    def allows(self, change: Optional[float]) -> bool:
        return change is not None and change <= self.tolerance

    def _stamp(self, task: Task) -> str:
        paths = [node.get_abspath() for node in (*task.command.inputs, *task.command.outputs)]
        stats = [os.stat(path) for path in (*paths, *task.programs) if os.path.exists(path)]
        facts = [task.text, task.threads, self._machine.cpu, self.cores]
        facts += [(each.st_size, each.st_mtime_ns) for each in stats]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    def memory(self, task: Task) -> Json:
        """What was found out about a Flow, since it and its inputs last changed."""
        stamp, held = self._stamp(task), self._journal.get(task.target)
        if not isinstance(held, dict) or held.get("stamp") != stamp:
            self._journal[task.target] = {"stamp": stamp}
        found: Json = self._journal[task.target]
        return found

    def remembered(self, memory: Json, key: Any, find: Callable[[], Result]) -> Result:
        name = json.dumps(key)
        if name not in memory:
            memory[name] = find()
            files.replace(JOURNAL, json.dumps(self._journal))
        found: Result = memory[name]
        return found

    def run(
        self,
        task: Task,
        programs: Dict[str, str],
        variables: Dict[str, str],
        seconds: float,
        command: Optional[Command] = None,
        **options: Any,
    ) -> Run:
        """Runs it aside, and compares its outputs with the finished ones. `seconds` are those that
        it may well take. Raises Refusal and OutOfTime."""
        plain = command or task.command
        search_path = task.variables.get("PATH", "")
        treated = plain._replace(
            treat=lambda text: substitution.substitute(text, programs, search_path)
        )
        overhead = self._find_overhead(task)
        limit = min(_HANG * seconds + _GRACE, self.left())
        if limit < 0.01:
            raise OutOfTime
        reference = trials.finished_outputs(task.command)
        run = trials.run(self._workspace, treated, reference, limit, variables=variables, **options)
        if run.failure and self.left() < 0.01:
            raise OutOfTime
        return run._replace(seconds=max(run.seconds - overhead, run.seconds / 4))

    def _find_overhead(self, task: Task) -> float:
        """What it costs to start a command aside, beyond its own shell."""
        if self._overhead is None:
            runs = [
                trials.run(self._workspace, task.command, [], 0, script=lambda _: ":")
                for _ in range(5)
            ]
            start = time.perf_counter()
            for _ in runs:
                subprocess.call([task.command.env["SHELL"], "-c", ":"])
            usual = (time.perf_counter() - start) / len(runs)
            self._overhead = max(statistics.median(run.seconds for run in runs) - usual, 0)
        return self._overhead
