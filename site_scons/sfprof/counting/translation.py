"""The compiles and links among a build's targets, and where flags go in their commands."""

import re
import shlex
from typing import Any, List, NamedTuple, Optional

import SCons.Subst

from ..base.nodes import Node, build_env, commands, override

_COMPILERS = r"(?:SH)?(?:CC|CXX|FORTRAN|F\d\d)"
_LINKERS = r"(?:SH)?LINK|LDMODULE"
_TEMPLATE = re.compile(rf"\$\{{?(({_COMPILERS}|{_LINKERS})(?:PP)?COM)\}}?$")
_OWN_COMMAND = re.compile(rf"(?:^|&&|;)\s*\$\{{?({_COMPILERS}|{_LINKERS})\b")


class Translation(NamedTuple):
    """A compile, a link, or both in one command."""

    driver: str  # the variable that names the compiler
    template: Optional[str]  # the variable that holds the command, unless the user wrote it out
    compiles: bool
    links: bool


def translation(node: Node) -> Optional[Translation]:
    for command in commands(node):
        found = _TEMPLATE.match(command.strip())
        if found and isinstance(build_env(node).get(found.group(1)), str):
            links = bool(re.fullmatch(_LINKERS, found.group(2)))
            return Translation(found.group(2), found.group(1), not links, links)
        found = _OWN_COMMAND.search(command)
        if found and not {"-E", "-M", "-MM"} & set(command.split()):
            compiles = not re.fullmatch(_LINKERS, found.group(1))
            return Translation(
                found.group(1), None, compiles, not {"-c", "-S"} & {*command.split()}
            )
    return None


def is_linked(node: Node) -> bool:
    step = translation(node) if node.has_builder() else None
    return bool(step and step.links)


def words(node: Node, step: Translation) -> List[str]:
    """Its command, roughly split."""
    command = f"${step.template}" if step.template else " ".join(commands(node))
    env = build_env(node).Override({"TEMPFILE": lambda command, *_: command})
    return list(env.subst(command, SCons.Subst.SUBST_CMD, [node], node.sources).split())


def _literal(flags: List[str]) -> List[Any]:
    return [flag if flag == shlex.quote(flag) else SCons.Subst.Literal(flag) for flag in flags]


def prepend(node: Node, step: Translation, flags: List[str]) -> None:
    """Puts flags straight after the compiler's name."""
    env = build_env(node)
    if step.driver in env:
        override(node, **{step.driver: [env[step.driver], *_literal(flags)]})


def append(node: Node, step: Translation, flags: List[str]) -> None:
    """Last in the compiler's command where a template has that, so that the flags win."""
    template = build_env(node)[step.template] if step.template else ""
    end = _end_of_command(template, step.driver)
    if step.template and end is not None:
        changed = f"{template[:end]} $_SFPROF_FLAGS{template[end:]}"
        override(node, _SFPROF_FLAGS=_literal(flags), **{step.template: changed})
    else:
        prepend(node, step, flags)


def _end_of_command(template: str, driver: str) -> Optional[int]:
    """Where the compiler's own command ends: others may follow, or TEMPFILE() may be round it."""
    start = re.search(rf"\$\{{?{driver}\b", template)
    if not start:
        # It names the compiler outright, or else through other variables.
        return len(template) if re.match(r"\s*[^\s$]", template) else None
    wrapper = re.search(r"""TEMPFILE\(\s*(['"])""", template[: start.start()])
    ends = rf"(?<!\\){wrapper.group(1)}" if wrapper else r"\s(&&|\|\|?)\s|;\s|\n|$"
    end = re.compile(ends).search(template, start.end())
    return end.start() if end else None
