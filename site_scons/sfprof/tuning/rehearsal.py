"""Runs the workflow aside as fast=1 would, to check each Flow's outputs and to time the plan."""

import concurrent.futures
import heapq
import os
from typing import Dict, List, NamedTuple, Optional, Set, Tuple

from ..base import shell
from ..base.nodes import Node
from ..fast.room import Room
from ..fast.sharing import THREADS, Sharing
from ..flows.graph import Graph
from ..isolation.aside import Refusal
from ..isolation.trials import Run
from .lab import Lab, OutOfTime
from .search import Found
from .work import Task, samples


class Treatment(NamedTuple):
    """What fast=1 does for a Flow."""

    choices: List[Found]
    threads: Optional[List[int]]  # the counts that it may get, or None for its own
    seconds: float
    reads: Set[str] = set()
    writes: Set[str] = set()
    change: Optional[float] = 0.0

    def programs(self) -> Dict[str, str]:
        return {each.subject.program: each.build for each in self.choices if each.build}

    def variables(self) -> Dict[str, str]:
        return dict(pair for each in reversed(self.choices) for pair in each.setting.environment)


def untreated(task: Task) -> Treatment:
    return Treatment([], None, task.seconds, named_files(task))


def named_files(task: Task) -> Set[str]:
    names = {os.path.normpath(name) for name in shell.names(task.text) if "\0" not in name}
    return {name for name in names if not os.path.isabs(name) and os.path.isfile(name)}


class Rehearsal:
    """Its runs read the project's finished inputs, but keep the order of a real build, so that each
    has the same neighbours. `proven` has the Flows whose treatment the search has checked."""

    def __init__(
        self,
        lab: Lab,
        graph: Graph,
        hoped: Dict[Task, Treatment],
        proven: Dict[Task, Treatment],
        jobs: int,
    ) -> None:
        self._lab, self._graph, self._jobs = lab, graph, jobs
        self._hoped, self._proven = hoped, proven
        self._tasks = {task.node: task for task in hoped}
        self._over: Set[Node] = set()
        self._seconds = {task.node: each.seconds for task, each in hoped.items()}
        self._sharing = Sharing(graph, self._seconds, jobs, lab.cores, self._over.__contains__)
        self._room = Room(lab.memory_bytes)
        self._samples = samples(list(hoped))
        self._checked: Dict[Task, Treatment] = {}
        self.unsteady: Dict[str, Optional[float]] = {}  # the change from run to run, by target
        self.refused: Dict[str, str] = {}
        self.dropped: List[str] = []  # Flows that lost part of their treatment
        self.is_complete = True

    def run(self) -> Dict[Task, Treatment]:
        needs = {node: set(each) for node, each in self._graph.needs.items()}
        users = self._graph.users()
        for task in set(self._hoped) - self._samples:
            for sample in task.group[:2]:
                needs[task.node].add(sample.node)
                users[sample.node].append(task.node)
        urgency = self._graph.urgency(self._seconds)
        rank = {node: (-urgency[node] * (self._jobs > 1), at) for at, node in enumerate(needs)}
        ready = [(rank[node], node) for node in needs if not needs[node]]
        heapq.heapify(ready)
        running: Dict["concurrent.futures.Future[None]", Node] = {}

        def end(node: Node) -> None:
            self._over.add(node)
            for user in set(users[node]):
                needs[user].discard(node)
                if not needs[user]:
                    heapq.heappush(ready, (rank[user], user))

        with concurrent.futures.ThreadPoolExecutor(self._jobs) as pool:
            while ready or running:
                if ready and len(running) < self._jobs:
                    node = heapq.heappop(ready)[1]
                    if self._tasks.get(node) in self._samples:
                        running[pool.submit(self._in_turn, self._tasks[node])] = node
                    else:
                        end(node)
                    continue
                for done in concurrent.futures.wait(running, return_when="FIRST_COMPLETED").done:
                    done.result()
                    end(running.pop(done))
        return {task: self._checked.get(task) or self._inferred(task) for task in self._hoped}

    def _in_turn(self, task: Task) -> None:
        def check() -> int:
            self._check(task)
            return 0

        self._room.run(task.peak_bytes, check)

    def _check(self, task: Task) -> None:
        try:
            if self._hoped[task].seconds > self._lab.left():
                raise OutOfTime
            self._checked[task] = self._first_that_holds(task)
        except Refusal as refusal:
            self.refused[task.target] = str(refusal)
        except OutOfTime:
            self.is_complete = False

    def _first_that_holds(self, task: Task) -> Treatment:
        hoped = self._hoped[task]
        steps = [hoped, hoped._replace(threads=None), hoped._replace(choices=[]), untreated(task)]
        failed: List[Tuple[Dict[str, str], Dict[str, str]]] = []
        for step in steps:
            variables = self._sharing.start(task.node, step.threads, step.variables())
            threads = int(variables.get(THREADS, task.threads))
            given = (step.programs(), {**step.variables(), THREADS: str(threads)})
            if given not in failed:
                slowest = task.seconds * max(task.threads / threads, self._jobs)
                run = self._lab.run(task, step.programs(), variables, slowest)
                if not run.failure and self._lab.allows(run.change):
                    if failed:
                        self.dropped.append(task.target)
                    return self._measured(task, step, threads, run)
                failed.append(given)
        if run.failure:
            raise Refusal(f"run aside as it is, it {run.failure}")
        self.unsteady[task.target] = run.change
        return self._measured(task, untreated(task), task.threads, run)._replace(change=0.0)

    def _measured(self, task: Task, step: Treatment, threads: int, run: Run) -> Treatment:
        proven = self._proven.get(task.group[0])
        known = {threads, task.threads, *((proven.threads or []) if proven else [])}
        counts = step.threads and [count for count in step.threads if count in known]
        own = {os.path.basename(str(node)) for node in task.command.outputs}
        written = run.touched.changed - own - {name + "@" for name in own}
        opened = {name for name in run.touched.opened - own if not name.endswith("@")}
        reads = (opened | named_files(task)) - set(map(str, task.command.outputs))
        return Treatment(step.choices, counts, run.seconds, reads - written, written, run.change)

    def _inferred(self, task: Task) -> Treatment:
        """From the two of its group that were run; or else from the search."""
        ran = [each for each in task.group[:2] if each in self._checked]
        if task.target in self.refused or not ran:
            proven = self._proven.get(task.group[0])
            if task.target in self.refused or not proven:
                return untreated(task)
            seconds = proven.seconds * task.seconds / task.group[0].seconds
            return proven._replace(seconds=seconds, reads=named_files(task))
        first, last = self._checked[ran[0]], self._checked[ran[-1]]
        ratio = sum(self._checked[each].seconds for each in ran) / sum(each.seconds for each in ran)
        choices = [
            each
            for each in first.choices
            if each in last.choices and each.subject.program in task.programs
        ]
        counts = [count for count in first.threads or [] if count in (last.threads or [])]
        reads = (first.reads & last.reads) | named_files(task)
        writes = first.writes & last.writes
        return Treatment(choices, counts or None, task.seconds * ratio, reads - writes, writes)
