"""Runs a Flow's command aside: on the project's inputs, with no way to touch its results.

    with Workspace() as workspace, workspace.run(command, programs={old: new}) as outcome:
        compare(outcome.outputs)

There are three defences. The command runs in a view of the project (view.py), with its own
DATAPATH. One that names a place outside, where it may write, is not run (escapes.py). And where the
kernel allows, the project is read-only for it (`sfprof guard`).
"""

import collections
import contextlib
import os
import re
import shlex
import tempfile
import threading
import time
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

import SCons.Node.FS

from ..base import dataset, home, private, shell
from ..base.files import files_under, is_binary_program, is_under
from ..base.nodes import Env, Node
from . import escapes, scratch
from .view import View, free_bytes

# A view serves more commands until they have run this many times as long as it took to make. So
# small Flows do not each pay for one, and what large ones leave in it does not pile up.
_REUSE = 20
# What is left on a disk for the project itself.
_SPARE_BYTES = 1 << 20


class Refusal(Exception):
    """The command was not run, for this reason."""


class Piece(NamedTuple):
    """One command of a Flow, before expansion."""

    targets: List[Node]
    sources: List[Node]
    command: str


class Command(NamedTuple):
    env: Env
    pieces: List[Piece]
    expand: Callable[[Piece], str]
    outputs: List[Node]  # the targets that matter, as opposed to those between pieces
    inputs: List[Node]
    treat: Callable[[str], str] = str  # sfprof's own edit to what runs, which is not judged


class Outcome(NamedTuple):
    status: int
    seconds: float
    outputs: List[Optional[dataset.Data]]  # None for one that was not made
    folder: str  # where it ran


def _paths(nodes: Sequence[Node]) -> List[str]:
    return [node.get_abspath() for node in nodes if isinstance(node, SCons.Node.FS.Base)]


def _redirection(env: Env, places: Dict[str, str]) -> Callable[[str], str]:
    """Replaces whole paths and leading folders, in each of the ways that they may be quoted."""
    forms: List[Callable[[str], str]] = [
        lambda path: shlex.quote(path + " ")[1:-2],
        lambda path: str(env["ESCAPE"](path))[1:-1],
        str,
    ]
    table = {form(old): form(new) for form in forms for old, new in places.items()}
    choices = [re.escape(old) for old in sorted(table, key=len, reverse=True)]
    ends = [old if old.endswith("/") else old + r"(?![\w.+@-])" for old in choices]
    pattern = re.compile(rf"(?<![\w./+@-])(?:{'|'.join(ends)})")
    return lambda text: pattern.sub(lambda found: table[found.group()], text)


class _Run:
    """One command, made ready in a view."""

    def __init__(self, command: Command, view: View, programs: Dict[str, str]) -> None:
        self._command, self._view, self._programs = command, view, programs
        self._top = top = command.env.fs.Top.get_abspath()
        own = shell.environment(command.env)
        self._datapath = own.get("DATAPATH", "./")
        self.targets = _paths([node for piece in command.pieces for node in piece.targets])
        self._sources = _paths(command.inputs)
        places = {top: view.top, **{a: b for a, b in programs.items() if not is_under(a, top)}}
        if os.path.isabs(self._datapath):
            places[os.path.join(os.path.dirname(self._datapath), "")] = os.path.join(
                view.data_folder(), ""
            )
        redirect = _redirection(command.env, places)
        self.texts = [redirect(command.treat(command.expand(piece))) for piece in command.pieces]
        # Search paths go on leading to the project's programs and libraries.
        self.variables = {
            name: value if name.endswith("PATH") and "DATA" not in name else redirect(value)
            for name, value in own.items()
        }
        self.variables["DATAPATH"] = view.datapath
        # What is outside the signature is the host and its environment, under pscons.
        self._written = [
            piece._replace(command=re.sub(r"\$\(.*?\$\)", "", piece.command))
            for piece in command.pieces
        ]
        self._judged = " && ".join(redirect(command.expand(piece)) for piece in self._written)
        self._named = self._find_named()

    def _find_named(self) -> List[str]:
        """The project's files and folders that the command names, and that are not its own."""
        made = [node for piece in self._command.pieces for node in piece.targets]
        cleaned = [each for node in made for each in private.cleaned_with(node)]  # as binaries are
        own = {*self.targets, *self._sources, *_paths(cleaned)}
        found = set()
        for name in shell.names(self._judged):
            path = os.path.normpath(os.path.join(self._view.top, name))
            if "\0" in path or not is_under(path, self._view.path("/")):
                continue
            path = path[len(self._view.path("")) :]
            holds_ours = any(is_under(each, path) for each in (self._top, self._data_folder()))
            if not holds_ours and path not in own and os.path.isdir(os.path.dirname(path)):
                found.add(path)
        # The scratch folders themselves are in there.
        found.discard(os.path.join(self._top, scratch.PROFILE))
        return sorted(found)

    def _data_folder(self) -> str:
        return os.path.abspath(os.path.dirname(self._datapath))

    def folders(self) -> List[str]:
        """Those that hold the project's results."""
        return list(dict.fromkeys([self._top, self._data_folder()]))

    def check(self) -> None:
        for target in self.targets:
            if not is_under(target, self._top):
                raise Refusal(f"its target {target} is outside the project's folder")
        written = " && ".join(piece.command for piece in self._written)
        scripts = [*self._named, *filter(os.path.isfile, self._sources)]
        reason = (
            escapes.in_command_as_written(written, self.targets, self._datapath)
            or escapes.in_command(self._judged, self.variables, self._view.folders, self._sources)
            or escapes.in_scripts(scripts, self.folders())
        )
        if reason:
            raise Refusal(reason)

    def needs(self) -> List[Tuple[str, int]]:
        """The bytes that it will take in each folder, going by the results of its last run."""
        copied = (each for path in self._named for each in files_under(path))
        files = [each for each in copied if not is_binary_program(each)]
        made = [each for path in self.targets for each in files_under(path)]
        binaries = filter(None, (dataset.binary_of(path) for path in (*made, *files)))
        return [
            (self._view.top, sum(map(os.path.getsize, files + made))),
            (self._view.data_folder(), sum(map(os.path.getsize, binaries))),
        ]

    def prepare(self) -> None:
        view = self._view
        for path in self._named:
            view.add(path)
        for path in self._sources:
            if is_under(path, self._top) and not is_under(self._top, path):
                view.add(path, is_source=True)
        for path, other in self._programs.items():
            if is_under(path, self._top):
                view.add(path, instead=other)
        for path in self.targets:
            view.clear(path)
            folder = os.path.relpath(os.path.dirname(path), self._top)
            os.makedirs(os.path.join(view.top, view.datapath + folder), exist_ok=True)

    def guarded(self, script: str, writable: Sequence[str]) -> str:
        """The shell text that runs the script in the view."""
        words = [self._command.env["SHELL"], "-c", script]
        # In a user namespace, ssh takes its configuration for a stranger's.
        if not shell.may_use_other_hosts(" ".join(self.texts)):
            shared = (tempfile.gettempdir(), self.variables.get("HOME", "/"))
            kept = [each for each in self.folders() if not any(is_under(s, each) for s in shared)]
            modes = [f"rw={each}" for each in (*self._view.folders, *writable)]
            modes += [f"ro={each}" for each in kept]
            words = [home.analyzer(), "guard", *modes, "--", *words]
        return f"cd {shlex.quote(self._view.top)} && exec {shell.join(words)}"

    def outputs(self) -> List[Optional[dataset.Data]]:
        paths = [self._view.path(path) for path in _paths(self._command.outputs)]
        return [dataset.locate(p, self._view.top) if os.path.isfile(p) else None for p in paths]


