"""A second build of one of the SConstruct's programs, in a folder apart."""

import os
import re
from typing import Dict, List

import SCons.Builder
import SCons.Tool

from ..base.nodes import Node, build_env, commands, is_installed
from .translation import is_linked, prepend, translation, words

# A command of the user's own can be repeated if it writes its target, and does nothing else.
_PLAIN_COMMAND = re.compile(r"[^;&|>]*-o\s*\$(TARGET\b|\{TARGET(S\[0\])?(\.abspath)?\})[^;&|>]*")


def origin(node: Node) -> Node:
    """What an installed file is a copy of."""
    while is_installed(node):
        node = node.sources[0]
    return node


def libraries(node: Node) -> List[Node]:
    """Those that a link finds through LIBS."""
    env, scanner = build_env(node), SCons.Tool.ProgramScanner
    return list(scanner(node, env, scanner.path(env, node.cwd, [node])))


def is_archive(node: Node) -> bool:
    return node.has_builder() and "${ARCOM}" in commands(node)


def is_shared(node: Node) -> bool:
    return bool(re.search(r"\.so(\.\d+)*$", node.name))


def can_repeat(node: Node) -> bool:
    step = translation(node) if node.has_builder() else None
    # A Fortran compile makes modules too. The original's serve.
    if not step or node is not node.get_executor().get_all_targets()[0]:
        return False
    own = node.get_executor().action_list
    return bool(step.template or (len(own) == 1 and _PLAIN_COMMAND.fullmatch(str(own[0]))))


def is_program(node: Node) -> bool:
    """Whether the build links it, in a way that can be repeated."""
    node = origin(node)
    return is_linked(node) and can_repeat(node) and not is_shared(node)


class Variant:
    """Repeats the objects, libraries and links that the build itself makes, under the same paths
    in its folder."""

    def __init__(self, folder: Node) -> None:
        self._folder = folder
        self._copies: Dict[Node, Node] = {}

    def of(self, node: Node) -> Node:
        """The node's second build, or the node itself if it can have none."""
        made = origin(node)
        if made not in self._copies:
            self._copies[made] = made  # for now: a shared library's LIBS may name itself
            if is_archive(made) or (can_repeat(made) and not is_linked(made)):
                self._copy(made, made.sources)
            elif can_repeat(made):
                self._link(made)
        return node if self._copies[made] is made else self._copies[made]

    def _link(self, node: Node) -> None:
        own = [library for library in libraries(node) if self.of(library) is not library]
        # They go before the originals, which LIBS still names, and so supply every symbol.
        copy = self._copy(node, [*node.sources, *(each for each in own if not is_shared(each))])
        shared = [self.of(each) for each in own if is_shared(each)]
        build_env(node).Depends(copy, shared)
        step = translation(node)
        assert step
        folders = [library.dir.get_abspath() for library in shared]
        flags = [flag for folder in folders for flag in (f"-L{folder}", f"-Wl,-rpath,{folder}")]
        if shared:
            flags.append("-Wl,--disable-new-dtags")  # or LD_LIBRARY_PATH would find the originals
        text = " ".join(words(node, step))
        for rest in re.findall(r"""ORIGIN\}?((?:/[^\s:,'"\\]*)?)""", text):
            flags.append(f"-Wl,-rpath,{node.dir.get_abspath()}{rest}")
        if flags:
            prepend(copy, step, flags)

    def _copy(self, node: Node, sources: List[Node]) -> Node:
        builder = SCons.Builder.Builder(
            action=node.get_executor().action_list, source_scanner=node.builder.source_scanner
        )
        path = os.path.relpath(node.get_abspath(), node.fs.Top.get_abspath())
        copy = self._copies[node] = self._folder.File("./" + path.replace("../", "_/"))
        env = build_env(node)
        builder(env, copy, [self.of(source) for source in sources])
        copy.cwd = node.cwd  # which CPPPATH and LIBPATH are relative to
        copy.attributes.shared = getattr(node.attributes, "shared", None)
        env.Depends(copy, node.depends)
        # For generated headers, modules and shared libraries.
        env.Requires(copy, node)
        return copy
