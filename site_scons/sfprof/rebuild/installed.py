"""source=DIR under profile=1: records commands again, aside, with counted builds of the installed
programs. No result comes from such a build, and its recording is kept only if the outputs match."""

import functools
import hashlib
import os
import threading
from typing import Callable, Dict, List, NamedTuple, Optional, Set, Tuple

from ..base import dataset, invocation, shell, signals
from ..base.files import find_program, is_binary_program
from ..isolation import scratch, trials
from ..isolation.aside import Command, Refusal, Workspace
from .builds import Builds
from .cache import BuildFailure
from .ledger import Ledger

_MOST_NAMED = 5

# A digest of each output's samples and axes; None for one that is not a file.
Outputs = List[Optional[str]]
# Makes the shell text that records a command's texts.
Script = Callable[[List[str]], str]


class Interrupted(Exception):
    """A signal ended the work, which says nothing about the programs."""


class Subject(NamedTuple):
    """A Flow or a Profile() that has finished."""

    name: str
    command: Command
    folder: str  # of its recording
    # Prepares a new recording in an empty scratch folder, with these programs in place of others.
    begin: Callable[[str, Dict[str, str]], Script]
    # Makes the recording in that scratch folder the subject's own.
    adopt: Callable[[str], None]
    is_kept: bool  # whether the project holds all its outputs
    is_fresh: bool  # whether it has just been recorded with the installed programs
    repeat: int


def _digest(data: Optional[dataset.Data]) -> Optional[str]:
    if not data:
        return None
    content = hashlib.sha256(repr([data.form, sorted(data.numbers.items())]).encode())
    for chunk in dataset.chunks(data):
        content.update(chunk)
    return content.hexdigest()


def _results(command: Command) -> Outputs:
    return list(map(_digest, trials.finished_outputs(command)))


@functools.lru_cache(maxsize=None)
def _program(word: str, search: str) -> Optional[str]:
    found = find_program(word, search)
    return found if found and is_binary_program(found) else None


def named_programs(command: Command) -> List[str]:
    """Those that it starts by name, gives the path of, or depends on."""
    text = " && ".join(map(command.expand, command.pieces))
    words = [*shell.programs(text), *(name for name in shell.names(text) if "/" in name)]
    words += [os.path.abspath(str(node)) for node in command.inputs]
    search = shell.environment(command.env).get("PATH", "")
    return list(filter(None, dict.fromkeys(_program(word, search) for word in words)))