class Workspace:
    """Runs commands aside, from any number of threads. The project must not change meanwhile."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: Dict[str, List[Tuple[View, float]]] = collections.defaultdict(list)
        self._promised: Dict[int, int] = collections.defaultdict(int)  # bytes, by device

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, *exception: Any) -> None:
        for views in self._idle.values():
            for view, _ in views:
                view.remove()
        scratch.clear_leftovers()

    @contextlib.contextmanager
    def _room(self, needs: List[Tuple[str, int]]) -> Iterator[None]:
        """Holds room on the disks, against the commands that run beside this one."""
        wanted = [(folder, os.stat(folder).st_dev, size) for folder, size in needs]
        with self._lock:
            for _, device, size in wanted:
                self._promised[device] += size
            promised = dict(self._promised)
        try:
            for folder, device, _ in wanted:
                free = free_bytes(folder)
                if promised[device] + _SPARE_BYTES > free:
                    raise Refusal(
                        f"its outputs would not fit on the disk: {promised[device] / 1e6:.1f} MB"
                        f" are needed, and {free / 1e6:.1f} MB are free"
                    )
            yield
        finally:
            with self._lock:
                for _, device, size in wanted:
                    self._promised[device] -= size

    @contextlib.contextmanager
    def run(
        self,
        command: Command,
        programs: Optional[Dict[str, str]] = None,
        variables: Optional[Dict[str, str]] = None,
        script: Callable[[List[str]], str] = " && ".join,
        writable: Sequence[str] = (),
        start: Optional[Callable[[str, Dict[str, str], View], int]] = None,
    ) -> Iterator[Outcome]:
        """Runs the command, or raises Refusal. Its outputs last until the block ends.

        `programs` maps the absolute paths of programs to those that run in their place, and
        `variables` are added to the environment. `script` makes the shell text from that of the
        pieces, and may write to the `writable` folders, as a recording does. `start` runs that
        text in place of SCons, and gives its status.
        """
        datapath = shell.environment(command.env).get("DATAPATH", "./")
        with self._lock:
            idle = self._idle[datapath].pop() if self._idle[datapath] else None
        view = idle[0] if idle else None
        used = idle[1] if idle else 0.0
        reusable = False
        try:
            with contextlib.ExitStack() as held:
                try:
                    view = view or View(command.env.fs.Top.get_abspath(), datapath)
                    run = _Run(command, view, programs or {})
                    reusable = True
                    run.check()
                    held.enter_context(self._room(run.needs()))
                    reusable = False
                    run.prepare()
                    if start:
                        view.watch()
                except OSError as error:
                    raise Refusal(f"its scratch folder could not be made: {error}") from None
                text = run.guarded(script(run.texts), writable)
                given = {**run.variables, **(variables or {})}
                began = time.perf_counter()
                status = start(text, given, view) if start else shell.run(command.env, text, given)
                seconds = time.perf_counter() - began
            yield Outcome(status, seconds, run.outputs(), view.top)
            used += seconds
            if status == 0 and not programs and used < _REUSE * view.seconds_to_make:
                with contextlib.suppress(OSError):
                    view.drop_outputs(run.targets)
                    reusable = True
        finally:
            if view and reusable:
                with self._lock:
                    self._idle[datapath].append((view, used))
            elif view:
                view.remove()
