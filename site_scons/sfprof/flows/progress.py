"""The last row of a terminal while Flows are recorded. `sfprof progress` draws it."""

import contextlib
import os
import subprocess
import threading
from typing import Any, Callable, Dict, Iterable, Iterator, Optional, Set

import SCons.Node
import SCons.Node.FS

from ..base import home, invocation, private
from ..base.graphs import reachable
from ..base.nodes import Node, is_among
from . import changes
from .flow import Flow
from .forecast import Forecast
from .graph import Graph


class Progress:
    """Shows nothing outside `shown()`."""

    def __init__(self, root: str, forecast: Forecast) -> None:
        self._root, self._forecast = root, forecast
        self._pipe: Optional[int] = None
        self._lock = threading.Lock()

    def _start(self) -> "Optional[subprocess.Popen[bytes]]":
        folder = os.path.join(self._root, "flows")
        try:
            os.utime(folder)  # a date by the file server's clock, before all that will be recorded
            words = [home.analyzer(), "progress", folder, str(os.stat(folder).st_mtime_ns)]
            return subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
        except OSError:
            return None

    @contextlib.contextmanager
    def shown(self) -> Iterator[None]:
        drawer = self._start() if invocation.shows_progress() else None
        if not drawer:
            yield
            return
        with drawer:
            assert drawer.stdin
            self._pipe = drawer.stdin.fileno()
            os.set_blocking(self._pipe, False)
            try:
                self._tell(lambda: None)
                yield
            finally:
                with self._lock:
                    self._pipe = None
                drawer.terminate()  # it may be reading a large program's names

    def _tell(self, change: Callable[[], None]) -> None:
        """The build never waits for the row, nor fails for it."""
        with self._lock, contextlib.suppress(OSError):
            change()
            if self._pipe is not None:
                known = self._forecast
                left = known.seconds_left() or -1
                line = f"{known.done} {known.total} {left:.1f} {known.is_sure():d}\n"
                os.write(self._pipe, line.encode())

    @contextlib.contextmanager
    def running(self, node: Node) -> Iterator[None]:
        """An exception is the Flow's failure."""
        self._tell(lambda: self._forecast.start(node))
        succeeded = False
        try:
            yield
            succeeded = True
        finally:
            self._tell(lambda: self._forecast.end(node, succeeded))

    def follow_tasks(self, flows: Dict[Node, Flow]) -> None:
        def check(task: Any, make_ready: Callable[[], Any]) -> None:
            make_ready()
            if task.targets[0].get_state() == SCons.Node.up_to_date:
                self._tell(lambda: self._forecast.end(task.targets[0]))

        def execute(task: Any, usual: Callable[[], Any]) -> None:
            node = task.targets[0]
            with self.running(node) if node in flows else contextlib.ExitStack():
                usual()

        private.around_task("make_ready", check)
        private.around_task("execute", execute)


def _earlier_seconds(root: str, flows: Iterable[Flow]) -> Dict[Node, Optional[float]]:
    """The time of a Flow that failed or was interrupted tells nothing."""
    known = changes.latest_seconds(root)
    return {f.node: known.get(f.node.get_path()) if f.has_stamp() else None for f in flows}


def of_build(root: str, flows: Dict[Node, Flow], asked: Set[Node]) -> Progress:
    """For the Flows that the targets need. It must be made before the build."""
    files = (node for node in asked if isinstance(node, (SCons.Node.FS.File, SCons.Node.FS.Entry)))
    named = [node for node, f in flows.items() if any(is_among(t, asked) for t in f.targets)]
    graph = Graph([*named, *(node for node in files if node.has_builder())])
    seconds = _earlier_seconds(root, (flows[node] for node in graph.needs if node in flows))
    chains = graph.urgency({node: each or 0 for node, each in seconds.items()})
    missing = (node for node in seconds if not os.path.exists(node.get_abspath()))
    unsure = set(seconds) - reachable(missing, graph.users())
    progress = Progress(root, Forecast(seconds, chains, unsure, invocation.jobs()))
    progress.follow_tasks(flows)
    return progress


def of_reruns(root: str, flows: Iterable[Flow]) -> Progress:
    """Flows that run aside do not wait for each other."""
    seconds = _earlier_seconds(root, flows)
    chains = {node: each or 0 for node, each in seconds.items()}
    return Progress(root, Forecast(seconds, chains, set(), invocation.jobs()))
