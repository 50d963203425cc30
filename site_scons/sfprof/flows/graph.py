"""The targets that a build makes, which needs which, and how long each keeps the others waiting."""

import collections
from typing import Dict, Iterable, Iterator, List, Set, Tuple

import SCons.Node.FS

from ..base.graphs import reachable
from ..base.nodes import Node, is_among


def first_target(node: Node) -> Node:
    """It stands for all that one command makes."""
    return node.get_executor().get_all_targets()[0]


def _inputs(node: Node) -> Iterator[Node]:
    executor = node.get_executor()
    declared = [*executor.get_all_sources(), *node.depends, *executor.get_all_prerequisites()]
    made = (each for each in declared if each.has_builder())
    return (first_target(each) for each in made if not isinstance(each, SCons.Node.FS.Dir))


class Graph:
    """It must be made before the build, in which SCons forgets each finished target's sources."""

    def __init__(self, targets: Iterable[Node]) -> None:
        # In the order in which a build with one job makes them.
        self.needs: Dict[Node, List[Node]] = {}
        self.targets: Dict[Node, List[Node]] = {}
        seen: Set[Node] = set()
        waiting = [(first_target(node), False) for node in reversed(list(targets))]
        while waiting:
            node, is_ready = waiting.pop()
            if is_ready:
                self.needs[node] = [each for each in _inputs(node) if each in self.needs]
                self.targets[node] = list(node.get_executor().get_all_targets())
            elif node not in seen:
                seen.add(node)
                waiting += [(node, True), *((each, False) for each in reversed([*_inputs(node)]))]

    def order_by_files(
        self, reads: Dict[Node, List[str]], writes: Dict[Node, List[str]]
    ) -> List[Tuple[Node, Node]]:
        """Keeps the order of one job among those that share a file without saying so.

        Gives the pairs that this adds, the later target first.
        """
        writer: Dict[str, Node] = {}
        readers: Dict[str, List[Node]] = collections.defaultdict(list)
        added = []
        for node, needs in self.needs.items():
            read = reads.get(node, [])
            written = [*writes.get(node, []), *map(str, self.targets[node])]
            earlier = [writer[path] for path in (*read, *written) if path in writer]
            for path in read:
                readers[path].append(node)
            for path in written:
                earlier += readers.pop(path, [])
                writer[path] = node
            known = {node, *needs}
            new = [each for each in dict.fromkeys(earlier) if each not in known]
            needs += new
            added += [(node, each) for each in new]
        return added

    def needed_for(self, asked: Set[Node]) -> Set[Node]:
        named = (n for n, made in self.targets.items() if any(is_among(m, asked) for m in made))
        return reachable(named, self.needs)

    def users(self) -> Dict[Node, List[Node]]:
        found: Dict[Node, List[Node]] = {node: [] for node in self.needs}
        for node, needs in self.needs.items():
            for each in needs:
                found[each].append(node)
        return found

    def urgency(self, seconds: Dict[Node, float]) -> Dict[Node, float]:
        """The longest chain of work that starts with each target."""
        chain = dict.fromkeys(self.needs, 0.0)
        for node in reversed(list(self.needs)):
            chain[node] += seconds.get(node, 0) + 1e-6
            for each in self.needs[node]:
                chain[each] = max(chain[each], chain[node])
        return chain
