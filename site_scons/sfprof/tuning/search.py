"""The search for one program's best setting, and its confirmation by fresh rounds."""

import contextlib
import statistics
from typing import Dict, List, NamedTuple, Optional, Set

from ..base import dataset
from ..isolation import trials
from ..isolation.trials import Speedup
from ..rebuild.builds import Facts
from .bench import Bench, Race
from .candidates import Candidates
from .lab import Lab, OutOfTime
from .setting import Setting
from .work import BRIEF, Subject, Task

# A smaller gain is not worth another setting, and one above _CLEAR needs no second look.
_WORTH = 1.03
_CLEAR = 1.2
# Without a tolerance, flags that may round differently must gain this much in three rounds.
_WORTH_RISK = 1.1
# With time for so many more runs, a candidate is not dropped on the word of one.
_PLENTY = 60
# The rounds of a second confirmation.
_AGAIN = 5


class Rejection(NamedTuple):
    program: str
    setting: Setting
    against: Setting
    reason: str  # output, noise, slower or failed
    speedup: Optional[float]
    change: Optional[float]
    failure: str = ""
    is_confirmed: bool = False  # that it is faster, by fresh rounds


class Found(NamedTuple):
    subject: Subject
    task: Task  # the one that was timed
    setting: Setting
    build: Optional[str]
    speedup: Speedup
    change: Optional[float]


class _Enough(Exception):
    """The time that is left for this program is needed to confirm its best setting."""


