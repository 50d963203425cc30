"""The run behind one Profile(), which makes its recording and its outputs.

Where only the recording is wanted anew (for call counts, for more repeats, for other variables, or
because it was deleted), the outputs are a finished result. Then the command runs aside.
"""

import contextlib
import json
import os
import time
from typing import Any, Callable, Dict, List

import SCons.Node

from ..base import invocation, recordings, shell
from ..base.common import WORDS
from ..base.invocation import Stop
from ..base.nodes import Node, Step, declare
from ..counting import counted
from ..isolation.aside import Refusal, Workspace
from .job import Job
from .request import Declaration

_VARIABLES = "variables "


class ProfileRun:
    def __init__(self, declaration: Declaration, whole: Job, on_start: Callable[[], None]) -> None:
        self._env = env = declaration.env
        self._profile = declaration.profile
        self._flow = declaration.reports[0].get_path(env.fs.Top)
        self._on_start = on_start
        self.folder = declaration.recording.get_path(env.fs.Top)
        self.partial = self.folder + ".partial"
        self.manifest = declaration.recording.File(recordings.MANIFEST)
        self.started = self.ran_aside = self._variables_changed = False
        self.substitutes: Dict[Node, Node] = {}
        self._always = any(report.always_build for report in declaration.reports)
        self.kept = [node for node, name in zip(whole.outputs, declaration.outputs) if name]
        dropped = [node for node in whole.made() if node not in self.kept]
        self._job = whole.into_scratch(dropped, self.folder)
        if not declaration.outputs[0]:
            self._job = self._job.discarding()
        step = Step(
            self._run,
            lambda: f"sfprof record: {self._job.script(self._job.texts())}",
            lambda: repr([self._job.signature(), 1]),  # another form would make outputs stale
        )
        targets = [self.manifest, *self.kept]
        declare(env, targets, self._job.inputs(), step)
        env.Precious(targets)
        if self._always:
            env.AlwaysBuild(self.manifest)

    def renew_if_made_otherwise(self) -> None:
        """A recording that has counts serves a build without profile=1 too."""
        with contextlib.suppress(OSError), open(self.manifest.get_abspath()) as stream:
            held = {line for line in stream.read().splitlines() if not line.startswith("runs/")}
            if not any(line.startswith(_VARIABLES) for line in held):  # an earlier release's
                held.add(self._variables())
            self._variables_changed = self._variables() not in held
            if set(self._terms()) not in (held, held - {"counted"}):
                self._env.AlwaysBuild(self.manifest)

    def _variables(self) -> str:
        given = shell.environment(self._env)
        names = (name for name in WORDS["PERFORMANCE_VARIABLES"] if name in given)
        return _VARIABLES + json.dumps({name: given[name] for name in names}, sort_keys=True)

    def _terms(self) -> List[str]:
        """What the manifest says of how the recording was made. It is outside the signature."""
        repeat = self._profile.repeat or 1
        terms = [f"repeat {repeat}"] * (repeat > 1) + ["counted"] * bool(self.substitutes)
        return [*terms, self._variables()]

    def _is_finished(self) -> bool:
        if self._always or os.path.exists(os.path.join(self.partial, recordings.WRITING)):
            return False
        if self._variables_changed and not self.kept:  # another run, as with another command
            return False
        results = self.kept or [self.manifest]
        return all(os.path.exists(node.get_abspath()) and not node.changed() for node in results)

    def _script(self, texts: List[str]) -> str:
        record = ["-o", os.path.abspath(self.partial), f"--flow={self._flow}"]
        return self._job.recorded(texts, record, counted.variables(self.substitutes))

    def _check(self, status: int) -> None:
        if status != 0:
            raise Stop(
                f"`{self._job.brief(self._profile.command)}` {shell.ending(status)};"
                f" what was recorded is in {self.partial}"
            )

    def _run(self) -> None:
        self.started, self.ran_aside = True, self._is_finished()
        try:
            if not self.ran_aside:
                self._run_in_place()
            elif not self._run_aside():
                return
            lines = recordings.records(self.partial) + self._terms()
            with open(os.path.join(self.partial, recordings.MANIFEST), "w") as stream:
                stream.writelines(f"{line}\n" for line in lines)
            recordings.move(self.partial, self.folder)
        except OSError as error:
            raise Stop(f"cannot record in {self.partial}: {error.strerror}") from None

    def _begin(self) -> None:
        recordings.remove(self.partial)
        os.makedirs(self.partial, exist_ok=True)

    def _run_in_place(self) -> None:
        writing = os.path.join(self.partial, recordings.WRITING)
        self._begin()
        open(writing, "w").close()
        self._on_start()
        recordings.remove(self.folder)
        for node in self.kept:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(node.get_abspath())
        start, keep = time.time(), []
        try:
            for _ in range(self._profile.repeat or 1):
                self._check(shell.run(self._env, self._script(self._job.texts())))
            keep = self.kept
        finally:
            self._job.remove(keep, start)
        os.unlink(writing)

    def _run_aside(self) -> bool:
        self._begin()
        folder = os.path.abspath(self.partial)
        try:
            with Workspace() as workspace:
                for _ in range(self._profile.repeat or 1):
                    command = self._job.command()
                    with workspace.run(command, script=self._script, writable=[folder]) as outcome:
                        self._check(outcome.status)
        except Refusal as refusal:
            recordings.remove(self.partial)
            if not self.kept:
                self.ran_aside = False
                self._run_in_place()
                return True
            message = f"{self.kept[0]} is finished, and cannot be recorded again aside: {refusal}"
            if not os.path.exists(self.manifest.get_abspath()):
                raise Stop(f"{message}; delete it to have it made anew") from None
            invocation.say(f"warning: {message}; its reports stay as they are")
            return False
        return True

    def as_step(self) -> Dict[str, Any]:
        """What the workflow's build file says of it."""
        return {"target": self._flow, "repeats": self._profile.repeat or 1}

    def failed(self) -> bool:
        return bool(self.manifest.get_state() == SCons.Node.failed)
