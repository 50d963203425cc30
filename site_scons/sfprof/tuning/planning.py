"""Predicts the workflow's elapsed time, and settles -j and whether Madagascar may cut Flows."""

import json
import os
from typing import Dict, List, NamedTuple, Optional, Set

from ..base import dataset, home, invocation
from ..base.nodes import Node
from ..fast.choices import Json
from ..flows import build_file
from ..flows.graph import Graph
from ..isolation.scratch import PROFILE
from . import cutting
from .lab import Lab, OutOfTime
from .rehearsal import Rehearsal, Treatment
from .work import Task, samples

# A change of plan must bring the time down to this share, as it rests on one run of each Flow.
WORTH = 0.93


class Plan(NamedTuple):
    jobs: int
    treatments: Dict[Task, Treatment]
    seconds: float
    rehearsal: Rehearsal
    cut: Dict[Task, cutting.Cut] = {}


class Planner:
    def __init__(self, lab: Lab, graph: Graph, tasks: List[Task], scons: Json) -> None:
        self._lab, self._graph, self._tasks, self._scons = lab, graph, tasks, scons
        with open(os.path.join(PROFILE, build_file.NAME), encoding="utf-8") as stream:
            steps = {step["target"]: step.get("seconds", 0) for step in json.load(stream)["steps"]}
        # Those of the targets that are not Flows, such as programs.
        self._others = {node: float(steps.get(str(node), 0)) for node in graph.needs}
        self.edits: List[Json] = []
        self.altered: Dict[Task, cutting.Cut] = {}

    def _predict(
        self,
        jobs: int,
        seconds: Dict[Task, float],
        cpu: Optional[Dict[Task, float]] = None,
        pieces: Optional[Dict[Task, float]] = None,
        in_order: bool = False,
    ) -> float:
        """With `cpu`, Flows compete for the cores. `pieces` has the seconds of cut ones."""
        times = {**self._others, **{task.node: each for task, each in seconds.items()}}
        work = {task.node: each for task, each in (cpu or {}).items()}
        cut = {task.node: each for task, each in (pieces or {}).items()}
        urgency = self._graph.urgency({**times, **cut})
        nodes = sorted(self._graph.needs, key=lambda node: 0 if in_order else -urgency[node])
        places: Dict[Node, List[int]] = {node: [] for node in nodes}
        runs = [node for node in nodes for _ in range(jobs if node in cut else 1)]
        for index, node in enumerate(runs):
            places[node].append(index)
        flows = [
            {
                "seconds": cut.get(node, times[node]),
                "cpu_seconds": work.get(node, 0),
                "needs": [index for each in self._graph.needs[node] for index in places[each]],
            }
            for node in runs
        ]
        given = {
            **self._scons,
            "jobs": jobs,
            "cores": self._lab.cores if cpu else 0,
            "flows": flows,
        }
        return float(home.ask("schedule", given=given)["seconds"])

    def before(self) -> float:
        jobs = invocation.jobs()
        if jobs == self._scons["jobs"] > 1:
            seconds = {task: task.recorded["plain_seconds"] for task in self._tasks}
            return self._predict(jobs, seconds, in_order=True)
        seconds = {task: task.seconds for task in self._tasks}
        return self._predict(
            jobs, seconds, self._work(seconds) if jobs > 1 else None, in_order=True
        )

    def _work(self, seconds: Dict[Task, float]) -> Dict[Task, float]:
        """The CPU time that goes with those times, less the spinning of idle threads."""
        return {
            task: each * task.recorded["work_seconds"] / max(task.recorded["alone_seconds"], 1e-4)
            for task, each in seconds.items()
        }

    def _cut_by_jobs(self) -> List[Task]:
        return [task for task in self._tasks if task.call.is_cut_by_jobs()]

    def _offered_jobs(self) -> Set[int]:
        """For this machine, which need not be the one that the Flows were recorded on."""
        limits = [f"--cores={self._lab.cores}", f"--memory={self._lab.memory_bytes}"]
        try:
            planned = home.ask("plan", "--format=json", *limits, PROFILE)
        except invocation.Stop:  # it has said which Flow is too large
            return {1}
        return {each["jobs"] for each in planned["plans"]}

    def _most_jobs(self, hoped: Dict[Task, Treatment]) -> int:
        """The fewest that get nearly all there is to gain, within the machine's memory."""
        now = invocation.jobs()
        if now > 1 and self._cut_by_jobs():
            self._lab.note(
                f"-j stays at {now}: another would cut the Flows with split= differently."
            )
            return now
        seconds = {task: each.seconds for task, each in hoped.items()}
        halved = {task: seconds[task] for task in self._cut_by_jobs()}
        predicted = {
            jobs: self._predict(
                jobs, seconds, self._work(seconds), {t: s / jobs for t, s in halved.items()}
            )
            for jobs in sorted(self._offered_jobs())
        }
        # Flows that fill the cores with threads often fill them better as jobs.
        wide = max(jobs for jobs in predicted if jobs <= self._lab.cores)
        alone = self._predict(wide, seconds)
        has_threads = any(task.has_threads() for task in self._tasks)
        if has_threads and alone < WORTH * self._predict(1, seconds):
            return min(j for j in predicted if self._predict(j, seconds) <= 1.02 * alone)
        return min(
            jobs for jobs, each in predicted.items() if each <= 1.02 * min(predicted.values())
        )

    def _rehearse(
        self, hoped: Dict[Task, Treatment], proven: Dict[Task, Treatment], jobs: int
    ) -> Plan:
        self._lab.say(f"checking the outputs of the other Flows, and timing -j{jobs}")
        rehearsal = Rehearsal(self._lab, self._graph, hoped, proven, jobs)
        treatments = rehearsal.run()
        reads = {task.node: sorted(each.reads) for task, each in treatments.items()}
        writes = {task.node: sorted(each.writes) for task, each in treatments.items()}
        self._graph.order_by_files(reads, writes)
        seconds = {task: each.seconds for task, each in treatments.items()}
        cpu = None if rehearsal.is_complete else self._work(seconds)
        return Plan(jobs, treatments, self._predict(jobs, seconds, cpu), rehearsal)

    def best(self, hoped: Dict[Task, Treatment], proven: Dict[Task, Treatment]) -> Plan:
        jobs = self._most_jobs(hoped)
        plan = self._rehearse(hoped, proven, jobs)
        if jobs == invocation.jobs():
            return plan
        as_now = self._as_now(plan, hoped)
        if not plan.rehearsal.is_complete:
            self._lab.note(f"-j{jobs} may be faster, but the budget did not reach to checking it.")
            return as_now
        plan = self._with_cuts(plan)
        return plan if plan.seconds < WORTH * as_now.seconds else as_now

    def _as_now(self, plan: Plan, hoped: Dict[Task, Treatment]) -> Plan:
        """Its treatments under the present -j, where each Flow has fewer neighbours."""
        now = invocation.jobs()
        seconds = {
            task: min(hoped[task].seconds if each.choices else task.seconds, each.seconds)
            for task, each in plan.treatments.items()
        }
        treatments = {t: each._replace(seconds=seconds[t]) for t, each in plan.treatments.items()}
        predicted = self._predict(now, seconds, self._work(seconds) if now > 1 else None)
        return Plan(now, treatments, predicted, plan.rehearsal)

    def _fits_in_pieces(self, task: Task, pieces: int) -> bool:
        """Each may need the memory of the whole."""
        return pieces * task.peak_bytes <= self._lab.memory_bytes

    def _with_cuts(self, plan: Plan) -> Plan:
        """Lets Madagascar cut the Flows with split=, if all keep their data and it pays."""
        tasks = self._cut_by_jobs()
        seconds = {task: each.seconds for task, each in plan.treatments.items()}
        ideal = self._predict(plan.jobs, seconds, pieces={t: seconds[t] / plan.jobs for t in tasks})
        if not tasks or ideal > WORTH * plan.seconds:
            return plan
        if not all(self._fits_in_pieces(task, plan.jobs) for task in tasks):
            return plan
        cuts: Dict[Task, cutting.Cut] = {}
        try:
            tried = samples(tasks)
            for task in tasks:
                if task not in tried and task.group[0] in cuts:
                    cuts[task] = cuts[task.group[0]]
                    continue
                self._lab.say(f"{task.target}: cut into pieces by -j{plan.jobs}")
                split = task.call.arguments["split"]
                cut = cutting.trial(self._lab, task, plan.treatments[task], split, plan.jobs, 1)
                if cut.failure or not self._lab.allows(cut.change):
                    self.altered[task] = cut
                    return plan
                cuts[task] = cut
        except OutOfTime:
            return plan
        predicted = self._predict(
            plan.jobs, seconds, pieces={t: c.seconds for t, c in cuts.items()}
        )
        return (
            plan._replace(seconds=predicted, cut=cuts) if predicted < WORTH * plan.seconds else plan
        )

    def try_splitting(self, plan: Plan) -> None:
        """Fills `edits`, with the Flows that a split= would shorten the workflow by."""
        cores = self._lab.cores
        seconds = {task: each.seconds for task, each in plan.treatments.items()}
        whole = self._predict(cores, seconds)
        for task in sorted(seconds, key=lambda task: -seconds[task])[:3]:
            split = cutting.along_last_axis(task) if task is task.group[0] else None
            ideal = self._predict(cores, seconds, pieces={task: seconds[task] / cores})
            if not split or ideal > WORTH * whole or task.target in plan.rehearsal.refused:
                continue
            if not self._fits_in_pieces(task, cores):
                self._lab.note(f"{task.target} was not tried in pieces: the memory may not do.")
                continue
            edit = f"split={split}"
            cut = cutting.trial(self._lab, task, plan.treatments[task], split, cores, 3)
            is_kept = not cut.failure and self._lab.allows(cut.change)
            changed = cut.failure or f"output change {dataset.describe_change(cut.change)}"
            verdict = f"{cut.speedup.speedup:.2f} times" if is_kept else changed
            self._lab.say(f"{task.target}: {edit}: {verdict}")
            if is_kept and cut.speedup.significant and cut.speedup.speedup > 1:
                self.edits.append(
                    {
                        "target": task.target,
                        "edit": edit,
                        "jobs": cores,
                        **cut.speedup._asdict(),
                        "largest_change": cut.change,
                    }
                )
