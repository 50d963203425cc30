"""Timed runs aside, whose outputs are compared. `try_flags` and `tune=1` both use them."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Sequence, Set

from ..base import dataset, home, shell
from .aside import Command, Outcome, Workspace
from .view import View
from .watch import Touched

Outputs = List[Optional[dataset.Data]]

_running: Set[int] = set()


class Run(NamedTuple):
    seconds: float
    failure: str  # empty if it succeeded
    change: Optional[float]
    touched: Touched  # in the project's top folder


class Speedup(NamedTuple):
    speedup: float
    speedup_min: float
    speedup_max: float
    significant: bool


def _kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


def stop_all() -> None:
    """Ctrl-C does not reach trials, which have process groups of their own."""
    for leader in list(_running):
        with contextlib.suppress(ProcessLookupError):
            os.kill(leader, signal.SIGTERM)


class _Limited:
    """Runs shell text quietly. timeout(1) ends it even if SCons has been killed by then."""

    def __init__(self, command: Command, limit: float) -> None:
        self._words = ["timeout", "-k1", f"{limit:.3f}"] * (limit > 0) + [
            command.env["SHELL"],
            "-c",
        ]
        self._limit = limit
        self.failure = ""
        self.touched = Touched(set(), set())

    def __call__(self, text: str, variables: Dict[str, str], view: View) -> int:
        watch = view.watch()
        watch.take()
        with tempfile.TemporaryFile() as log:
            start = time.monotonic()
            status = self._wait([*self._words, text], variables, log)
            log.seek(max(0, log.seek(0, os.SEEK_END) - 200))
            last = log.read().decode(errors="replace").strip().splitlines()[-1:]
        if status and 0 < self._limit <= time.monotonic() - start:
            self.failure = f"did not end within {self._limit:.1f} s"
        elif status:
            self.failure = ": ".join([shell.ending(status), *last])
        self.touched = watch.take()
        return status

    def _wait(self, words: List[str], variables: Dict[str, str], log: Any) -> int:
        child = subprocess.Popen(
            words, env=variables, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        _running.add(child.pid)
        try:
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        except BaseException:
            child.terminate()  # so that mpirun can end its ranks
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
            raise
        finally:
            _running.discard(child.pid)
            _kill_group(child.pid)
            child.wait()
        return child.returncode


def finished_outputs(command: Command) -> Outputs:
    """Those that are in the project."""
    paths = [node.get_abspath() for node in command.outputs]
    return [dataset.locate(path) if os.path.isfile(path) else None for path in paths]


def _change(reference: Outputs, outcome: Outcome, changed: Set[str]) -> Optional[float]:
    """Datasets that the command writes without declaring them count too."""
    pairs = list(zip(reference, outcome.outputs))
    declared = {data.path for data in outcome.outputs if data}
    for name in (name for name in changed if name.endswith(".rsf") and os.path.isfile(name)):
        path = os.path.join(outcome.folder, name)
        data = dataset.locate(path, outcome.folder) if os.path.isfile(path) else None
        if data and data.path not in declared:
            pairs.append((dataset.locate(name), data))
    return dataset.largest(
        [old and new and dataset.largest_change(old, new) for old, new in pairs if old or new]
    )


def run(
    workspace: Workspace, command: Command, reference: Outputs, limit: float, **options: Any
) -> Run:
    """Ends it after `limit` seconds, unless that is 0. `options` are those of Workspace.run."""
    limited = _Limited(command, limit)
    with workspace.run(command, start=limited, **options) as outcome:
        compared = reference and not limited.failure
        change = _change(reference, outcome, limited.touched.changed) if compared else None
        return Run(outcome.seconds, limited.failure, change, limited.touched)


def turns(count: int, number: int) -> Iterator[int]:
    """The order within a round. Each starts with another, so that none always follows the same."""
    return ((number + step) % count for step in range(count))


def judge(before: Sequence[float], after: Sequence[float]) -> Speedup:
    """Takes the seconds of two commands in each round."""
    times = [repr(seconds) for pair in zip(before, after) for seconds in pair]
    return Speedup(**home.ask("rounds", *times))
