"""Divides a function's blocks into kernels: one for each loop of its source.

A compiler makes several loops of one (a vector loop, a version for arrays that overlap), and puts
the last few iterations outside them. These all do the arithmetic of the same source lines.
"""

import collections
import re
from typing import Dict, List, NamedTuple, Set

from ..base.graphs import reachable
from .assembly import Block, Location

_ARITHMETIC = re.compile(r"v?(add|sub|mul|div|sqrt|addsub|fn?m(add|sub)\w*)[sp][sd]$")


class Kernel(NamedTuple):
    blocks: List[Block]
    location: Location
    innermost: Set[int]  # the blocks that are in innermost loops


def _back_edges(blocks: Dict[int, Block]) -> Dict[int, List[int]]:
    """The blocks that jump back to each header."""
    found = collections.defaultdict(list)
    is_active: Dict[int, bool] = {}
    for root in (each for each in blocks if each not in is_active):
        path = [(root, iter(blocks[root].successors))]
        is_active[root] = True
        while path:
            number, rest = path[-1]
            following = next(rest, None)
            if following is None:
                is_active[path.pop()[0]] = False
            elif following not in is_active:
                is_active[following] = True
                path.append((following, iter(blocks[following].successors)))
            elif is_active[following]:
                found[following].append(number)
    return found


def _loops(blocks: Dict[int, Block]) -> List[Set[int]]:
    """Smallest first, so each comes before those around it."""
    after = {number: block.successors for number, block in blocks.items()}
    before: Dict[int, List[int]] = {number: [] for number in blocks}
    for number, successors in after.items():
        for each in successors:
            before[each].append(number)

    def body(header: int, tails: List[int]) -> Set[int]:
        following = reachable(after[header], after, [header])
        return reachable(tails, before, [header]) & following

    bodies = (body(header, tails) for header, tails in _back_edges(blocks).items())
    return sorted(bodies, key=len)


def _working_lines(blocks: List[Block], home: str) -> Set[Location]:
    """Those of its arithmetic. Inlined headers serve many loops, so the home file's come first."""
    lines = {i.location for each in blocks for i in each.instructions if _ARITHMETIC.match(i.name)}
    return {each for each in lines if each[0] == home} or lines


def _location(blocks: List[Block], home: str) -> Location:
    """That of the last jump, which closes the loop, or the nearest before it in the home file."""
    known = [i.location for each in blocks for i in each.instructions if i.location[1]]
    return ([each for each in known if each[0] == home] or known or [(home, 0)])[-1]


def kernels(function: List[Block]) -> List[Kernel]:
    """Each block is in one. What is outside every loop is a kernel too."""
    blocks = {block.number: block for block in function}
    start = function[0].instructions[0].location
    loops = _loops(blocks)
    found: List[Kernel] = []
    lines: List[Set[Location]] = []
    owners: Dict[int, int] = {}

    def sharing(some: List[Block]) -> int:
        own = _working_lines(some, start[0])
        return max(
            ((len(own & each), at) for at, each in enumerate(lines) if own & each), default=(0, -1)
        )[1]

    def give(some: List[Block], owner: int, location: Location) -> int:
        if owner < 0:
            owner = len(found)
            found.append(Kernel([], location, set()))
            lines.append(set())
        found[owner].blocks.extend(some)
        owners.update((block.number, owner) for block in some)
        return owner

    def unowned(numbers: Set[int]) -> List[Block]:
        return [blocks[number] for number in sorted(numbers) if number not in owners]

    for body in loops:
        if body.isdisjoint(owners):
            some = unowned(body)
            owner = give(some, sharing(some), _location(some, start[0]))
            found[owner].innermost.update(body)
            lines[owner] |= _working_lines(some, start[0])
    for block in unowned(set(blocks)):
        if sharing([block]) >= 0:
            give([block], sharing([block]), start)
    # A loop around a single kernel is part of it.
    for body in loops:
        inner, some = {owners[number] for number in body if number in owners}, unowned(body)
        if some:
            give(some, inner.pop() if len(inner) == 1 else -1, _location(some, start[0]))
    if unowned(set(blocks)):
        give(unowned(set(blocks)), -1, start)
    return found
