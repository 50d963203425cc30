"""The targets of one Profile(): the recording, the reports, and the comparison with a baseline."""

import contextlib
import os
import subprocess
from typing import Callable, List

import SCons.Node
import SCons.Script

from ..base import home, invocation, recordings, shell
from ..base.invocation import Stop
from ..base.nodes import Node, Step, declare, refuse
from . import job
from .profile_run import ProfileRun
from .programs import Programs
from .request import REPORTS, Declaration, declared
from .trial import Trial


def _analyze(words: List[str]) -> None:
    """Runs the analyzer, whose last line is the build's error if it fails."""
    done = subprocess.run([home.analyzer(), *words], stderr=subprocess.PIPE, check=False)
    lines = [line.split("sfprof: ", 1)[-1] for line in os.fsdecode(done.stderr).splitlines()]
    if done.returncode < 0 or (done.returncode and not lines):
        lines.append(f"{words[0]} {shell.ending(done.returncode)}")
    failure = lines.pop() if done.returncode else ""
    for line in lines:
        invocation.say(line)
    if failure:
        raise Stop(failure)


class ProfileTargets:
    def __init__(self, declaration: Declaration) -> None:
        self._env = env = declaration.env
        self._profile = declaration.profile
        self._all = declaration.reports
        self.reports = declaration.reports[: len(REPORTS)]
        self._folder = declaration.recording
        programs = Programs(declaration)
        whole = job.capture(declaration, programs, self._folder.File(recordings.MANIFEST))
        self.run = ProfileRun(declaration, whole, self._remove_reports)
        self._manifest = manifest = self.run.manifest
        # Whether anything but sfprof's own reports would go stale with its programs.
        self.is_result = declaration.keywords is not None or bool(self.run.kept)
        # What the SConstruct says of the reports, it means of the run.
        depends = programs.dependencies + [node for each in self._all for node in each.depends]
        env.Depends(manifest, depends)
        if programs.problems:
            refuse(manifest, programs.problems[0])
        # What is still to be added to the recording, before its reports are made.
        self.complete: Callable[[], None] = lambda: None
        step = Step(self._make_reports, lambda: "sfprof " + shell.join(self._report()))
        declare(env, self.reports, [manifest], step)
        if self._profile.baseline is not None:
            self._declare_comparison(self._all[len(REPORTS) :][:2])
        if self._profile.try_flags:
            Trial(declaration, whole, self._all[-2:], manifest)

    def _remove_reports(self) -> None:
        for report in self._all:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(report.get_abspath())
            report.clear_memoized_values()

    def _make_reports(self) -> None:
        self.complete()
        _analyze(self._report())

    def _report(self) -> List[str]:
        words = ["report"]
        for kind, report in zip(REPORTS, self.reports):
            words += [f"--format={kind}", "-o", report.get_path()]
        return [*words, "--", self._folder.get_path()]

    def _declare_comparison(self, targets: List[Node]) -> None:
        env, limit = self._env, self._profile.fail_above
        baseline = env.Dir(self._profile.baseline)
        if baseline is self._folder:
            raise Stop(f"baseline={baseline} is the recording itself; copy it to another name")
        pair = [baseline.get_path(env.fs.Top), self.run.folder]
        text = ["diff", "-o", targets[0].get_path(env.fs.Top), "--", *pair]
        text[1:1] = [] if limit is None else [f"--fail-above={limit}"]

        def compare() -> None:
            _analyze(["diff", "--format=json", "-o", targets[1].get_path(), "--", *pair])
            _analyze(text)

        def signature() -> str:
            # A recording only gains files, and their names are unique.
            names = sorted(name for _, _, files in os.walk(pair[0]) for name in files)
            return repr([text, names])

        step = Step(compare, lambda: "sfprof " + shell.join(text), signature)
        declare(env, targets, [self._manifest], step)
        # A slowdown stops the build, and the reports are what explains it.
        env.Requires(targets, self.reports)
        # The baseline may be the recording of another Profile() in this build.
        if any(baseline is each.recording for each in declared):
            env.Depends(targets, baseline.File(recordings.MANIFEST))

    def finish(self) -> None:
        if invocation.cleaning() and self._manifest.get_state() != SCons.Node.no_state:
            if not SCons.Script.GetOption("no_exec"):
                recordings.remove(self.run.folder)
                recordings.remove(self.run.partial)
        # If the run could not start, as after a failed compile, the old reports are not of it.
        elif invocation.building() and self.run.failed() and not self.run.ran_aside:
            self._remove_reports()

    def folders(self) -> List[str]:
        """What this Profile() adds to the workflow's report."""
        if self.run.failed() and not self.run.started:
            return []
        folder = self.run.partial if self.run.failed() else self.run.folder
        return [folder] if os.path.isdir(os.path.join(folder, "runs")) else []
