"""The course of `scons tune=1`, once the workflow is built and recorded."""

import json
import os
from typing import Dict, List, Optional

from ..base import files, invocation, machine, private, shell
from ..base.dataset import describe_change
from ..base.flow_calls import FlowCall, calls
from ..base.invocation import Stop
from ..base.nodes import Node, asked_for, commands
from ..base.signals import INTERRUPTED, stopping_on_signals
from ..fast import choices
from ..fast.choices import Json
from ..flows.graph import Graph, first_target
from ..flows.workflow import Workflow
from ..isolation.aside import Workspace
from ..isolation.scratch import PROFILE
from ..rebuild.builds import Builds
from . import results, setting, text, work
from .lab import Lab, OutOfTime
from .planning import WORTH, Plan, Planner
from .programs import Programs
from .work import Task

TEXT = os.path.join(PROFILE, "tune.txt")
# The default budget, in times the workflow's own time, and its limits in seconds.
_BUDGET = 30
_LEAST_BUDGET, _MOST_BUDGET = 180, 3600


class Tuning:
    """Made before the build, so that a mistaken argument stops it, and the graph is whole."""

    def __init__(self) -> None:
        if not any(call.made for call in calls):
            raise Stop("tune=1 tunes Flows, and there are none; for a Profile(), use try_flags=")
        self._builds = Builds(invocation.source_tree())
        self._tolerance = (
            invocation.number("tolerance", "a share of the largest sample, as in 1e-5") or 0.0
        )
        self._budget = invocation.number("budget", "a number of seconds")
        self._asked = setting.asked()
        self._calls: Dict[Node, FlowCall] = {
            first_target(n): call for call in calls for n in call.made
        }
        everything = Graph(self._calls)
        wanted = everything.needed_for(asked_for())
        self.graph = Graph(node for node in everything.needs if node in wanted)
        for node in self.graph.needs:
            # Its trials would time the queue, and would not get the threads that they are to check.
            if node in self._calls and any(map(shell.runs_elsewhere, commands(node))):
                raise Stop(
                    f"tune=1 times Flows on this host, and {node} goes to another; tune with plain"
                    " scons on one node, without CLUSTER, RSF_CLUSTER or BATCH"
                )

    def _tasks(self, workflow: Workflow, report: Json, cores: int) -> List[Task]:
        recorded = {each["target"]: each for each in report.get("flows", []) if each["processes"]}
        flows = (workflow.flows.get(node) for node in self.graph.needs)
        tasks = [
            Task(flow, self._calls[flow.node], recorded[flow.node.get_path()], report, cores)
            for flow in flows
            if flow and flow.node.get_path() in recorded and flow.is_finished()
        ]
        work.group(tasks)
        return tasks

    def run(self, workflow: Optional[Workflow]) -> None:
        if not workflow or private.build_failed():
            return
        usable = machine.usable()
        try:
            with open(os.path.join(PROFILE, "workflow.json"), encoding="utf-8") as stream:
                report = json.load(stream)
        except FileNotFoundError:
            report = {}
        tasks = self._tasks(workflow, report, usable.cores)
        if not tasks:
            raise Stop("tune=1 found no recorded Flow; `scons profile=1` says why")
        budget = self._budget
        if budget is None:
            budget = min(max(_BUDGET * work.sum_seconds(tasks), _LEAST_BUDGET), _MOST_BUDGET)
        invocation.say(
            f"tuning {len(tasks)} Flow{'s' * (len(tasks) > 1)} aside for at most {budget:.0f} s;"
            " budget=SECONDS changes that"
        )
        with Workspace() as workspace:
            lab = Lab(workspace, usable, self._tolerance, budget)
            try:
                with stopping_on_signals(lab.interrupt):
                    tuned = self._tune(lab, tasks, report["scons"])
                if lab.is_interrupted:
                    raise Stop(f"{INTERRUPTED}, and the same command goes on")
                rendered = text.render(tuned)
                files.replace(choices.PATH, json.dumps(tuned, indent=1))
                files.replace(TEXT, rendered)
            except OSError as error:
                raise Stop(f"cannot go on tuning: {error}") from None
        workflow.report_again()
        invocation.show(os.fsencode("\n" + rendered))

    def _tune(self, lab: Lab, tasks: List[Task], scons: Json) -> Json:
        programs = Programs(lab, self._builds, tasks, self._asked)
        checking = sum(task.seconds + 0.01 for task in work.samples(tasks))
        with lab.keeping(min(1.5 * checking, lab.left() / 3)):
            programs.search()
        planner = Planner(lab, self.graph, tasks, scons)
        before = planner.before()
        plan = planner.best({task: programs.hoped(task) for task in tasks}, programs.proven())
        is_complete = programs.is_complete and plan.rehearsal.is_complete
        try:
            planner.try_splitting(plan)
        except OutOfTime:
            is_complete = False
        chosen = [results.choice(each, plan, lab.tolerance) for each in programs.found]
        chosen = [each for each in chosen if each["flows"]]
        shares_cores = plan.jobs > 1 and any(task.has_threads() for task in tasks)
        is_replanned = plan.jobs != invocation.jobs() or shares_cores
        is_faster = plan.seconds < before * (1 if chosen else WORTH if is_replanned else 0)
        jobs = plan.jobs if is_faster else invocation.jobs()
        is_whole = (
            jobs > invocation.jobs()
            and not plan.cut
            and any(t.call.is_cut_by_jobs() for t in tasks)
        )
        _add_notes(lab, programs, planner, plan, is_whole)
        if is_faster and any(each["largest_change"] for each in chosen):
            lab.note(
                "The tolerance holds for each Flow on its finished inputs. Later Flows, such as"
                " picking, can enlarge a change: check the final results once."
            )
        unsteady = {**programs.unsteady, **plan.rehearsal.unsteady}
        return {
            "format": choices.FORMAT,
            "before_seconds": before,
            "after_seconds": plan.seconds if is_faster else before,
            "command": results.command(jobs, is_faster, is_whole),
            "complete": is_complete,
            "tolerance": lab.tolerance,
            "cores": lab.cores,
            "choices": chosen if is_faster else [],
            "rejected": [results.rejected(each) for each in programs.rejected],
            "edits": planner.edits,
            "unsteady": [{"target": key, "largest_change": each} for key, each in unsteady.items()],
            "notes": lab.notes,
            "scaling": programs.scaling(),
            "flows": results.flows(
                plan, {str(n) for each in self.graph.targets.values() for n in each}
            ),
            "programs": results.programs(tasks),
        }


def _add_notes(lab: Lab, programs: Programs, planner: Planner, plan: Plan, is_whole: bool) -> None:
    for target, reason in list({**programs.refused, **plan.rehearsal.refused}.items())[:10]:
        lab.note(f"{target} was not tried: {reason}.")
    if plan.rehearsal.dropped:
        lab.note(
            f"{text.some(plan.rehearsal.dropped)} would change with other threads or with a choice,"
            " and will run without."
        )
    for task, cut in planner.altered.items():
        how = cut.failure or f"output change {describe_change(cut.change)}"
        lab.note(f"Cutting {task.target} into pieces, as -j does, alters it: {how}.")
    if is_whole:
        lab.note("whole=1 keeps the Flows with split= in one piece, as they are without -j.")
    if plan.cut:
        cut_targets = text.some([task.target for task in plan.cut])
        lab.note(f"-j cuts {cut_targets} into pieces, so SCons will make that once more, the same.")
    if not plan.rehearsal.is_complete:
        lab.note("The budget ended before every Flow was checked; the others run untuned.")
