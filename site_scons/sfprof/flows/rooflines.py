"""roofline=1 and roofline=True: when Flows and Profile()s are timed and counted."""

import contextlib
from typing import List

from ..base import invocation
from ..base.signals import INTERRUPTED, stopping_on_signals
from ..profiles import job
from ..profiles.programs import Programs
from ..profiles.request import Declaration
from ..profiles.targets import ProfileTargets
from ..rebuild.installed import Interrupted
from ..roofline.measure import Roofline, Subject
from .flow import Flow
from .reruns import command_of


class Rooflines:
    def __init__(self) -> None:
        self._roofline = Roofline()

    def add_profile(self, declaration: Declaration, targets: ProfileTargets) -> None:
        """Before the build. Only its reports are made again for this, never its outputs."""
        run = targets.run
        # Taken again, because the run's own command discards the output that is to be compared.
        whole = job.capture(declaration, Programs(declaration), run.manifest)
        name = declaration.reports[0].get_path(declaration.env.fs.Top)
        is_kept = run.kept == whole.outputs
        subject = Subject(name, whole.command(), run.folder, whole.script, is_kept)

        def complete() -> None:
            try:
                if self._roofline.is_due(run.folder):
                    self._roofline.measure(subject)
            except Interrupted:
                raise invocation.Stop(INTERRUPTED) from None

        targets.complete = complete
        if self._roofline.is_due(run.folder):
            declaration.env.AlwaysBuild(targets.reports)

    def _stop(self) -> None:
        self._roofline.stopped = True

    def measure_flows(self, flows: List[Flow]) -> None:
        """After the build, once they are recorded."""
        with stopping_on_signals(self._stop), contextlib.suppress(Interrupted):
            for flow in flows:
                if self._roofline.is_due(flow.folder):
                    name, command = flow.node.get_path(), command_of(flow)
                    self._roofline.measure(Subject(name, command, flow.folder, " && ".join, True))
            return
        raise invocation.Stop(INTERRUPTED)
