"""Estimates how much of a kernel's data comes from beyond a cache, from samples of its addresses.

A burst is a short run of consecutive instructions. Within one, each instruction's stride shows, and
which instructions follow each other through one array. Over all of a thread's bursts, each
instruction's addresses show how much data it sweeps.
"""

import collections
import statistics
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

from .counts import REGISTERS, Step
from .instructions import Access, Cost

_LINE_BYTES = 64
_LEAST_BURSTS = 2
# An array that takes less of a cache than this stays in it, whatever else passes through.
_RESIDENT_SHARE = 1 / 16
# A stored line is fetched and then written back, so a triad moves four lines for the three that
# its bandwidth is stated by.
_AS_TRIAD = 3 / 4

Extent = Tuple[int, int]


class Stream(NamedTuple):
    """One instruction's accesses in one burst."""

    start: int
    stride: float
    times: int
    is_store: bool
    span: int  # of its addresses over all bursts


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


def _footprint(extents: List[Extent]) -> int:
    total = reached = 0
    for low, high in sorted(extents):
        total += max(high - max(low, reached), 0)
        reached = max(reached, high)
    return total


def _arrays(streams: List[Stream], capacity: float) -> Iterator[List[Stream]]:
    """Streams so close that what the first has fetched is still in the cache for the others."""
    group: List[Stream] = []
    for stream in sorted(streams):
        if group and stream.start - group[-1].start > min(capacity / 4, stream.span / 4):
            yield group
            group = []
        group.append(stream)
    if group:
        yield group


def _fetched(streams: List[Stream], capacity: float) -> float:
    total = 0.0
    swept = [each for each in streams if each.span > _RESIDENT_SHARE * capacity]
    for group in _arrays(swept, capacity):
        lines = len({each.start // _LINE_BYTES for each in group})
        moved = max(min(each.stride, lines * _LINE_BYTES) * each.times for each in group)
        total += moved * (2 if any(each.is_store for each in group) else 1)
    return total * _AS_TRIAD


class Traffic:
    """Of one kernel. `capacities` are one thread's part of each cache, smallest first."""

    def __init__(self, capacities: List[float]) -> None:
        self._capacities = capacities
        self._fetched = [0.0] * len(capacities)
        self._bytes = 0

    def add_thread(self, bursts: List[List[Step]], costs: Dict[int, Cost]) -> None:
        """`costs` are of the kernel's instructions, by their addresses in that process."""
        seen: List[Dict[int, List[int]]] = []
        every: Dict[int, List[int]] = collections.defaultdict(list)
        moved = 0
        for burst in bursts:
            addresses = collections.defaultdict(list)
            steps = [step for step in burst if step[-1] in costs]
            for step in steps:
                cost = costs[step[-1]]
                address = _address(cost.access, step) if cost.access else None
                moved += cost.bytes
                if address is not None:
                    addresses[step[-1]].append(address)
                    every[step[-1]].append(address)
            seen += [addresses] if steps else []
        if len(seen) < _LEAST_BURSTS:
            return
        self._bytes += max(moved, 1)
        extents = {at: (min(each), max(each)) for at, each in every.items()}
        # The range of n samples falls short of the whole by this much, on average.
        footprint = _footprint(list(extents.values())) * (len(seen) + 1) / (len(seen) - 1)
        for each in seen:
            streams = [_stream(costs[at], each[at], extents[at]) for at in each]
            for level, capacity in enumerate(self._capacities):
                self._fetched[level] += _fetched(streams, capacity) if footprint > capacity else 0

    def shares(self) -> Optional[List[float]]:
        """For each cache, the bytes from beyond it for each byte loaded or stored, if known."""
        return [each / self._bytes for each in self._fetched] if self._bytes else None


def _stream(cost: Cost, addresses: List[int], extent: Extent) -> Stream:
    assert cost.access
    strides = [abs(b - a) for a, b in zip(addresses, addresses[1:])] or [cost.access.size]
    stride = statistics.median_low(strides)
    return Stream(addresses[0], stride, len(addresses), cost.access.is_store, extent[1] - extent[0])
