"""Edits to construction variables, which may be text, lists, or lists of lists."""

import re
from typing import Any, Callable, Dict, Iterable

import SCons.Util

from . import private
from .nodes import Env


class Marked(str):
    """Part of CC or LINKFLAGS that expands with -pg, but not in a Configure probe."""

    plain: str

    def __str__(self) -> str:
        return self.plain if private.is_configuring() else f"{self.plain} -pg".lstrip()


def _marked(text: str, plain: str) -> Marked:
    marked = Marked(text)
    marked.plain = plain
    return marked


def mark(env: Env) -> None:
    """Puts -pg into CC and LINKFLAGS. CC still equals what it was, for SConstructs that test it."""
    compiler = env.get("CC")
    if type(compiler) is str:
        env["CC"] = _marked(compiler, compiler)
    flags = env.get("LINKFLAGS")
    if SCons.Util.is_List(flags) and not any(isinstance(flag, Marked) for flag in flags):
        env.Append(LINKFLAGS=[_marked("-pg", "")])


def _edit(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if SCons.Util.is_Sequence(value):
        return [new for new in (_edit(item, change) for item in value) if new != ""]
    return value


def edited(env: Env, names: Iterable[str], change: Callable[[str], str]) -> Dict[str, Any]:
    """New values for the variables, with the change made to each piece of text in them."""
    return {name: _edit(env[name], change) for name in names if name in env}


def unmarked(env: Env) -> Dict[str, Any]:
    """The values that undo mark(), in the variables that SConstructs copy those two to."""
    return edited(
        env,
        ("CC", "SHCC", "LINK", "SHLINK", "LINKFLAGS", "SHLINKFLAGS"),
        lambda text: text.plain if isinstance(text, Marked) else text,
    )


def replacing(word: str, replacement: str) -> Callable[[str], str]:
    """A change for edited(), of every whole word that matches the pattern."""

    def change(text: str) -> str:
        changed, count = re.subn(rf"(?<!\S)(?:{word})(?!\S)", replacement, text)
        return changed if count else text

    return change
