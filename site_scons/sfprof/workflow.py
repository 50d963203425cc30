"""profile=1 in a processing project: every Flow is recorded as it runs, and reported at the end.

profile/flows/TARGET.prof/         one Flow's recording, which its next run replaces
profile/flows/TARGET.prof/stamp    its command and inputs, once the Flow has succeeded
profile/names/                     the names of functions, shared by all Flows
"""

import contextlib
import hashlib
import os
import shutil
import subprocess
import sys
from typing import TYPE_CHECKING, Any, Dict, Iterable, List, Optional, Set

import SCons.Node
import SCons.Node.Alias
import SCons.Node.FS
import SCons.Script

from . import home, invocation, recorder, shell
from .nodes import Node, build_env, commands, override

if TYPE_CHECKING:
    from .targets import ProfileTargets

_FOLDER = "profile"
_REPORTS = {"workflow": "workflow.txt", "json": "workflow.json", "html": "workflow.html"}


def _folder_name(path: str) -> str:
    name = path.replace("%", "%25").replace("/", "%2F")
    # File systems allow 255 bytes.
    if len(os.fsencode(name)) > 250:
        name = hashlib.sha256(os.fsencode(path)).hexdigest()
    return name + ".prof"


class Flow:
    """One command of the project. The recording is outside its text, so no signature changes."""

    def __init__(self, node: Node, root: str) -> None:
        self.node = node
        self.targets: List[Node] = list(node.get_executor().get_all_targets())
        self.folder = os.path.join(root, "flows", _folder_name(node.get_path()))
        self.ran = False
        self.forced = False
        self._stamp = os.path.join(self.folder, "stamp")
        self._elsewhere = any(map(shell.runs_elsewhere, commands(node)))
        self._env = build_env(node)
        override(node, SPAWN=self._spawn)

    def _spawn(self, sh: str, escape: Any, _: str, words: List[str], variables: Any) -> Any:
        if not self.ran:
            self.ran = True
            shutil.rmtree(self.folder, ignore_errors=True)
            os.makedirs(self.folder)
            os.symlink("../../names", os.path.join(self.folder, "names"))
        text, target = " ".join(words), self.node.get_path()
        return recorder.run(self._env, text, variables, self.folder, target, self._elsewhere)

    def _last_build(self) -> Optional[str]:
        """A digest of the command and inputs from which SCons last made the targets."""
        try:
            info = self.node.dir.sconsign().get_entry(self.node.name).binfo
        except KeyError:
            return None
        inputs = [*info.bsourcesigs, *info.bdependsigs, *info.bimplicitsigs]
        signs = [getattr(each, "csig", None) or getattr(each, "timestamp", "") for each in inputs]
        return hashlib.sha256(repr([info.bactsig, *signs]).encode()).hexdigest()

    def is_recorded(self) -> bool:
        """Whether the recording matches the last build. SCons sees for itself if that is stale."""
        try:
            with open(self._stamp) as stream:
                return stream.read() == self._last_build()
        except FileNotFoundError:
            return False

    def is_finished(self) -> bool:
        return os.path.exists(self.node.get_abspath()) and self._last_build() is not None

    def force(self) -> None:
        self.forced = True
        for target in self.targets:
            target.set_always_build()
            target.set_nocache()

    def finish(self) -> None:
        if not self.ran:
            return
        if self.node.get_state() == SCons.Node.executed:
            with open(self._stamp, "w") as stream:
                stream.write(self._last_build() or "")
        elif self.forced:
            # SCons still holds these to be up to date, and would take what is half written.
            for target in self.targets:
                with contextlib.suppress(FileNotFoundError, IsADirectoryError):
                    os.unlink(target.get_abspath())


