"""One Flow of a profiled workflow, and its recording, which its next run replaces."""

import contextlib
import hashlib
import os
import shutil
import subprocess
from typing import Any, Dict, List, Optional

import SCons.Node

from ..base import home, invocation, own_work, private, shell
from ..base.nodes import Node, build_env, commands, override
from ..counting import counted
from .stamps import Build, Stamps

# Where all Flows keep their programs, through links, until the report has stored the names.
KEPT = "kept"


def _folder_name(path: str) -> str:
    name = path.replace("%", "%25").replace("/", "%2F")
    # File systems allow 255 bytes.
    if len(os.fsencode(name)) > 250:
        name = hashlib.sha256(os.fsencode(path)).hexdigest()
    return name + ".prof"


def _same_input(one: List[Any], other: List[Any]) -> bool:
    """By content where both know it. Under a decider that goes by dates, SCons may not."""
    return bool(one[0] == other[0] if one[0] and other[0] else one[1:] == other[1:])


class Flow:
    """The recording is outside the command's text, so no signature changes."""

    def __init__(self, node: Node, root: str, stamps: Stamps) -> None:
        self.node = node
        self._stamps = stamps
        self.folder = os.path.join(root, "flows", _folder_name(node.get_path()))
        self.substitutes: Dict[Node, Node] = {}
        self.ran = False  # in this build, in place or aside
        # SCons forgets these once the target is built.
        self.env = build_env(node)
        self.commands = list(commands(node))
        self.targets: List[Node] = list(node.get_executor().get_all_targets())
        self.sources: List[Node] = list(node.get_executor().get_all_sources())
        self.depends: List[Node] = list(node.depends)
        self.elsewhere = any(map(shell.runs_elsewhere, self.commands))
        override(node, SPAWN=self._spawn)

    def begin_recording(self) -> None:
        if os.path.lexists(self.folder):
            shutil.rmtree(self.folder, ignore_errors=True)
        os.makedirs(self.folder)
        os.symlink(f"../../{KEPT}", os.path.join(self.folder, KEPT))
        self.ran = True

    def unlink_kept(self) -> None:
        """Leaves a recording that is whole by itself, and can be copied."""
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(self.folder, KEPT))

    def _spawn(self, sh: str, escape: Any, first: str, words: List[str], variables: Any) -> Any:
        target = self.node.get_path()
        try:
            with own_work.timed():
                if not self.ran:
                    self.begin_recording()
        except OSError as error:  # SCons has removed the targets by now, so the command must run
            invocation.say(f"warning: {target} is not recorded: {self.folder}: {error.strerror}")
            return self.env["SPAWN"](sh, escape, first, words, variables)
        command = self.recorded(" ".join(words))
        if private.is_usual_spawn(self.env["SPAWN"]):
            return subprocess.call(command, env=variables)  # and so spares a shell
        return shell.run(self.env, shell.join(command), variables)

    def _options(self) -> List[str]:
        """Names are left to the report."""
        return ["-o", self.folder, "--no-names", "--pack", f"--flow={self.node.get_path()}"]

    def recorded(self, text: str, *options: str) -> List[str]:
        """The command that runs shell text into the recording."""
        added = counted.variables(self.substitutes)
        return shell.recorded(self.env, text, [*self._options(), *options], self.elsewhere, added)

    def note_skipped(self, reason: str) -> None:
        """Has the report name the Flow as not run, and say why."""
        words = [home.analyzer(), "record", *self._options(), f"--skipped={reason}", "--", "true"]
        if subprocess.call(words) != 0:
            invocation.say(f"warning: {self.node} was not run again: {reason}")

    def _last_build(self) -> Optional[Build]:
        """The command and inputs from which SCons last made the targets."""
        try:
            info = private.stored_build_info(self.node)
        except KeyError:
            return None
        inputs = [*info.bsourcesigs, *info.bdependsigs, *info.bimplicitsigs]
        signs = [
            [getattr(each, key, None) for key in ("csig", "timestamp", "size")] for each in inputs
        ]
        return {"command": info.bactsig, "inputs": signs}

    def has_stamp(self) -> bool:
        """Whether its recording is of a run that succeeded, be that the last or not."""
        return self._stamps.find(self.folder) is not None

    def is_recorded(self) -> bool:
        """Whether the recording matches the last build. SCons sees for itself if that is stale."""
        held = self._stamps.find(self.folder)
        last = held and self._last_build()
        return bool(
            held
            and last
            and held["command"] == last["command"]
            and len(held["inputs"]) == len(last["inputs"])
            and all(map(_same_input, held["inputs"], last["inputs"]))
        )

    def stamp(self) -> None:
        self._stamps.add(self.folder, self._last_build())

    def is_finished(self) -> bool:
        """Whether this build has left its targets up to date."""
        done = self.node.get_state() in (SCons.Node.up_to_date, SCons.Node.executed)
        return done and os.path.exists(self.node.get_abspath())