class InstalledPrograms:
    def __init__(self, tree: str) -> None:
        self._tree = tree
        self._builds = Builds(tree)
        self._ledger = Ledger()
        self._counted: Dict[str, Optional[str]] = {}
        self._is_asked = self._is_found = False
        self._said: Set[str] = set()
        self._without: Dict[str, str] = {}  # why each subject lacks the builds, if it does
        self._lock = threading.RLock()
        self.stopped = False

    def _warn(self, message: str) -> None:
        with self._lock:
            if message not in self._said:
                self._said.add(message)
                invocation.say(f"warning: {message}")

    def _build(self, program: str) -> Optional[str]:
        self._is_asked = True
        facts = self._builds.facts(program)
        if not facts or not facts.installed:
            return None
        self._is_found = True
        try:
            return self._builds.counted(program)
        except BuildFailure as failure:
            if not self.stopped:
                name = os.path.basename(program)
                self._warn(f"{name} is recorded as installed, and not from {self._tree}: {failure}")
            return None

    def builds_for(self, command: Command) -> Dict[str, str]:
        """The counted builds of its installed programs, less those that are known to differ."""
        found = {}
        for program in named_programs(command):
            with self._lock:
                if program not in self._counted:
                    self._counted[program] = None if self.stopped else self._build(program)
            if self.stopped:
                raise Interrupted
            build = self._counted[program]
            difference = self._ledger.difference(program, build) if build else ""
            if difference:
                self._warn(
                    f"{self._tree} differs from the installed {os.path.basename(program)}:"
                    f" {difference}; the installed program is recorded"
                )
            elif build:
                found[program] = build
        return found

    def is_due(self, subject: Subject) -> bool:
        """Whether its recording was made with other builds than it can have now."""
        has_tried, why = self._ledger.has_tried(subject.folder, self.builds_for(subject.command))
        if self._builds.unreadable:
            return False
        self._without[subject.name] = why if has_tried else ""
        return not has_tried

    def record(self, workspace: Workspace, subject: Subject) -> None:
        """Raises Interrupted. Whatever else happens, the subject keeps a recording that it had."""
        while self.is_due(subject):
            builds = self.builds_for(subject.command)
            try:
                why = self._record(workspace, subject, builds)
            except Refusal as refusal:
                why = f"the command cannot run aside: {refusal}"
            except OSError as error:
                self._warn(f"{subject.name} is not recorded from {self._tree}: {error}")
                return
            if why is not None:
                self._ledger.note_tried(subject.folder, builds, why)

    def _run(
        self,
        workspace: Workspace,
        subject: Subject,
        builds: Dict[str, str],
        keep: Callable[[Outputs], bool],
    ) -> Tuple[int, Outputs]:
        """Gives its status and outputs. The recording is adopted if `keep` accepts every run's."""
        folder = scratch.Scratch()
        try:
            script = subject.begin(folder.path, builds)
            writable = [os.path.abspath(scratch.PROFILE)]
            for _ in range(subject.repeat):
                with workspace.run(subject.command, script=script, writable=writable) as outcome:
                    status, outputs = outcome.status, list(map(_digest, outcome.outputs))
                if self.stopped or signals.was_stopped(status):
                    self.stopped = True
                    raise Interrupted
                if status != 0 or not keep(outputs):
                    return status, outputs
            subject.adopt(folder.path)
            return status, outputs
        finally:
            folder.remove()

    def _record(
        self, workspace: Workspace, subject: Subject, builds: Dict[str, str]
    ) -> Optional[str]:
        """Says why the builds were not used, if they were not; None once one is found to differ."""

        def run(chosen: Dict[str, str], keep: Callable[[Outputs], bool]) -> Tuple[int, Outputs]:
            return self._run(workspace, subject, chosen, keep)

        def run_installed() -> Tuple[int, Outputs]:
            return run({}, lambda _: not subject.is_fresh)

        names = ", ".join(map(os.path.basename, builds)) or "the installed programs"
        invocation.echo(f"aside: {subject.name}, with {names}{' rebuilt' * bool(builds)}")
        is_kept = subject.is_kept and builds
        status, expected = (0, _results(subject.command)) if is_kept else run_installed()
        if status != 0:
            return f"run aside, the command {shell.ending(status)}"
        if not builds:
            return ""
        if not any(expected):
            return "there is no file to compare"
        seen = run(builds, expected.__eq__)
        if seen == (0, expected):
            return ""
        status, again = run_installed()
        if status != 0:
            return f"run aside, the command {shell.ending(status)}"
        if again != expected:
            return "their own output differs from run to run, so no other can be shown to match"
        # In a pipe, each is tried alone.
        alone = {
            program: run({program: build}, lambda _: False) if len(builds) > 1 else seen
            for program, build in builds.items()
        }
        differing = {name: each[0] for name, each in alone.items() if each != (0, expected)}
        for program, status in differing.items():
            how = shell.ending(status) if status else "gives other output"
            how = f"built from there, it {how} in {subject.name}"
            self._ledger.note_difference(program, builds[program], how)
        return None if differing else "the rebuilt ones together gave other output"

    def finish(self) -> None:
        self._ledger.save()
        for why in filter(None, dict.fromkeys(self._without.values())):
            names = [name for name, each in self._without.items() if each == why]
            more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
            listed = ", ".join(names[:_MOST_NAMED]) + more
            self._warn(f"the installed programs are recorded for {listed}: {why}")
        if self._is_asked and not (self._is_found or self.stopped or self._builds.unreadable):
            self._warn(f"{self._tree} builds none of the installed programs that were run")
