"""Searches for each hot program in turn, and works out what that promises for every Flow."""

import statistics
from typing import Dict, List, Optional

from ..base import invocation
from ..base.files import is_binary_program
from ..fast.choices import Json
from ..isolation.aside import Refusal
from ..rebuild.builds import Builds, Facts
from . import results, work
from .bench import Bench
from .lab import Lab, OutOfTime
from .rehearsal import Treatment
from .search import Found, Rejection, Search
from .setting import Setting
from .text import some
from .work import BRIEF, Subject, Task

# So many groups are tried for one that can be timed, and so many train a build.
_ATTEMPTS = 3
_TRAINERS = 2
# It takes so many runs to try one candidate, confirm it and rehearse.
_FEWEST_RUNS = 10


class Programs:
    def __init__(self, lab: Lab, builds: Builds, tasks: List[Task], asked: List[Setting]) -> None:
        self._lab, self._builds, self._tasks, self._asked = lab, builds, tasks, asked
        self._samples = work.samples(tasks)
        self._scaling: Dict[Task, Dict[int, float]] = {}  # by the Flow that was timed
        self.found: List[Found] = []
        self.rejected: List[Rejection] = []
        self.unsteady: Dict[str, Optional[float]] = {}
        self.refused: Dict[str, str] = {}
        self.is_complete = True

    def search(self) -> None:
        """A program may take more than its share of the time that is left."""
        subjects = work.subjects(self._tasks)
        not_built, unfinished = [], []
        for index, subject in enumerate(subjects):
            later = sum(each.seconds for each in subjects[index + 1 :])
            spare = self._lab.left()
            facts = self._builds.facts(subject.program) if spare else None
            if spare and not facts and is_binary_program(subject.program):
                not_built.append(subject.name)
            kept = spare * later / (later + 2 * subject.seconds)
            try:
                is_complete = self._search(subject, facts, kept)
            except OutOfTime:
                is_complete = False
            unfinished += [] if is_complete else [subject.name]
        if not_built and invocation.source_tree():
            self._lab.note(f"source= could not build {some(not_built)}, so no flags were tried.")
        elif not_built:
            self._lab.note(
                f"To try compiler flags on {some(not_built)}, name the tree that it was built from:"
                " `scons tune=1 source=DIR`, with $RSFSRC for Madagascar's programs."
            )
        if unfinished:
            self.is_complete = False
            self._lab.note(
                f"The budget ended the search for {some(unfinished)}; run it again to go on."
            )

    def _bench(self, subject: Subject) -> Optional[Bench]:
        """On the first typical Flow that comes out the same when it is run again."""
        for index, task in enumerate(subject.typical[:_ATTEMPTS]):
            if _FEWEST_RUNS * task.seconds > self._lab.budget:
                self._lab.note(
                    f"One trial of {task.target} takes {task.seconds:.1f} s: give a larger budget=."
                )
            if task.seconds > self._lab.left():
                raise OutOfTime
            others = [
                each for each in subject.typical[index + 1 :] if each.seconds < 2 * task.seconds
            ]
            trainers = [task, *(each for each in others if each.share(subject.program) > 0.3)]
            chosen = Treatment(
                [each for each in self.found if each.subject.program in task.programs], None, 0
            )
            bench = Bench(
                self._lab,
                self._builds,
                subject.program,
                trainers[:_TRAINERS],
                chosen.programs(),
                chosen.variables(),
            )
            try:
                first = bench.alone(Setting())
            except Refusal as refusal:
                self.refused[task.target] = str(refusal)
                continue
            if first.failure:
                self.refused[task.target] = f"run aside as it is, it {first.failure}"
            elif not self._lab.allows(first.change):
                self.unsteady[task.target] = first.change
            else:
                bench.seconds = first.after[0]
                self._lab.say(f"{subject.name}: {task.target} takes {bench.seconds:.2f} s")
                return bench
        return None

    def _search(self, subject: Subject, facts: Optional[Facts], reserve: float) -> bool:
        """Gives whether every candidate was tried."""
        bench = self._bench(subject)
        if not bench:
            return True
        may_round = bool(self._lab.tolerance) or self._samples.issuperset(subject.tasks)
        search = Search(self._lab, subject, bench, may_round)
        is_first = not any(each.subject.program in bench.task.programs for each in self.found)
        try:
            found = search.run(
                facts, self._asked, min(len(subject.tasks), self._lab.cores), reserve
            )
        except Refusal as refusal:
            self.refused[bench.task.target] = str(refusal)
            return True
        if is_first:
            correction = statistics.median(bench.plain_times) / bench.task.seconds
            for task in list(bench.task.group):
                task.seconds *= correction
        self.found += [found] if found else []
        self.rejected += search.rejected
        if len(search.scaling) > 1 or bench.task.hottest() == subject.program:
            self._scaling[bench.task] = search.scaling
        return search.is_complete

    def scaling(self) -> List[Json]:
        return [results.scaling(*each) for each in self._scaling.items() if len(each[1]) > 1]

    def _threads(self, task: Task) -> List[int]:
        """Those worth giving it, if they keep its output."""
        timed = next((each for each in self._scaling if each.group is task.group), None)
        if timed and (timed.has_threads() or len(self._scaling[timed]) > 1):
            shares = self._scaling[timed]
            enough = min(n for n, share in shares.items() if share <= 1.03 * min(shares.values()))
            chosen = [each.setting.threads or 1 for each in self.found if each.task is timed]
            return sorted(count for count in shares if count <= max([enough, *chosen]))
        if not task.has_threads() or task.seconds < BRIEF / 2:
            return [1]
        counts = {1, task.threads, *(1 << power for power in range(task.threads.bit_length()))}
        return sorted(counts)

    def hoped(self, task: Task) -> Treatment:
        if task.target in self.unsteady:  # one run that agrees would be luck
            return Treatment([], None, task.seconds)
        choices = [each for each in self.found if each.subject.program in task.programs]
        seconds = task.seconds
        for each in choices:
            share = min(
                task.share(each.subject.program) / max(each.task.share(each.subject.program), 1e-9),
                1,
            )
            seconds *= 1 - share * (1 - 1 / each.speedup.speedup)
        return Treatment(choices, self._threads(task), seconds)

    def proven(self) -> Dict[Task, Treatment]:
        """By the first Flow of each group that the search has timed."""
        found = {}
        for timed in {*self._scaling, *(each.task for each in self.found)}:
            hoped = self.hoped(timed.group[0])
            choices = [each for each in hoped.choices if each.task.group is timed.group]
            choices = [
                each
                for each in choices
                if self._lab.tolerance or not each.setting.may_round_differently()
            ]
            counts = [
                count for count in hoped.threads or [] if count in self._scaling.get(timed, {})
            ]
            seconds = hoped.seconds if choices == hoped.choices else timed.group[0].seconds
            found[timed.group[0]] = Treatment(choices, counts or None, seconds)
        return found
