"""How many of a build's Flows are done, and how long the others will take."""

import time
from typing import Dict, Optional, Set

from ..base.nodes import Node


class Forecast:
    """`seconds` has each Flow's earlier time, or None. `chains` has the longest chain of work that
    starts with each. `unsure` are those that may prove up to date."""

    def __init__(
        self,
        seconds: Dict[Node, Optional[float]],
        chains: Dict[Node, float],
        unsure: Set[Node],
        jobs: int,
    ) -> None:
        self.total = len(seconds)
        self.done = 0
        self._pending = {node: each or 0.0 for node, each in seconds.items()}
        self._unknown = {node for node, each in seconds.items() if each is None}
        self._chains, self._unsure, self._jobs = chains, unsure, jobs
        self._by_chain = sorted(seconds, key=chains.__getitem__)
        self._work = sum(self._pending.values())
        self._started: Dict[Node, float] = {}
        # The Flows that have ended tell how this build's pace differs. It is taken as the same
        # until they outweigh a tenth of the work.
        self._took = self._expected = self._work / 10 + 1e-3

    def start(self, node: Node) -> None:
        if node not in self._pending:  # as one that only a scanner has found
            self.total += 1
            self._pending[node] = 0.0
            self._unknown.add(node)
        self._unsure.discard(node)
        self._started[node] = time.monotonic()

    def end(self, node: Node, succeeded: bool = True) -> None:
        """Also for one that is up to date, and never started."""
        if node not in self._pending:
            return
        expected, started = self._pending.pop(node), self._started.pop(node, None)
        self._work -= expected
        self.done += succeeded
        if started is not None and succeeded and node not in self._unknown:
            self._took += time.monotonic() - started
            self._expected += expected
        self._unknown.discard(node)
        self._unsure.discard(node)

    def is_sure(self) -> bool:
        return not self._unsure

    def seconds_left(self) -> Optional[float]:
        if self._unknown:
            return None
        pace, now = self._took / self._expected, time.monotonic()
        spent = {n: min((now - at) / pace, self._pending[n]) for n, at in self._started.items()}
        waiting = self._by_chain
        while waiting and (waiting[-1] not in self._pending or waiting[-1] in spent):
            waiting.pop()
        chains = [self._chains[node] - spent.get(node, 0) for node in (*spent, *waiting[-1:])]
        return pace * max([(self._work - sum(spent.values())) / self._jobs, *chains])
