"""source=DIR under profile=1: when Flows and Profile()s are recorded with rebuilt programs."""

import concurrent.futures
import contextlib
import copy
import os
import shutil
from typing import Dict, Iterator, List

import SCons.Script

from ..base import invocation, recordings, shell
from ..base.nodes import Env, Node, Step, asked_for, is_among
from ..base.signals import INTERRUPTED, stopping_on_signals
from ..counting import counted
from ..isolation.aside import Workspace
from ..isolation.scratch import PROFILE
from ..profiles import job
from ..profiles.profile_run import ProfileRun
from ..profiles.programs import Programs
from ..profiles.request import Declaration
from ..rebuild.installed import InstalledPrograms, Interrupted, Script, Subject
from .flow import KEPT, Flow
from .reruns import command_of

# In a scratch folder, as deep as a Flow's recording is in profile/.
_RECORDING = os.path.join("flows", "new.prof")


def _substitutes(env: Env, own: Dict[Node, Node], builds: Dict[str, str]) -> Dict[Node, Node]:
    return {**own, **{env.fs.File(old): env.fs.File(new) for old, new in builds.items()}}


def _flow_subject(flow: Flow) -> Subject:
    command = command_of(flow)

    def begin(folder: str, builds: Dict[str, str]) -> Script:
        os.symlink(os.path.abspath(os.path.join(PROFILE, KEPT)), os.path.join(folder, KEPT))
        other = copy.copy(flow)
        other.folder = os.path.join(folder, _RECORDING)
        other.substitutes = _substitutes(flow.env, flow.substitutes, builds)
        other.begin_recording()
        shown = "--flow-command=" + " && ".join(map(command.expand, command.pieces))
        return lambda texts: " && ".join(shell.join(other.recorded(each, shown)) for each in texts)

    def adopt(folder: str) -> None:
        shutil.rmtree(flow.folder, ignore_errors=True)
        shutil.move(os.path.join(folder, _RECORDING), flow.folder)
        flow.ran = True
        flow.stamp()

    name = flow.node.get_path()
    return Subject(name, command, flow.folder, begin, adopt, is_kept=True, is_fresh=False, repeat=1)


def _profile_subject(declaration: Declaration, run: ProfileRun) -> Subject:
    # Taken again, because the run's own command discards the output that is to be compared.
    whole = job.capture(declaration, Programs(declaration), run.manifest)
    name = declaration.reports[0].get_path(declaration.env.fs.Top)

    def begin(folder: str, builds: Dict[str, str]) -> Script:
        added = counted.variables(_substitutes(declaration.env, run.substitutes, builds))
        options = ["-o", os.path.join(folder, _RECORDING), f"--flow={name}"]
        os.makedirs(options[1])
        return lambda texts: whole.recorded(texts, options, added)

    def adopt(folder: str) -> None:
        made = os.path.join(folder, _RECORDING)
        lines = [f"{each}\n" for each in recordings.records(made)]
        with open(run.manifest.get_abspath()) as stream:
            lines += [line for line in stream if not line.startswith("runs/")]
        with open(os.path.join(made, recordings.MANIFEST), "w") as stream:
            stream.writelines(lines)
        recordings.move(made, run.folder)

    is_kept, repeat = run.kept == whole.outputs, declaration.profile.repeat or 1
    return Subject(name, whole.command(), run.folder, begin, adopt, is_kept, True, repeat)


class FromTree:
    def __init__(self, tree: str) -> None:
        self._tree = tree
        self._programs = InstalledPrograms(tree)
        self._profiles: Dict[Node, Subject] = {}  # by manifest

    @contextlib.contextmanager
    def _stoppable(self, at_once: bool) -> Iterator[None]:
        """Compiling may stop at once, but a run aside is waited for."""

        def stop() -> None:
            self._programs.stopped = True
            if at_once:
                raise Interrupted

        with stopping_on_signals(stop), contextlib.suppress(Interrupted):
            yield
        if self._programs.stopped:
            raise invocation.Stop(INTERRUPTED)

    def add_profile(self, declaration: Declaration, run: ProfileRun) -> None:
        """Before the build. Its reports are made from the recording that this leaves."""
        subject = _profile_subject(declaration, run)

        def record() -> None:
            try:
                with Workspace() as workspace:
                    self._programs.record(workspace, subject)
            except Interrupted:
                raise invocation.Stop(INTERRUPTED) from None

        # A Step that has no signature adds nothing to its target's.
        run.manifest.get_executor().add_post_action(Step(record, str))
        self._profiles[run.manifest] = subject

    def renew_profiles(self) -> None:
        """Has SCons run again those that are recorded, but not with these builds."""
        with self._stoppable(at_once=True):
            for manifest, subject in self._profiles.items():
                if os.path.exists(manifest.get_abspath()) and self._programs.is_due(subject):
                    subject.command.env.AlwaysBuild(manifest)

    def record_flows(self, flows: Dict[Node, Flow], groups: List[List[Node]]) -> None:
        """After the build: the Flows that ran, and those in the groups that were asked for."""
        asked = asked_for()
        wanted = {
            node
            for group in groups
            if any(is_among(each, asked) for each in group)
            for node in group
        }
        subjects = [
            _flow_subject(flow)
            for node, flow in flows.items()
            if (flow.ran or node in wanted) and flow.is_finished()
        ]
        jobs = concurrent.futures.ThreadPoolExecutor(SCons.Script.GetOption("num_jobs"))
        with self._stoppable(at_once=True):
            due = list(filter(self._programs.is_due, subjects))
        with self._stoppable(at_once=False), Workspace() as workspace, jobs:
            if due:
                invocation.say(
                    f"{len(due)} Flow{'s' * (len(due) > 1)} will run again, aside,"
                    f" to be recorded with programs built from {self._tree}"
                )
            # A program that differs in one Flow is taken out of those before it too.
            for each in (due, subjects):
                list(jobs.map(lambda subject: self._programs.record(workspace, subject), each))

    def finish(self) -> None:
        self._programs.finish()
