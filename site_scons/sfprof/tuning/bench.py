"""Races between two settings of a program, in one Flow. A search that goes on replays them."""

import functools
import json
import math
import os
import statistics
import time
from typing import Any, Dict, List, NamedTuple, Optional, Tuple

from ..base.dataset import largest
from ..isolation import trials
from ..rebuild.builds import Builds, Recipe
from ..rebuild.cache import BuildFailure
from .lab import Lab, OutOfTime
from .setting import Setting
from .work import BRIEF, Task

# A time serves as the one to beat for this many further runs.
_FRESH = 3
# A candidate that takes so many times as long needs no run to compare it with.
_HOPELESS = 1.5


class Race(NamedTuple):
    before: List[float]
    after: List[float]
    change: Optional[float]
    failure: str

    def ratio(self) -> float:
        """Noise only ever adds time, so the fastest runs must show the gain too."""
        usual = statistics.median(old / new for old, new in zip(self.before, self.after))
        return min(usual, min(self.before) / min(self.after))

    def in_pairs(self, skipped: int) -> "Race":
        """The later rounds, each side with the faster of every two runs."""
        before, after = (
            list(map(min, each[skipped::2], each[skipped + 1 :: 2]))
            for each in (self.before, self.after)
        )
        return self._replace(before=before, after=after)


class Bench:
    """`programs` and `variables` are what was chosen already, for the Flow's other programs."""

    def __init__(
        self,
        lab: Lab,
        builds: Builds,
        program: str,
        tasks: List[Task],
        programs: Dict[str, str],
        variables: Dict[str, str],
    ) -> None:
        self.task, self._trainers = tasks[0], tasks
        self.seconds = self.task.seconds  # those of the best setting so far
        self.build_seconds = 0.0
        self.plain_times: List[float] = []  # those of the setting that changes nothing
        self._lab, self._builds, self._program = lab, builds, program
        self._programs, self._variables = programs, variables
        self._memory = lab.memory(self.task)
        self._built: Dict[Tuple[str, str, bool], str] = {}
        self._recent: List[Tuple[Setting, float]] = []

    def build(self, setting: Setting) -> Optional[str]:
        """Raises BuildFailure."""
        if setting.flags is None:
            return None
        key = (setting.flags, setting.compiler, setting.trained)
        if key not in self._built:
            if self._lab.left() <= 0:
                raise OutOfTime
            recipe, start = Recipe(setting.flags, setting.compiler), time.monotonic()
            self._built[key] = (
                self._trained(recipe, self.build(setting._replace(trained=False)))
                if setting.trained
                else self._builds.build(self._program, recipe)
            )
            self.build_seconds = time.monotonic() - start
        return self._built[key]

    def _trained(self, recipe: Recipe, untrained: Optional[str]) -> str:
        def train(program: str, folder: str) -> None:
            programs = {**self._programs, self._program: program}
            for task in self._trainers:
                # Threads would race on the counters.
                one = Setting(threads=1).variables()
                seconds = 3 * task.seconds * (task.threads if task.has_threads() else 1)
                run = self._lab.run(task, programs, one, seconds, writable=[folder])
                if run.failure:
                    raise BuildFailure(f"its training run {run.failure}")

        def find() -> str:
            return self._builds.build(self._program, recipe, train)

        path = self._lab.remembered(self._memory, ["trained", untrained], find)
        return path if os.path.exists(path) else find()

    def treatment(self, setting: Setting) -> Tuple[Dict[str, str], Dict[str, str]]:
        build = self.build(setting)
        programs = {**self._programs, **({self._program: build} if build else {})}
        return programs, {**self._variables, **setting.variables()}

    def _time(self, settings: List[Setting]) -> List[List[Any]]:
        """The seconds, change and failure of each, up to one that fails. A brief Flow is run
        several times, with the settings in turn, as a machine's speed wanders."""
        if self._lab.left() < self.seconds * len(settings):
            raise OutOfTime
        runs: List[List[trials.Run]] = [[] for _ in settings]
        for _ in range(min(math.ceil(2 * BRIEF / self.task.seconds), 9)):
            for setting, own in zip(settings, runs):
                fewer = max(self.task.threads / (setting.threads or self.task.threads), 1)
                own.append(
                    self._lab.run(self.task, *self.treatment(setting), fewer * self.task.seconds)
                )
                if own[-1].failure:
                    return [[own[-1].seconds, None, own[-1].failure]] * len(settings)
        times = [statistics.median(run.seconds for run in own) for own in runs]
        self._recent = [*self._recent[-_FRESH:], *zip(settings, times)]
        return [[t, largest([run.change for run in own]), ""] for t, own in zip(times, runs)]

    def _round(self, pair: Tuple[Setting, Setting], number: int, is_fresh: bool) -> List[Any]:
        if is_fresh or self.task.seconds < 2 * BRIEF:
            order = list(trials.turns(2, number + 1))
            times = dict(zip(order, self._time([pair[index] for index in order])))
            return [times[0][0], *times[1]]
        known = [seconds for setting, seconds in self._recent if setting == pair[0]]
        (new,) = self._time([pair[1]])
        if new[2] or new[0] > _HOPELESS * self.seconds:
            return [self.seconds, *new]
        return [min(known) if known else self._time([pair[0]])[0][0], *new]

    def alone(self, setting: Setting) -> Race:
        key = ["alone", self.treatment(setting)]
        seconds, change, failure = self._lab.remembered(
            self._memory, key, lambda: self._time([setting])[0]
        )
        self.plain_times.append(seconds)
        return Race([seconds], [seconds], change, failure)

    def has_raced(self, old: Setting, new: Setting, rounds: int) -> bool:
        """Whether an earlier search ran so many fresh rounds."""
        key = [[self.treatment(old), self.treatment(new)], rounds - 1, True]
        return json.dumps(key) in self._memory

    def race(self, old: Setting, new: Setting, rounds: int, is_fresh: bool) -> Race:
        """Fresh rounds are run for this race alone, both settings in turn."""
        try:
            treatments = [self.treatment(old), self.treatment(new)]
        except BuildFailure as failure:
            return Race([], [], None, str(failure))
        results = []
        for number in range(rounds):
            key = [treatments, number, is_fresh]
            find = functools.partial(self._round, (old, new), number, is_fresh or number > 0)
            results.append(self._lab.remembered(self._memory, key, find))
            if results[-1][3]:
                return Race([], [], None, results[-1][3])
        before, after, changes, _ = zip(*results)
        self.plain_times += before if old == Setting() else []
        return Race(list(before), list(after), largest(list(changes)), "")
