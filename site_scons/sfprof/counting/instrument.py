"""profile=1 for compiles and links: the flags reach each target, whatever its variables hold."""

import functools
import os
import re
import runpy
import shlex
from typing import Any, Dict, List, NamedTuple, Optional, Set

import SCons.Subst

from ..base import home, invocation, variables
from ..base.invocation import Stop
from ..base.nodes import Env, Node, build_env, commands, is_installed, override, refuse
from . import compilers

_COMPILERS = r"(?:SH)?(?:CC|CXX|FORTRAN|F\d\d)"
_LINKERS = r"(?:SH)?LINK|LDMODULE"
_TEMPLATE = re.compile(rf"\$\{{?(({_COMPILERS}|{_LINKERS})(?:PP)?COM)\}}?$")
_OWN_COMMAND = re.compile(rf"(?:^|&&|;)\s*\$\{{?({_COMPILERS}|{_LINKERS})\b")

# GCC refuses -pg with the first, which -O implies anyway; the others would strip the names.
DROPPED = r"-fomit-frame-pointer|-s|-Wl,-s|-Wl,--strip-all"
UNSUPPORTED = ("-static", "-static-pie", "-m32")

# Where GCC says why it did not vectorise a loop, after the object's name.
_REMARKS = ".vec"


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


def apply(files: List[Node], plain: Set[Node]) -> None:
    """Instruments all but the `plain` targets, which stay as a build without profile=1 has them."""
    if invocation.cleaning():
        _clean_remarks(files)
    if invocation.cleaning() or not invocation.profiling():
        return
    linked = set()
    done = set()
    for node in files:
        executor = node.get_executor()
        if executor in done:
            continue
        done.add(executor)
        first = executor.get_all_targets()[0]
        env = build_env(first)
        step = translation(first)
        if env.get("SFPROF_DISABLE") or plain.intersection(executor.get_all_targets()):
            override(first, **variables.unmarked(env))  # takes -pg out again
        elif step:
            try:
                _instrument(first, step)
            except Stop as stop:
                refuse(first, str(stop))
            if step.links:
                linked.add(first)
    for node in files:
        if linked.intersection(node.sources) and is_installed(node):
            _warn_on_install(node)


def _holds_remarks(path: str) -> bool:
    """Any `scons -c` comes here, and a file of that name may be the user's own."""
    try:
        with open(path, "rb") as stream:
            start = stream.read(4096)
    except OSError:
        return False
    return not start or b"missed: " in start


def _clean_remarks(files: List[Node]) -> None:
    for node in files:
        if node.get_suffix() in (".o", ".os") and _holds_remarks(node.get_abspath() + _REMARKS):
            node.get_env().Clean(node, node.dir.File(node.name + _REMARKS))


def _instrument(node: Node, step: Translation) -> None:
    env = build_env(node)
    given = words(node, step)
    for word in UNSUPPORTED:
        if word in given:
            raise Stop(
                f"{word} cannot be profiled, as the runtime is a 64-bit shared library;"
                " leave it out, or give the target SFPROF_DISABLE=True"
            )
    flags = []
    if step.compiles:
        flags += compilers.compile_flags(env, step.driver, node)
        if not any(re.match(r"-O|-fast$|-g", word) for word in given):
            flags += compilers.default_level(env, step.driver, node)
        if step.template and not any(word.startswith("-fopt-info") for word in given):
            version = compilers.version(env, step.driver, node)
            flags += compilers.remark_flags(version, node.get_path() + _REMARKS)
            _remove_old_remarks(node)
    if step.links:
        family = compilers.family(env, step.driver, node)
        flags += compilers.link_flags(family)
        home.require_runtime(node)
        if step.template:
            # It stands in only for libraries that come after it, and Madagascar lists -lgomp.
            prepend(node, step, compilers.runtime_flags(family))
    if any(re.fullmatch(DROPPED, word) for word in given):
        names = [name for name in env.Dictionary() if re.fullmatch(r"(\w*FLAGS|CC|CXX)", name)]
        override(node, **variables.edited(env, names, variables.replacing(DROPPED, "")))
    _restore_optimisation(node)
    _append(node, step, flags)


def _literal(flags: List[str]) -> List[Any]:
    return [flag if flag == shlex.quote(flag) else SCons.Subst.Literal(flag) for flag in flags]


def prepend(node: Node, step: Translation, flags: List[str]) -> None:
    """Puts flags straight after the compiler's name."""
    env = build_env(node)
    if step.driver in env:
        override(node, **{step.driver: [env[step.driver], *_literal(flags)]})


def _append(node: Node, step: Translation, flags: List[str]) -> None:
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


@functools.lru_cache(maxsize=None)
def _stripped_by_debug(config: str) -> List[str]:
    """The variables in which Madagascar's bldutil.Debug() has turned -O2 into -g."""
    configured: Dict[str, Any] = runpy.run_path(config) if os.path.isfile(config) else {}
    names = ("CFLAGS", "CXXFLAGS", "F90FLAGS")
    return [name for name in names if "-O2" in str(configured.get(name, "")).split()]


def optimised(node: Node) -> Dict[str, Any]:
    """The values that undo Debug(). A level that the SConstruct has chosen since then stands."""
    env = build_env(node)
    config = getattr(env, "sfprof_config", None)
    names = [
        name
        for name in (_stripped_by_debug(config) if config else [])
        if not re.search(r"(?<!\S)-O", env.subst(f"${name}", 0, [node], node.sources))
    ]
    return variables.edited(env, names, variables.replacing("-g", "-O2 -g"))


def _restore_optimisation(node: Node) -> None:
    override(node, **optimised(node))


def _remove_old_remarks(node: Node) -> None:
    """GCC appends to the file. A target may have more commands after the compiler's."""
    spawn = build_env(node)["SPAWN"]
    started: List[bool] = []

    def afresh(*args: Any) -> Any:
        if not started and _holds_remarks(node.get_abspath() + _REMARKS):
            os.unlink(node.get_abspath() + _REMARKS)
        started.append(True)
        return spawn(*args)

    override(node, SPAWN=afresh)


_warned = False


def _warn_on_install(node: Node) -> None:
    install = build_env(node)["INSTALL"]

    def warning(destination: str, source: str, env: Env) -> Any:
        global _warned
        if not _warned:
            _warned = True
            invocation.say(
                f"warning: installing profiled programs, such as {destination}, which record"
                " every run; install again without profile=1 to replace them"
            )
        return install(destination, source, env)

    override(node, INSTALL=warning)
