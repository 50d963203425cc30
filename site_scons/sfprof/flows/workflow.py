"""profile=1 in a processing project: every Flow is recorded, and reported at the end."""

import contextlib
import glob
import os
import subprocess
import tempfile
from typing import TYPE_CHECKING, Any, Callable, Dict, Iterable, List, Optional, Sequence

import SCons.Node
import SCons.Script

from ..base import home, invocation, private, recordings
from ..base.nodes import Node, asked_for, is_among
from ..counting import counted
from ..isolation.scratch import PROFILE
from . import build_file, changes, stamps
from .flow import KEPT, Flow
from .stopwatch import Stopwatch

if TYPE_CHECKING:
    from ..profiles.targets import ProfileTargets

_REPORTS = {"workflow": "workflow.txt", "json": "workflow.json", "html": "workflow.html"}


def remove_empty_folders() -> None:
    """Those under profile/ that are ours, and then itself."""
    below = [folder for folder, _, _ in os.walk(counted.FOLDER, topdown=False)]
    for folder in [*below, *(os.path.join(PROFILE, name) for name in ("flows", KEPT, "names", ""))]:
        with contextlib.suppress(OSError):
            os.rmdir(folder)


class Workflow:
    """`also` has the Flows to record besides those that were asked for."""

    def __init__(
        self, groups: List[List[Node]], profiles: List["ProfileTargets"], also: Iterable[Node]
    ) -> None:
        self._root = os.path.abspath(PROFILE)
        self._groups = groups
        self._profiles = profiles
        self._watch = Stopwatch()
        self._stamps = stamps.Stamps(self._root)
        self._reported: List[str] = []
        self.flows: Dict[Node, Flow] = {}
        # Adds to the recordings of finished Flows, before the reports are made.
        self.complete: Optional[Callable[[List[Flow]], None]] = None
        if os.path.isfile(self._root):
            raise invocation.Stop(f"{self._root} is a file, where the reports go; rename it")
        for node in (node for group in groups for node in group):
            if node is node.get_executor().get_all_targets()[0] and node not in self.flows:
                self.flows[node] = Flow(node, self._root, self._stamps)
        # The reports come after every other target, so naming one asks for the usual build.
        everything = SCons.Script.DEFAULT_TARGETS or ["#"]
        for name in _REPORTS.values():
            SCons.Script.Alias(f"{PROFILE}/{name}", list(everything))
        self._asked = asked_for().union(also)
        if invocation.cleaning():
            for flow in self.flows.values():
                SCons.Script.Clean(flow.node, SCons.Script.Dir(flow.folder))
        elif invocation.building():
            self._make_folders()

    def _make_folders(self) -> None:
        """Before SCons touches any target."""
        for folder in (os.path.join(self._root, name) for name in ("", "flows", KEPT)):
            try:
                os.makedirs(folder, exist_ok=True)
            except OSError as error:
                raise invocation.Stop(f"cannot make {folder}: {error.strerror}") from None
            if not os.access(folder, os.W_OK):
                raise invocation.Stop(f"cannot write in {folder}; rename it, or ask its owner")

    def build(self, build: Callable[[], Any]) -> Any:
        with contextlib.ExitStack() as stack:
            stack.callback(self._watch.stop)
            if invocation.shows_progress():
                from . import progress  # most builds are spared the import

                stack.enter_context(progress.of_build(self._root, self.flows, self._asked).shown())
            return build()

    def _finished(self) -> List[Flow]:
        """The finished Flows that were asked for."""
        asked = (group for group in self._groups if any(is_among(n, self._asked) for n in group))
        flows = dict.fromkeys(self.flows[n] for group in asked for n in group if n in self.flows)
        return [each for each in flows if each.is_finished()]

    def _unrecorded(self) -> List[Flow]:
        return [each for each in self._finished() if not each.ran and not each.is_recorded()]

    def finish(self) -> None:
        if invocation.cleaning():
            if not SCons.Script.GetOption("no_exec"):
                self._clean()
            return
        if SCons.Script.GetOption("question"):
            return
        for flow in self.flows.values():
            if flow.ran and flow.node.get_state() == SCons.Node.executed:
                flow.stamp()
        failure = ""
        # Beside a Profile(), which says what is to be measured, only tune=1 needs the other Flows.
        is_wanted = invocation.is_on("tune") or not self._profiles
        unrecorded = self._unrecorded() if is_wanted and not private.build_failed() else []
        if unrecorded:
            from .reruns import Reruns  # most builds are spared the import

            reruns = Reruns(self._root, unrecorded)
            reruns.run()
            failure = reruns.failure
        if invocation.building():
            if self.complete and not failure and not private.build_failed():
                ran = [flow for flow in self.flows.values() if flow.ran and flow.is_finished()]
                asked = [each for each in self._finished() if is_wanted and each.is_recorded()]
                self.complete(list(dict.fromkeys(ran + asked)))
            self._stamps.drop_replaced()
            self._report()
        if failure:
            raise invocation.Stop(failure)

    def _clean(self) -> None:
        self._remove_reports()
        if not SCons.Script.COMMAND_LINE_TARGETS:
            self._remove([build_file.NAME, stamps.NAME, *changes.FILES])
            for folder in glob.glob(f"{glob.escape(self._root)}/flows/*.prof"):
                recordings.remove(folder)
            self._remove_shared([KEPT, "names"])

    def _remove_shared(self, names: Sequence[str]) -> None:
        for path in recordings.files(self._root):
            if os.path.basename(os.path.dirname(path)) in names:
                with contextlib.suppress(OSError):
                    os.unlink(path)

    def _remove_reports(self) -> None:
        self._remove(list(_REPORTS.values()))

    def _remove(self, names: Sequence[str]) -> None:
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(os.path.join(self._root, name))

    def _describe_build(self, folders: List[str]) -> str:
        """Writes the build file, and gives its path."""
        steps: Dict[Node, build_file.Step] = {
            node: {"target": node.get_path()} for node in self.flows
        }
        steps.update({each.run.manifest: each.run.as_step() for each in self._profiles})
        described = build_file.BuildFile(self._root, self._watch)
        try:
            described.write(steps, folders, self._has_recorded())
        except OSError as error:
            raise invocation.Stop(f"cannot write {described.path}: {error.strerror}") from None
        return described.path

    def _has_recorded(self) -> bool:
        """Whether this build recorded anything."""
        runs = (profile.run.started for profile in self._profiles)
        return any(flow.ran for flow in self.flows.values()) or any(runs)

    def _write(self, reports: Dict[str, str]) -> None:
        command = [home.analyzer(), "report"]
        for kind, name in reports.items():
            command += [f"--format={kind}", "-o", os.path.join(self._root, name)]
        with tempfile.NamedTemporaryFile(prefix="sfprof-") as listed:
            listed.write(b"".join(os.fsencode(folder) + b"\0" for folder in self._reported))
            listed.flush()
            if subprocess.call([*command, f"--folders={listed.name}"]) != 0:
                raise invocation.Stop("the workflow's report could not be written")

    def report_again(self) -> None:
        """Once tune.json has changed, which the reports draw on."""
        self._write(_REPORTS)

    def _is_asked_for(self) -> bool:
        """Whether the build is about the Flows, and not only their figures, as `scons view` is."""
        made = [node for flow in self.flows.values() for node in flow.targets]
        made += [report for profile in self._profiles for report in profile.reports]
        return any(is_among(node, self._asked) for node in made)

    def _report(self) -> None:
        flows = [flow for flow in self.flows.values() if flow.ran or flow.is_recorded()]
        folders = [os.path.relpath(flow.folder) for flow in flows]
        folders += [folder for profile in self._profiles for folder in profile.folders()]
        self._remove_reports()
        if not folders:
            return
        folders.append(self._describe_build(folders))
        self._reported = folders
        invocation.show(b"")
        self._write({**_REPORTS, "summary": changes.NEW})
        self._remove_shared([KEPT])  # the names are stored now
        for flow in flows:
            flow.unlink_kept()
        changed = changes.take_new_summary(self._root)
        if invocation.is_on("tune"):
            return
        if changed == changes.UNCHANGED and not self._is_asked_for():
            invocation.echo(f"sfprof: {PROFILE}/{_REPORTS['html']} is up to date")
            return
        with open(os.path.join(self._root, _REPORTS["workflow"]), "rb") as stream:
            last = f"\nThe full report is in {PROFILE}/{_REPORTS['html']}\n"
            invocation.show(b"\n" + stream.read() + changed + last.encode())