class Search:
    """`may_round` says whether a setting that may round differently can be chosen."""

    def __init__(self, lab: Lab, subject: Subject, bench: Bench, may_round: bool) -> None:
        self._lab, self._subject, self._bench, self._may_round = lab, subject, bench, may_round
        self._best = Setting()
        self._gain = 1.0
        self._raced = self._best, self._gain  # the last that an earlier search has confirmed
        self._tried: Set[Setting] = set()
        self._reserve = 0.0
        self.rejected: List[Rejection] = []
        self.is_complete = False
        # By threads, as a share of the Flow's seconds now, for each count that keeps the output.
        self.scaling: Dict[int, float] = {bench.task.threads: 1}

    def _say(self, setting: Setting, verdict: str) -> None:
        self._lab.say(f"{self._subject.name}: {setting}: {verdict}")

    def _rounds(self, gain: float) -> int:
        return 7 if self._bench.seconds < 3 * BRIEF else 3 if gain > _CLEAR else 5

    def _reject(self, setting: Setting, against: Setting, reason: str, race: Race) -> str:
        speedup = None if race.failure else race.ratio()
        self.rejected.append(
            Rejection(
                self._subject.name, setting, against, reason, speedup, race.change, race.failure
            )
        )
        changed = f", output change {dataset.describe_change(race.change)}" * (reason == "output")
        self._say(setting, race.failure or f"{speedup:.2f} times{changed}; rejected")
        return reason

    def _objection(self, setting: Setting, race: Race, gain: float) -> str:
        if race.failure:
            return "failed"
        if not self._lab.allows(race.change):
            return "output"
        if gain < _WORTH:
            return "slower" if race.ratio() < 0.9 else "noise"
        return "output" if setting.may_round_differently() and not self._may_round else ""

    def _race(self, old: Setting, new: Setting) -> Race:
        """Up to three rounds, while the verdict is in doubt."""
        has_plenty = self._lab.left() - self._reserve > _PLENTY * self._bench.seconds
        for rounds in range(1, 3 + has_plenty):
            race = self._bench.race(old, new, rounds, False)
            if not self._lab.allows(race.change):
                break
            was_held_up = has_plenty and rounds == 1 and race.ratio() < 1 / _WORTH
            if not (was_held_up or _WORTH - 0.01 <= race.ratio() < _CLEAR):
                break
        return race

    def _attempt(self, setting: Setting) -> str:
        bench, best = self._bench, self._best
        if setting in self._tried or setting == best:
            return "noise"
        self._tried.add(setting)
        confirming = self._rounds(self._gain) * (1 + self._gain) * bench.seconds
        if best == Setting() or bench.has_raced(Setting(), best, self._rounds(self._gain)):
            confirming = 0
            self._raced = best, self._gain
        needed = 2 * bench.seconds + bench.build_seconds * (setting.flags != best.flags)
        if self._lab.left() - self._reserve < confirming + needed:
            raise _Enough
        # An untrained build is compared with its like.
        old = best._replace(trained=best.trained and setting.trained)
        race = self._race(old, setting)
        is_risky = setting.may_round_differently() and not self._lab.tolerance
        if is_risky and self._lab.allows(race.change) and race.ratio() >= _WORTH_RISK:
            race = bench.race(old, setting, 3, False)
        gain = 0 if race.failure or (is_risky and race.ratio() < _WORTH_RISK) else race.ratio()
        reason = self._objection(setting, race, gain)
        is_of_threads = setting.threads and setting == best._replace(threads=setting.threads)
        if setting.threads and is_of_threads and reason not in ("failed", "output"):
            self.scaling[setting.threads] = (
                self.scaling[best.threads or bench.task.threads] / race.ratio()
            )
        if reason:
            return self._reject(setting, old, reason, race)
        if old != best:
            return self._attempt(setting._replace(trained=True))
        self._say(setting, f"{race.ratio():.2f} times")
        self._best, self._gain = setting, self._gain * race.ratio()
        bench.seconds = statistics.median(race.after)
        return "faster"

    def run(
        self, facts: Optional[Facts], asked: List[Setting], jobs: int, reserve: float
    ) -> Optional[Found]:
        """Leaves `reserve` seconds of the budget to others, where it can."""
        self._reserve = reserve
        each = Candidates(
            self._subject.program, self._bench.task, facts, lambda: self._best, self._attempt
        )
        try:
            each.threads(self._lab.cores, jobs)
            each.optimisation()
            each.own(asked)
            each.clang()
            each.allocator()
            if self._subject.is_major:
                each.unrolling()
            if self._lab.tolerance:
                each.rounding()
            each.training()
            each.openmp()
            if self._subject.is_major:
                each.plain_o3()
                each.rounding()
            self.is_complete = True
        except (_Enough, OutOfTime):
            pass
        found = None
        try:
            found = self._confirm()
            self._confirm_tolerated()
        except OutOfTime:
            self.is_complete = False
            if not found:
                self._best, self._gain = self._raced
                with contextlib.suppress(OutOfTime):
                    found = self._confirm()
        return found

    def _confirm(self) -> Optional[Found]:
        best, bench = self._best, self._bench
        if best == Setting():
            return None
        rounds = self._rounds(self._gain)
        race = bench.race(Setting(), best, rounds, True)
        speedup = None if race.failure else trials.judge(race.before, race.after)
        if speedup and not speedup.significant and speedup.speedup >= _WORTH:
            if speedup.speedup_min > 1:
                race = bench.race(Setting(), best, rounds + 3, True)
            else:  # something else may have held up one run
                race = bench.race(Setting(), best, rounds + 2 * _AGAIN, True).in_pairs(rounds)
            speedup = None if race.failure else trials.judge(race.before, race.after)
        reason = self._objection(
            best, race, speedup.speedup if speedup and speedup.significant else 0
        )
        if reason or not speedup:
            self._reject(best, Setting(), reason, race)
            return None
        self._say(
            best, f"confirmed, {speedup.speedup:.2f} times in {len(race.before)} fresh rounds"
        )
        return Found(self._subject, bench.task, best, bench.build(best), speedup, race.change)

    def _confirm_tolerated(self) -> None:
        """The best gain that a larger tolerance would allow."""
        gains = [
            each
            for each in self.rejected
            if each.reason == "output" and each.change is not None and (each.speedup or 0) > 1.1
        ]
        if not gains:
            return
        best = max(gains, key=lambda each: each.speedup or 0)
        if self._lab.left() - self._reserve < 6 * self._bench.seconds:
            raise OutOfTime
        race = self._bench.race(best.against, best.setting, 3, True)
        if not race.failure:
            speedup = trials.judge(race.before, race.after)
            is_faster = speedup.significant and speedup.speedup > 1
            checked = best._replace(
                speedup=speedup.speedup, change=race.change, is_confirmed=is_faster
            )
            self.rejected[self.rejected.index(best)] = checked
