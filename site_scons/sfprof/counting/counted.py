"""The builds with call counts of programs that results depend on.

Rebuilding such a program in place would make those results stale. So it stays as it is, a second
build goes under profile/counted/, and the runtime runs that one in its place as the command starts.
"""

import os
from typing import Dict, Iterable, List, Set

import SCons.Node
import SCons.Node.FS
import SCons.Script

from ..base import invocation, shell
from ..base.nodes import Node, asked_for, build_env, commands
from ..isolation import scratch
from . import variant
from .translation import is_linked, translation

FOLDER = os.path.join(scratch.PROFILE, "counted")


def variables(substitutes: Dict[Node, Node]) -> Dict[str, str]:
    """What tells the runtime of the substitutes; see runtime/substitute.h."""
    paths = (os.path.realpath(node.get_abspath()) for pair in substitutes.items() for node in pair)
    return {"SFPROF_SUBSTITUTES": "\n".join(paths)} if substitutes else {}


def _text(node: Node) -> str:
    executor = node.get_executor()
    targets, sources = executor.get_all_targets(), executor.get_all_sources()
    texts = (shell.expand(build_env(node), each, targets, sources) for each in commands(node))
    return " && ".join(texts)


class CountedBuilds:
    def __init__(self, files: List[Node]) -> None:
        self.plain: Set[Node] = set()  # results, and all that they are made from
        self._linked = {
            node.get_abspath(): node for node in files if is_linked(variant.origin(node))
        }
        self._variant = variant.Variant(SCons.Node.FS.get_default_fs().Top.Dir(FOLDER))
        self._for_use_by_hand: Dict[Node, Node] = {}

    def _named(self, words: Iterable[str]) -> List[Node]:
        paths = dict.fromkeys(os.path.abspath(word) for word in words)
        return [self._linked[path] for path in paths if path in self._linked]

    def programs_of(self, result: Node) -> List[Node]:
        """The programs of this build that a target depends on directly, or names in its command."""
        if not self._linked:
            return []
        inputs = (*result.sources, *result.depends)
        declared = (node.get_abspath() for node in inputs if isinstance(node, SCons.Node.FS.Base))
        return self._named([*declared, *shell.names(_text(result))])

    def protect(self, nodes: Iterable[Node]) -> None:
        """Keeps them, and all that they are made from, as a plain build has them."""
        waiting = list(nodes)
        while waiting:
            node = waiting.pop()
            if node not in self.plain:
                self.plain.add(node)
                waiting += [*node.sources, *node.depends]
                waiting += variant.libraries(node) if is_linked(node) else []

    def _counted(self, programs: Iterable[Node]) -> Dict[Node, Node]:
        return {
            program: self._variant.of(program)
            for program in programs
            if program in self.plain
            and variant.is_program(program)
            and not build_env(variant.origin(program)).get("SFPROF_DISABLE")
        }

    def substitutes(self, result: Node, programs: List[Node]) -> Dict[Node, Node]:
        """The counted builds of those programs that stay plain. They are made before the result."""
        found = self._counted(programs)
        if found:
            result.add_prerequisite(list(found.values()))
        return found

    def protect_other_results(self, files: List[Node]) -> None:
        """Those of any other command that runs a program of this build."""
        for node in files if self._linked else []:
            if node in self.plain or not any(commands(node)) or translation(node):
                continue
            programs = self._named(shell.programs(_text(node)))
            if programs:
                self.protect([node, *programs])
                self._for_use_by_hand.update(self.substitutes(node, programs))

    def add_named_programs(self) -> None:
        """`scons profile=1 PROGRAM` is to give a build with counts, wherever that is."""
        if SCons.Script.COMMAND_LINE_TARGETS:
            named = self._counted(asked_for().intersection(self._linked.values()))
            SCons.Script.BUILD_TARGETS.extend(named.values())
            self._for_use_by_hand.update(named)

    def finish(self) -> None:
        for program, counted in self._for_use_by_hand.items():
            if invocation.building() and counted.get_state() == SCons.Node.executed:
                invocation.say(
                    f"{program} stays as it is, since results depend on it;"
                    f" its build with call counts is {counted}"
                )
