"""The threads that a Flow gets, given the work that will run beside it."""

import threading
import time
from typing import Callable, Dict, List, Optional

from ..base.graphs import reachable
from ..base.nodes import Node
from ..flows.graph import Graph

THREADS = "OMP_NUM_THREADS"
# These help a Flow that has the machine to itself, and harm one that has not.
_WHEN_ALONE = ("OMP_PROC_BIND", "OMP_WAIT_POLICY")
# Idle threads then sleep instead of spinning. OpenBLAS's wait is 2 to this power of cycles.
_NO_SPINNING = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "16"}
# Fewer other Flows than this, on average, leave it alone.
_ALONE = 0.15


class Sharing:
    """`seconds` has each Flow that may run, and `is_over` says whether one need not any more."""

    def __init__(
        self,
        graph: Graph,
        seconds: Dict[Node, float],
        jobs: int,
        cores: int,
        is_over: Callable[[Node], bool],
    ) -> None:
        self._users = graph.users()
        self._seconds, self._left = seconds, dict(seconds)
        self._jobs, self._cores, self._is_over = jobs, cores, is_over
        self._started: Dict[Node, float] = {}
        self._lock = threading.Lock()

    def beside(self, node: Node) -> float:
        """How many other Flows will run with it, on average."""
        if self._jobs == 1:
            return 0
        own = max(self._seconds.get(node, 0), 1e-3)
        later, now = reachable([node], self._users), time.monotonic()
        work, over = 0.0, []
        with self._lock:
            for other, seconds in self._left.items():
                if self._is_over(other):
                    over.append(other)
                elif other not in later:
                    # One that is overdue is taken to have a tenth of its time to go.
                    left = max(seconds - (now - self._started.get(other, now)), seconds / 10)
                    work += min(left, own)
                    if work >= own * (self._jobs - 1):
                        break
            for other in over:
                del self._left[other]
        return min(work / own, self._jobs - 1)

    def start(
        self, node: Node, counts: Optional[List[int]], chosen: Dict[str, str]
    ) -> Dict[str, str]:
        """The variables for a Flow that starts now. `counts` are the numbers of threads that are
        known to keep its output, and `chosen` what else tune=1 would set."""
        self._started.setdefault(node, time.monotonic())
        known = sorted(counts or [])
        counts = [count for count in known if count <= self._cores] or known[:1]
        if counts == [1]:
            return {**_without(chosen), THREADS: "1"}
        beside = self.beside(node)
        variables = dict(chosen)
        if beside >= _ALONE:
            variables = {**_without(chosen), **_NO_SPINNING}
        if counts:
            fit = self._cores // round(1 + beside)
            variables[THREADS] = str(max((n for n in counts if n <= fit), default=min(counts)))
        return variables


def _without(variables: Dict[str, str]) -> Dict[str, str]:
    return {name: value for name, value in variables.items() if name not in _WHEN_ALONE}