def _asked_for() -> Set[Node]:
    """The targets named, or else the default ones, with aliases opened."""
    top = SCons.Node.FS.get_default_fs().Top
    # With -u, names are relative to where scons was started.
    start = top.Dir(SCons.Script.GetLaunchDir()) if SCons.Script.GetOption("climb_up") else top
    waiting = list(SCons.Script.BUILD_TARGETS) or [top]
    found = set()
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            node = SCons.Node.Alias.default_ans.lookup(node) or start.Entry(node)
        if node not in found and isinstance(node, SCons.Node.Alias.Alias):
            waiting.extend(node.sources)
        found.add(node)
    return found


def _is_among(node: Node, asked: Set[Node]) -> bool:
    return node in asked or any(folder in asked for folder in node.get_path_elements())


class Workflow:
    def __init__(self, groups: List[List[Node]], profiles: List["ProfileTargets"]) -> None:
        self._root = os.path.join(SCons.Node.FS.get_default_fs().Top.get_abspath(), _FOLDER)
        self._profiles = profiles
        self._flows: Dict[Node, Flow] = {}
        if os.path.isfile(self._root):
            raise invocation.Stop(f"{self._root} is a file, where the reports go; rename it")
        for node in (node for group in groups for node in group):
            if node is node.get_executor().get_all_targets()[0] and node not in self._flows:
                self._flows[node] = Flow(node, self._root)
        # The reports come after every other target, so naming one asks for the usual build.
        everything = SCons.Script.DEFAULT_TARGETS or ["#"]
        for name in _REPORTS.values():
            SCons.Script.Alias(f"{_FOLDER}/{name}", list(everything))
        if invocation.cleaning():
            for flow in self._flows.values():
                SCons.Script.Clean(flow.node, SCons.Script.Dir(flow.folder))
            return
        if invocation.building():
            os.makedirs(os.path.join(self._root, "names"), exist_ok=True)
        if not profiles:
            self._force_unrecorded(groups)

    def _force_unrecorded(self, groups: List[List[Node]]) -> None:
        asked = _asked_for()
        finished = 0
        for group in groups:
            if any(_is_among(node, asked) for node in group):
                for flow in (self._flows[node] for node in group if node in self._flows):
                    if not flow.forced and not flow.is_recorded():
                        flow.force()
                        finished += flow.is_finished()
        if finished:
            flows = "1 finished Flow" if finished == 1 else f"{finished} finished Flows"
            invocation.say(
                f"{flows} will run again, to be recorded; naming a target limits this,"
                " as in `scons profile=1 NAME.rsf`"
            )

    def finish(self) -> None:
        if invocation.building():
            self._report()
        elif invocation.cleaning() and not SCons.Script.GetOption("no_exec"):
            self._remove_reports()
            if not SCons.Script.COMMAND_LINE_TARGETS:
                for name in ("flows", "names"):
                    shutil.rmtree(os.path.join(self._root, name), ignore_errors=True)
            self._remove_empty()

    def _remove_reports(self) -> None:
        for name in _REPORTS.values():
            with contextlib.suppress(FileNotFoundError):
                os.unlink(os.path.join(self._root, name))

    def _remove_empty(self) -> None:
        for name in ("flows", "names", ""):
            with contextlib.suppress(OSError):
                os.rmdir(os.path.join(self._root, name))

    def _recordings(self) -> Iterable[str]:
        for flow in self._flows.values():
            flow.finish()
            if flow.ran or flow.is_recorded():
                yield os.path.relpath(flow.folder)
        for profile in self._profiles:
            yield from profile.recordings()

    def _report(self) -> None:
        recordings = list(self._recordings())
        self._remove_reports()
        if not recordings:
            self._remove_empty()
            return
        command = [home.analyzer(), "report"]
        for kind, name in _REPORTS.items():
            command += [f"--format={kind}", "-o", os.path.join(self._root, name)]
        sys.stdout.flush()
        if subprocess.call([*command, "--", *recordings]) != 0:
            raise invocation.Stop("the workflow's report could not be written")
        with open(os.path.join(self._root, _REPORTS["workflow"]), "rb") as stream:
            sys.stdout.buffer.write(b"\n" + stream.read())
        print(f"\nThe full report is in {_FOLDER}/{_REPORTS['html']}", flush=True)
