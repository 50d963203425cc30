"""What there is to tune: the recorded Flows, in groups of alike ones, and their hot programs."""

import collections
import os
from typing import Dict, List, NamedTuple, Set

from ..base import shell
from ..base.common import WORDS
from ..base.files import find_program, is_script
from ..base.flow_calls import FlowCall
from ..base.nodes import Node
from ..fast.choices import Json
from ..fast.sharing import THREADS
from ..flows.flow import Flow
from ..flows.reruns import command_of

# A program with less of the workflow's time than this is left as it is.
_LEAST_SHARE = 0.03
# One with less than this is spared the candidates that seldom gain.
_MAJOR_SHARE = 0.15
# Flows of a family are alike up to this ratio of times, and all those shorter than BRIEF.
_ALIKE = 3
BRIEF = 0.1
# A program that takes less in a Flow does little but start, which no setting shortens.
_START = 0.005
# With less of a Flow than this, no gain in a program would show above the noise.
_SHOWS = 0.1


class Task:
    """One recorded Flow."""

    def __init__(
        self, flow: Flow, call: FlowCall, recorded: Json, report: Json, cores: int
    ) -> None:
        self.node: Node = flow.node
        self.target: str = recorded["target"]
        self.call = call
        self.commands = flow.commands
        self.command = command_of(flow)
        self.text = " && ".join(map(self.command.expand, self.command.pieces))
        self.variables = shell.environment(flow.env)
        self.seconds: float = max(recorded["alone_seconds"], 1e-4)  # untuned, on an idle machine
        self.cpu_seconds: float = recorded["cpu_seconds"]
        self.peak_bytes: int = recorded["peak_bytes"]
        self.recorded = recorded
        self.family: int = recorded["family"]
        self.group: List[Task] = [self]
        self.processes = [report["processes"][index] for index in recorded["processes"]]
        given = self.variables.get(THREADS, "")
        self.threads = int(given) if given.isdigit() and int(given) else cores
        self.programs = self._find_programs()

    def _find_programs(self) -> Dict[str, List[Json]]:
        """The processes of each program that the command names, by the path that it names. The
        recording may be of another build of it."""
        by_name = collections.defaultdict(list)
        for process in self.processes:
            by_name[os.path.basename(process["path"])].append(process)
        found, search_path = {}, self.variables.get("PATH", "")
        for word in dict.fromkeys(shell.words(self.text)):
            is_starter = shell.is_launcher(word) or os.path.basename(word) in WORDS["SHELLS"]
            if not is_starter and (word in by_name or "/" in word):
                path = find_program(word, search_path) or ""
                names = (os.path.basename(path), os.path.basename(os.path.realpath(path)))
                for name in [name for name in names if path and name in by_name][:1]:
                    found[path] = by_name[name]
        # A script that starts the real work stands for it.
        named = {id(process) for processes in found.values() for process in processes}
        started = (find_program(word, search_path) for word in shell.programs(self.text))
        script = next((path for path in started if path and is_script(path)), "")
        if script:
            found[script] = [each for each in self.processes if id(each) not in named]
        return found

    def share(self, program: str) -> float:
        """Of its time. Where the Flow waits, that goes by how long each program lives."""
        processes = self.programs.get(program, [])
        cpu, wall = (
            sum(each[key] for each in processes) for key in ("cpu_seconds", "wall_seconds")
        )
        busy = min(self.recorded["work_seconds"] / max(self.recorded["alone_seconds"], 1e-9), 1)
        working = cpu / max(self.cpu_seconds, cpu, 1e-9)
        waiting = wall / max(self.recorded["wall_seconds"], wall, 1e-9)
        return float(busy * working + (1 - busy) * waiting)

    def seconds_in(self, program: str) -> float:
        return self.share(program) * self.seconds

    def hottest(self) -> str:
        return max(self.programs, key=self.share, default="")

    def has_threads(self) -> bool:
        return any(process["threads"] > 1 for process in self.processes)


class Subject(NamedTuple):
    """A program that is worth trials."""

    program: str
    seconds: float
    tasks: List[Task]  # all that run it
    typical: List[Task]  # one of each group, where it takes most time first
    is_major: bool

    @property
    def name(self) -> str:
        return os.path.basename(self.program)


def group(tasks: List[Task]) -> None:
    """Each group keeps the order of the tasks."""
    first: Dict[Task, Task] = {}
    shortest: Dict[int, Task] = {}
    for task in sorted(tasks, key=lambda task: task.seconds):
        least = shortest.setdefault(task.family, task)
        if task.seconds > max(BRIEF, _ALIKE * least.seconds):
            shortest[task.family] = task
        first[task] = shortest[task.family]
    groups: Dict[Task, List[Task]] = collections.defaultdict(list)
    for task in tasks:
        task.group = groups[first[task]]
        task.group.append(task)


def samples(tasks: List[Task]) -> Set[Task]:
    """Those whose outputs are checked: two of a group, and all of a small or brief one."""
    return {
        task
        for task in tasks
        if task in task.group[:2] or len(task.group) <= 4 or task.seconds < BRIEF / 2
    }


def subjects(tasks: List[Task]) -> List[Subject]:
    """The likeliest gain first. Time on the critical path counts double."""
    running = collections.defaultdict(list)
    for task in tasks:
        for program in task.programs:
            running[program].append(task)
    found, total = [], sum_seconds(tasks)
    for program, own in running.items():
        by_group: Dict[Task, float] = collections.defaultdict(float)
        busy = [task for task in own if task.seconds_in(program) > _START]
        busy = [task for task in busy if task.share(program) > _SHOWS]
        share = sum(task.seconds_in(program) for task in busy) / total
        if share < _LEAST_SHARE:
            continue
        for task in busy:
            weight = 1 + bool(task.recorded["critical"])
            by_group[task.group[0] if program in task.group[0].programs else task] += (
                weight * task.seconds_in(program)
            )
        # A short Flow in which it dominates makes the cheapest and the clearest trial.
        most = max(by_group.values())
        fit = [t for t in by_group if t.share(program) > 0.6 and t.seconds > 3 * BRIEF]
        fit = [task for task in fit if by_group[task] > most / 5]
        typical = sorted(
            by_group, key=lambda t: (t not in fit, t.seconds if t in fit else -by_group[t])
        )
        found.append(Subject(program, sum(by_group.values()), own, typical, share >= _MAJOR_SHARE))
    return sorted(found, key=lambda subject: -subject.seconds)


def sum_seconds(tasks: List[Task]) -> float:
    return sum(task.seconds for task in tasks)
