"""profile/tune.json, which fast=1 reads and tune.txt is made from. docs/tune.md specifies it."""

import os
import re
import sys
from typing import Dict, Iterator, List, Set

from ..base import invocation, shell
from ..base.dataset import largest
from ..fast import choices, substitution
from ..fast.choices import Json
from .planning import Plan
from .search import Found, Rejection
from .work import Task

_OURS = re.compile(r"(tune|fast|profile|roofline|tolerance|budget|source|try)=")
# It may follow other options of one letter, as in -Qj4.
_JOBS = re.compile(r"(?:-([bdeikmsStuwDQU]*)j|--jobs=?)(\d*)")


def _kept_words() -> Iterator[str]:
    """Those of this command line that the next one needs too."""
    words = iter(sys.argv[1:])
    for word in words:
        ours, jobs = _OURS.match(word), _JOBS.fullmatch(word)
        if jobs:
            if not jobs[2]:
                next(words, None)
            if jobs[1]:
                yield f"-{jobs[1]}"
        elif not (ours and invocation.values(ours[1])):
            yield word


def command(jobs: int, is_fast: bool, is_whole: bool) -> str:
    is_whole = is_whole and not invocation.is_on("whole")
    added = ["fast=1"] * is_fast + [f"-j{jobs}"] * (jobs > 1) + ["whole=1"] * is_whole
    return shell.join(["scons", *added, *_kept_words()])


def choice(found: Found, plan: Plan, tolerance: float) -> Json:
    tasks = [task for task, each in plan.treatments.items() if found in each.choices]
    setting, program = found.setting, found.subject.program
    files = [program]
    if found.build:
        files += substitution.replaced_libraries(program, found.build, found.task.variables)
    return {
        "program": found.subject.name,
        "flows": [task.target for task in tasks],
        "flags": setting.shown_flags(),
        "threads": setting.threads,
        "environment": dict(setting.environment),
        "speedup": found.speedup.speedup,
        "speedup_min": found.speedup.speedup_min,
        "speedup_max": found.speedup.speedup_max,
        "largest_change": largest(
            [found.change, *(plan.treatments[task].change for task in tasks)]
        ),
        "timed": found.task.target,
        "setting": str(setting),
        "build": found.build,
        "files": [substitution.fingerprint(path) for path in files],
        "needs": sorted(substitution.processor_features()) if setting.names_a_processor() else [],
        "same_commands_only": setting.may_round_differently() and not tolerance,
    }


def rejected(each: Rejection) -> Json:
    return {
        "program": each.program,
        "flags": each.setting.shown_flags(),
        "threads": each.setting.threads,
        "environment": dict(each.setting.environment),
        "reason": each.reason,
        "speedup": each.speedup,
        "largest_change": each.change,
        "setting": str(each.setting),
        "against": str(each.against),
        "failure": each.failure or None,
        "confirmed": each.is_confirmed,
    }


def flows(plan: Plan, made: Set[str]) -> List[Json]:
    """Only the files that a build writes can set an order."""
    written = made.union(*(each.writes for each in plan.treatments.values()))
    return [
        {
            "target": task.target,
            "seconds": each.seconds,
            "threads": each.threads,
            "peak_bytes": task.peak_bytes,
            "programs": sorted(task.programs),
            "command": choices.command_digest(task.commands),
            "cut": task in plan.cut,
            "reads": sorted(each.reads & written),
            "writes": sorted(each.writes),
        }
        for task, each in plan.treatments.items()
    ]


def programs(tasks: List[Task]) -> List[Json]:
    paths = {path for task in tasks for path in task.programs if os.access(path, os.R_OK)}
    return [substitution.fingerprint(path) for path in sorted(paths)]


def scaling(task: Task, shares: Dict[int, float]) -> Json:
    counts = sorted(shares)
    return {
        "flows": [each.target for each in task.group],
        "threads": counts,
        "seconds": [task.seconds * shares[count] for count in counts],
    }
