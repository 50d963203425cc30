"""Watches SCons at work: its own time, each target's children, and the time of each command."""

import os
import time
from typing import Any, Callable, Dict, List, Optional

from ..base import own_work, private
from ..base.nodes import Node

_CLOCK_BOOTTIME = 7  # Python names it from 3.7 on


def _age() -> float:
    """The seconds since this process started, less those in which it queued for a core."""
    try:
        with open("/proc/self/stat", "rb") as stream:
            born = int(stream.read().rpartition(b")")[2].split()[19]) / os.sysconf("SC_CLK_TCK")
        with open("/proc/self/schedstat", "rb") as stream:
            queued = int(stream.read().split()[1]) / 1e9
    except (OSError, IndexError, ValueError):
        return sum(os.times()[:4])
    return max(time.clock_gettime(_CLOCK_BOOTTIME) - born - queued, time.process_time())


def _children(node: Node) -> List[Node]:
    """All that must be made before it, as far as SCons has scanned it."""
    executor = node.get_executor()
    targets = executor.get_all_targets() if executor else [node]
    lists = ([*(each.prerequisites or []), *each.all_children(scan=0)] for each in targets)
    return [child for children in lists for child in children if child.has_builder()]


class Stopwatch:
    def __init__(self) -> None:
        self.start_seconds = _age()
        self.own_seconds = 0.0  # SCons's CPU time, from its first target to the end of the build
        self.seconds: Dict[Node, float] = {}  # of each command that ran, by its first target
        self._children: Dict[Node, List[Node]] = {}
        self._first: Dict[Node, Node] = {}
        self._began: Optional[float] = None
        private.around_task("make_ready", self._note)
        private.around_task("execute", self._time)

    def _note(self, task: Any, make_ready: Callable[[], Any]) -> Any:
        if self._began is None:
            self._began = time.process_time()
        if task.node.has_builder():  # SCons forgets these once the target is built
            with own_work.timed():
                self._children[task.targets[0]] = _children(task.node)
                self._first.update(dict.fromkeys(task.targets, task.targets[0]))
        return make_ready()

    def _time(self, task: Any, execute: Callable[[], Any]) -> None:
        start = time.perf_counter()
        execute()
        self.seconds[task.targets[0]] = time.perf_counter() - start

    def stop(self) -> None:
        """As the build ends, before sfprof runs anything aside."""
        if self._began is not None:
            self.own_seconds = max(time.process_time() - self._began - own_work.seconds(), 0.0)

    def has_visited(self, node: Node) -> bool:
        return node in self._first

    def first_target(self, node: Node) -> Node:
        """The one that stands for all the targets of its command."""
        if node in self._first:
            return self._first[node]
        executor = node.get_executor()
        return (executor.get_all_targets() if executor else [node])[0]

    def children(self, node: Node) -> List[Node]:
        children = self._children[node] if node in self._children else _children(node)
        return [self.first_target(child) for child in children]
