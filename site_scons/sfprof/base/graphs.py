"""Walking a graph whose edges are lists by node."""

from typing import Dict, Iterable, List, Set, TypeVar

Vertex = TypeVar("Vertex")


def reachable(
    start: Iterable[Vertex], edges: Dict[Vertex, List[Vertex]], stops: Iterable[Vertex] = ()
) -> Set[Vertex]:
    """It includes `stops`, and does not walk on from them."""
    found, waiting = set(stops), list(start)
    while waiting:
        vertex = waiting.pop()
        if vertex not in found:
            found.add(vertex)
            waiting += edges[vertex]
    return found
