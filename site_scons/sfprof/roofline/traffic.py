"""Estimates how much of a kernel's data comes from beyond a cache, from samples of its addresses.

A burst is a short run of consecutive instructions. Within one, each instruction's stride shows, and
which instructions follow each other through one array. Over all of a thread's bursts, each
instruction's addresses show how much data it sweeps.
"""

import collections
import math
import statistics
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

from .counts import REGISTERS, Step
from .instructions import Access, Cost

_LINE_BYTES = 64
_LEAST_BURSTS = 2
# A loop across no more rows than this is taken to come back to them for the next point.
_WIDEST_STENCIL = 32
# An array that takes less of a cache than this stays in it, whatever else passes through.
_RESIDENT_SHARE = 1 / 16
# A stored line is fetched and then written back, so a triad moves four lines for the three that
# its bandwidth is stated by.
_AS_TRIAD = 3 / 4

Extent = Tuple[int, int]
Seen = List[
    Tuple[int, int]
]  # the step of a burst at which an address was touched, and that address


class Habit:
    """What one instruction did over all of a thread's bursts."""

    def __init__(self, access: Access) -> None:
        self.access = access
        self.low, self.high = 1 << 64, 0
        self._times = self._exits = 0

    def add(self, seen: Seen, steps: int) -> None:
        """Takes its part of a burst of so many steps. A long gap shows that its loop ended."""
        self.low = min(self.low, *(address for _, address in seen))
        self.high = max(self.high, *(address for _, address in seen))
        times = [time for time, _ in seen]
        gaps = [b - a for a, b in zip(times, [*times[1:], steps])]
        self._times += len(seen)
        self._exits += sum(gap > 2 * min(gaps[:-1], default=steps) for gap in gaps)

    def trips(self) -> float:
        """The iterations of its innermost loop."""
        return self._times / self._exits if self._exits else math.inf


class Stream(NamedTuple):
    """One instruction's accesses along one row, in one burst."""

    start: int
    stride: float
    times: int
    habit: Habit

    def span(self) -> int:
        return self.habit.high - self.habit.low

    def step(self, capacity: float, lines: int) -> float:
        """The bytes that it and its neighbours, on so many lines, fetch in one iteration."""
        trips = self.habit.trips()
        if self.stride <= lines * _LINE_BYTES or trips * _LINE_BYTES > capacity / 4:
            return min(self.stride, lines * _LINE_BYTES)
        # It goes across rows, and its lines are still there when it comes for the next column.
        return self.habit.access.size / (trips if trips <= _WIDEST_STENCIL else 1)


def _address(access: Access, step: Step) -> Optional[int]:
    total = 0
    for term in access.address.replace("-", "+-").split("+"):
        name, _, scale = term.partition("*")
        if name in REGISTERS:
            total += step[REGISTERS.index(name)] * int(scale or 1)
        elif "0x" in term:
            total += int(term, 16)
        else:
            return None
    return total % (1 << 64)


def _streams(habit: Habit, addresses: List[int]) -> List[Stream]:
    """In a short loop, as over a stencil's radius, one instruction takes turns on many rows."""
    rows: List[List[int]] = []
    for address in addresses:
        near = [row for row in rows if abs(row[-1] - address) < _LINE_BYTES]
        if near:
            near[0].append(address)
        else:
            rows.append([address])
    if len(rows) == len(addresses):
        rows = [addresses]
    strides = [abs(b - a) for row in rows for a, b in zip(row, row[1:])] or [habit.access.size]
    return [Stream(row[0], statistics.median_low(strides), len(row), habit) for row in rows]


def _footprint(extents: List[Extent]) -> int:
    total = reached = 0
    for low, high in sorted(extents):
        total += max(high - max(low, reached), 0)
        reached = max(reached, high)
    return total


def _arrays(streams: List[Stream], capacity: float) -> Iterator[List[Stream]]:
    """Streams so close that what the first has fetched is still in the cache for the others."""
    group: List[Stream] = []
    for stream in sorted(streams, key=lambda each: each.start):
        if group and stream.start - group[-1].start > min(capacity / 4, stream.span() / 4):
            yield group
            group = []
        group.append(stream)
    if group:
        yield group


def _fetched(streams: List[Stream], capacity: float) -> float:
    total = 0.0
    swept = [each for each in streams if each.span() > _RESIDENT_SHARE * capacity]
    for group in _arrays(swept, capacity):
        lines = len({each.start // _LINE_BYTES for each in group})
        moved = max(each.step(capacity, lines) * each.times for each in group)
        total += moved * (2 if any(each.habit.access.is_store for each in group) else 1)
    return total * _AS_TRIAD


class Traffic:
    """Of one kernel. `capacities` are one thread's part of each cache, smallest first."""

    def __init__(self, capacities: List[float]) -> None:
        self._capacities = capacities
        self._fetched = [0.0] * len(capacities)
        self._bytes = 0

    def add_thread(self, bursts: List[List[Step]], costs: Dict[int, Cost]) -> None:
        """`costs` are of the kernel's instructions, by their addresses in that process."""
        seen: List[Dict[int, Seen]] = []
        habits = {at: Habit(cost.access) for at, cost in costs.items() if cost.access}
        moved = 0
        for burst in bursts:
            accesses: Dict[int, Seen] = collections.defaultdict(list)
            steps = [(time, step) for time, step in enumerate(burst) if step[-1] in costs]
            for time, step in steps:
                moved += costs[step[-1]].bytes
                address = _address(habits[step[-1]].access, step) if step[-1] in habits else None
                if address is not None:
                    accesses[step[-1]].append((time, address))
            for at, each in accesses.items():
                habits[at].add(each, len(burst))
            seen += [accesses] if steps else []
        if len(seen) < _LEAST_BURSTS:
            return
        self._bytes += max(moved, 1)
        extents = [(habit.low, habit.high) for habit in habits.values() if habit.high]
        # The range of n samples falls short of the whole by this much, on average.
        footprint = _footprint(extents) * (len(seen) + 1) / (len(seen) - 1)
        for accesses in seen:
            rows = (_streams(habits[at], [a for _, a in each]) for at, each in accesses.items())
            streams = [stream for each in rows for stream in each]
            for level, capacity in enumerate(self._capacities):
                self._fetched[level] += _fetched(streams, capacity) if footprint > capacity else 0

    def shares(self) -> Optional[List[float]]:
        """For each cache, the bytes from beyond it for each byte loaded or stored, if known."""
        return [each / self._bytes for each in self._fetched] if self._bytes else None
