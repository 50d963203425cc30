"""The targets of one Profile(): the recording, the reports, and the comparison with a baseline."""

import contextlib
import os
import shutil
import subprocess
from typing import List

import SCons.Node

from . import home, invocation, job, shell
from .invocation import Stop
from .nodes import Node, Step, declare, refuse
from .programs import Programs
from .request import REPORTS, Declaration, declared
from .trial import Trial

# Stands for the recording among the targets, since SCons neither empties nor cleans a folder.
_MANIFEST = "manifest"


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
        self._partial = self._folder.get_path(env.fs.Top) + ".partial"
        self._manifest = self._folder.File(_MANIFEST)
        self._started = False
        programs = Programs(declaration)
        whole = job.capture(declaration, programs, self._manifest)
        self._declare_run(whole, declaration.outputs, programs.dependencies)
        if programs.problems:
            refuse(self._manifest, programs.problems[0])
        step = Step(
            lambda: _analyze(self._report()), lambda: "sfprof " + shell.join(self._report())
        )
        declare(env, self.reports, [self._manifest], step)
        if self._profile.baseline is not None:
            self._declare_comparison(self._all[len(REPORTS) :][:2])
        if self._profile.try_flags:
            Trial(declaration, whole, self._all[-2:], self._manifest)

    def _declare_run(self, whole: job.Job, names: List[str], programs: List[Node]) -> None:
        env, manifest = self._env, self._manifest
        self._kept = [node for node, name in zip(whole.outputs, names) if name]
        scratch = [node for node in whole.made() if node not in self._kept]
        self._job = whole.into_scratch(scratch, self._folder.get_path(env.fs.Top))
        if not names[0]:
            self._job = self._job.discarding()
        step = Step(
            self._run,
            lambda: f"sfprof record: {self._job.plain()}",
            lambda: repr([self._job.signature(), self._profile.repeat or 1]),
        )
        declare(env, [manifest, *self._kept], self._job.inputs(), step)
        env.Clean(manifest, [self._folder, env.fs.Top.Dir(self._partial)])
        # What the SConstruct says of the reports, it means of the run.
        env.Depends(manifest, programs + [node for each in self._all for node in each.depends])
        if any(report.always_build for report in self._all):
            env.AlwaysBuild(manifest)

    def _run(self) -> None:
        self._started = True
        self._remove_reports()
        for folder in (self._folder.get_path(), self._partial):
            shutil.rmtree(folder, ignore_errors=True)
        record = ["-o", os.path.abspath(self._partial), f"--flow={self.reports[0].get_path()}"]
        try:
            for _ in range(self._profile.repeat or 1):
                status = shell.run(self._env, self._job.recorded(record))
                if status != 0:
                    self._job.remove(keep=[])
                    raise Stop(
                        f"`{self._job.brief(self._profile.command)}` {shell.ending(status)};"
                        f" what was recorded is in {self._partial}"
                    )
        finally:
            self._job.remove(keep=self._kept)
        with open(os.path.join(self._partial, _MANIFEST), "wb") as stream:
            runs = sorted(os.listdir(os.path.join(self._partial, "runs")))
            stream.write(os.fsencode("".join(f"runs/{name}\n" for name in runs)))
        os.rename(self._partial, self._folder.get_abspath())

    def _remove_reports(self) -> None:
        for report in self._all:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(report.get_abspath())
            report.clear_memoized_values()

    def _report(self) -> List[str]:
        words = ["report"]
        for kind, report in zip(REPORTS, self.reports):
            words += [f"--format={kind}", "-o", report.get_path()]
        return [*words, self._folder.get_path()]

    def _declare_comparison(self, targets: List[Node]) -> None:
        env, limit = self._env, self._profile.fail_above
        baseline = env.Dir(self._profile.baseline)
        if baseline is self._folder:
            raise Stop(f"baseline={baseline} is the recording itself; copy it to another name")
        pair = [baseline.get_path(env.fs.Top), self._folder.get_path(env.fs.Top)]
        text = ["diff", "-o", targets[0].get_path(env.fs.Top), *pair]
        text[1:1] = [] if limit is None else [f"--fail-above={limit}"]

        def compare() -> None:
            _analyze(["diff", "--format=json", "-o", targets[1].get_path(), *pair])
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
            env.Depends(targets, baseline.File(_MANIFEST))

    def finish(self) -> None:
        """If the run could not start, as after a failed compile, the old reports are not of it."""
        if invocation.building() and self._manifest.get_state() == SCons.Node.failed:
            self._remove_reports()

    def recordings(self) -> List[str]:
        """What this Profile() adds to the workflow's report."""
        failed = self._manifest.get_state() == SCons.Node.failed
        if failed and not self._started:
            return []
        folder = self._partial if failed else self._folder.get_path()
        return [folder] if os.path.isdir(os.path.join(folder, "runs")) else []
