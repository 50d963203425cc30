"""Records finished Flows, by running them aside once SCons has done its own work."""

import concurrent.futures
import os
from typing import List

import SCons.Script

from ..base import invocation, shell
from ..base.signals import INTERRUPTED, signalled, stopping_on_signals
from ..isolation import scratch
from ..isolation.aside import Command, Piece, Refusal, Workspace
from . import progress
from .flow import Flow


def command_of(flow: Flow) -> Command:
    def expand(piece: Piece) -> str:
        # SCons takes a leading @ to mean quietly, and - to mean that a failure does not count.
        return shell.expand(flow.env, piece.command.lstrip("@- "), piece.targets, piece.sources)

    pieces = [Piece(flow.targets, flow.sources, command) for command in flow.commands]
    return Command(flow.env, pieces, expand, flow.targets, [*flow.sources, *flow.depends])


class Reruns:
    def __init__(self, root: str, flows: List[Flow]) -> None:
        self._flows = flows
        self._progress = progress.of_reruns(root, flows)
        self._stopped = False
        self.failure = ""  # the first

    def _stop(self) -> None:
        self._stopped = True
        self.failure = INTERRUPTED

    def run(self) -> None:
        if signalled.is_set():
            self._stop()
            return
        count = len(self._flows)
        invocation.say(
            f"{count} finished Flow{'s' * (count > 1)} will run again, aside, to be recorded;"
            " naming a target limits this, as in `scons profile=1 NAME.rsf`"
        )
        jobs = concurrent.futures.ThreadPoolExecutor(SCons.Script.GetOption("num_jobs"))
        with stopping_on_signals(self._stop), self._progress.shown(), Workspace() as space, jobs:
            for done in [jobs.submit(self._take_turn, space, flow) for flow in self._flows]:
                done.result()

    def _take_turn(self, workspace: Workspace, flow: Flow) -> None:
        with self._progress.running(flow.node):
            self._record(workspace, flow)

    def _record(self, workspace: Workspace, flow: Flow) -> None:
        if self._stopped:
            return
        command, target = command_of(flow), flow.node.get_path()
        shown = " && ".join(command.expand(piece) for piece in command.pieces)
        shown = shell.without_environment(shown) if flow.elsewhere else shown
        for line in flow.commands:
            invocation.echo("aside: " + flow.env.subst(line, 0, flow.targets, flow.sources))
        if not invocation.building():
            return

        def script(texts: List[str]) -> str:
            each = (flow.recorded(text, f"--flow-command={shown}") for text in texts)
            return " && ".join(map(shell.join, each))

        try:
            flow.begin_recording()
            writable = [os.path.abspath(scratch.PROFILE)]
            with workspace.run(command, script=script, writable=writable) as outcome:
                status = outcome.status
        except Refusal as refusal:
            flow.note_skipped(str(refusal))
            return
        except OSError as error:
            self._fail(f"cannot record {target}: {error}")
            return
        if status == 0:
            flow.stamp()
        else:
            self._fail(f"{target}, run aside, {shell.ending(status)}; the project is unchanged")

    def _fail(self, message: str) -> None:
        """The other Flows go on, as none depends on this run."""
        if not self._stopped:
            if self.failure:
                invocation.say(message)
            self.failure = self.failure or message
