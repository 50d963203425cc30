"""A second build of one of the SConstruct's programs: apart, with more flags, and without -pg."""

from typing import Dict, List

import SCons.Builder
import SCons.Tool

from . import instrument
from .nodes import Node, build_env, builder_name, commands


def _origin(node: Node) -> Node:
    """What an installed file is a copy of."""
    while node.has_builder() and builder_name(node) == "InstallBuilder":
        node = node.sources[0]
    return node


def _is_archive(node: Node) -> bool:
    return node.has_builder() and "${ARCOM}" in commands(node)


def is_program(node: Node) -> bool:
    """Whether the build makes it by the Program builder, which can be repeated."""
    node = _origin(node)
    step = instrument.translation(node) if node.has_builder() else None
    return bool(step and step.template == "LINKCOM")


class Variant:
    """Repeats the objects, static libraries and links that the build itself makes."""

    def __init__(self, folder: Node, flags: str) -> None:
        self._folder = folder
        self._flags = flags
        self._copies: Dict[Node, Node] = {}

    def program(self, node: Node) -> Node:
        node = _origin(node)
        env, scanner = build_env(node), SCons.Tool.ProgramScanner
        libraries = map(_origin, scanner(node, env, scanner.path(env, node.cwd, [node])))
        # They go before the originals, which LIBS still names, and so supply every symbol.
        return self._copy(node, [*node.sources, *filter(_is_archive, libraries)])

    def _part(self, node: Node) -> Node:
        node = _origin(node)
        step = instrument.translation(node) if node.has_builder() else None
        if step and step.template and step.compiles:
            # A Fortran compile makes modules too. The original's serve.
            first = node.get_executor().get_all_targets()[0]
            return self._copy(node, node.sources) if node is first else node
        return self._copy(node, node.sources) if _is_archive(node) else node

    def _copy(self, node: Node, sources: List[Node]) -> Node:
        if node not in self._copies:
            builder = SCons.Builder.Builder(
                action=node.get_executor().action_list, source_scanner=node.builder.source_scanner
            )
            # One folder to each, since objects of one name come from different folders.
            copy = self._folder.File(f"{len(self._copies)}/{node.name}")
            self._copies[node] = copy
            env = build_env(node)
            parts = [self._part(source) for source in sources]
            builder(env, copy, parts, SFPROF_DISABLE=True, SFPROF_TRIAL_FLAGS=self._flags)
            copy.cwd = node.cwd  # which CPPPATH and LIBPATH are relative to
            # For generated headers, modules and shared libraries.
            env.Requires(copy, node)
        return self._copies[node]
