"""Trials of split=: whether the pieces of a Flow make the same data, and sooner."""

import functools
import os
import re
from typing import Any, Dict, List, NamedTuple, Optional

from ..base import dataset
from ..base.flow_calls import calls
from ..isolation import trials
from ..isolation.aside import Refusal
from ..isolation.trials import Speedup
from ..profiles.job import Job, compose
from .lab import Lab
from .rehearsal import Treatment
from .setting import Setting
from .work import Task


class Cut(NamedTuple):
    seconds: float
    speedup: Speedup
    change: Optional[float]
    failure: str = ""


def along_last_axis(task: Task) -> Optional[List[Any]]:
    """The split= for a Flow that has none, if Madagascar could cut its standard input."""
    given = task.call.arguments
    takes_input = given["source"] and given.get("stdin", 1) and given.get("rsfflow", 1)
    if given.get("split") or not takes_input or not hasattr(task.call.project, "jobs"):
        return None
    paths = [node.get_abspath() for node in (task.command.inputs[0], *task.command.outputs)]
    if not all(path.endswith(".rsf") and os.path.isfile(path) for path in paths):
        return None
    source, *targets = (dataset.locate(path).numbers for path in paths)
    sizes = {
        int(key[1:]): int(n) for key, n in source.items() if re.fullmatch(r"n\d", key) and n > 1
    }
    axis = max(sizes, default=0)
    if axis < 2 or any(target.get(f"n{axis}") != sizes[axis] for target in targets):
        return None
    return [axis, sizes[axis], [0]]


def _pieces(task: Task, split: List[Any], jobs: int) -> Job:
    project, count = task.call.project, len(calls)
    given = {**task.call.arguments, "split": list(split)}
    own, project.jobs = project.jobs, jobs
    try:
        pieces = compose(project, lambda: task.call.flow(project, **given), project.Alias("sfprof"))
    finally:
        project.jobs = own
        del calls[count:]
    made = [target for piece in pieces for target in piece.targets]
    if made[-len(task.command.outputs) :] != task.command.outputs:
        raise Refusal("its pieces could not be worked out")
    return Job(project, pieces, {}, task.command.outputs)


def trial(
    lab: Lab, task: Task, treatment: Treatment, split: List[Any], jobs: int, rounds: int
) -> Cut:
    """Races the pieces, with one thread each, against the whole."""
    programs, whole = treatment.programs(), treatment.variables()
    whole.update(Setting(threads=max(treatment.threads or [task.threads])).variables())
    memory = lab.memory(task)

    def time(is_cut: bool) -> List[Any]:
        options: Dict[str, Any] = {}
        if is_cut:
            job = _pieces(task, split, jobs)
            options = {"command": job.command(), "script": job.script}
        variables = {**whole, **Setting(threads=1).variables()} if is_cut else whole
        run = lab.run(task, programs, variables, task.seconds, **options)
        return [run.seconds, run.change, run.failure]

    times: Dict[int, List[float]] = {0: [], 1: []}
    changes = []
    for number in range(rounds):
        for index in trials.turns(2, number + 1):
            key = ["split", split, jobs, programs, whole, number, index]
            try:
                seconds, change, failure = lab.remembered(
                    memory, key, functools.partial(time, bool(index))
                )
            except Refusal as refusal:
                seconds, change, failure = 0, None, str(refusal)
            changes.append(change)
            if failure or not lab.allows(change):
                return Cut(seconds, Speedup(1, 1, 1, False), change, failure)
            times[index].append(seconds)
        if times[1][-1] > times[0][-1] / 1.05:
            break
    return Cut(
        sum(times[1]) / len(times[1]), trials.judge(times[0], times[1]), dataset.largest(changes)
    )
