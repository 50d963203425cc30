"""profile=1 for compiles and links: the flags reach each target, whatever its variables hold."""

import contextlib
import functools
import os
import re
import runpy
import shlex
from typing import Any, Dict, List, NamedTuple, Optional

import SCons.Subst

from . import compilers, home, invocation, variables
from .invocation import Stop
from .nodes import Env, Node, build_env, builder_name, commands, override, refuse

_COMPILERS = r"(?:SH)?(?:CC|CXX|FORTRAN|F\d\d)"
_LINKERS = r"(?:SH)?LINK|LDMODULE"
_TEMPLATE = re.compile(rf"\$\{{?(({_COMPILERS}|{_LINKERS})(?:PP)?COM)\}}?$")
_OWN_COMMAND = re.compile(rf"(?:^|&&|;)\s*\$\{{?({_COMPILERS}|{_LINKERS})\b")

# GCC refuses -pg with the first, which -O implies anyway; the others would strip the names.
_DROPPED = r"-fomit-frame-pointer|-s|-Wl,-s|-Wl,--strip-all"
_UNSUPPORTED = ("-static", "-static-pie", "-m32")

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


def apply(files: List[Node]) -> None:
    if invocation.cleaning():
        _clean_remarks(files)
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
        if not invocation.profiling() and "SFPROF_TRIAL_FLAGS" not in env:
            continue
        step = translation(first)
        if env.get("SFPROF_DISABLE"):
            _exempt(first, step)
        elif step:
            try:
                _instrument(first, step)
            except Stop as stop:
                refuse(first, str(stop))
            if step.links:
                linked.add(first)
    for node in files:
        if linked.intersection(node.sources) and builder_name(node) == "InstallBuilder":
            _warn_on_install(node)


def _clean_remarks(files: List[Node]) -> None:
    for node in files:
        if node.get_suffix() in (".o", ".os") and os.path.exists(node.get_abspath() + _REMARKS):
            node.get_env().Clean(node, node.dir.File(node.name + _REMARKS))


def _exempt(node: Node, step: Optional[Translation]) -> None:
    """Takes -pg out again. A build for a trial of flags gets those flags instead."""
    override(node, **variables.unmarked(build_env(node)))
    trial = build_env(node).get("SFPROF_TRIAL_FLAGS")
    if trial is not None and step:
        _restore_optimisation(node)
        _append(node, step, shlex.split(trial))


def _instrument(node: Node, step: Translation) -> None:
    env = build_env(node)
    command = f"${step.template}" if step.template else " ".join(commands(node))
    words = env.subst(command, SCons.Subst.SUBST_CMD, [node], node.sources).split()
    for word in _UNSUPPORTED:
        if word in words:
            raise Stop(
                f"{word} cannot be profiled, as the runtime is a 64-bit shared library;"
                " leave it out, or give the target SFPROF_DISABLE=True"
            )
    flags = []
    if step.compiles:
        flags += compilers.compile_flags(env, step.driver, node)
        explains = step.template and compilers.family(env, step.driver, node) == "gcc"
        if explains and not any(word.startswith("-fopt-info") for word in words):
            flags.append(f"-fopt-info-vec-missed={node.get_path()}{_REMARKS}")
            _remove_old_remarks(node)
    if step.links:
        flags += compilers.link_flags(env, step.driver, node)
        home.require_runtime(node)
        if step.template:
            _link_runtime_first(node, step.driver)
    if "-pg" in words and flags[0] == "-pg":
        del flags[0]
    if any(re.fullmatch(_DROPPED, word) for word in words):
        names = [name for name in env.Dictionary() if re.fullmatch(r"(\w*FLAGS|CC|CXX)", name)]
        override(node, **variables.edited(env, names, variables.replacing(_DROPPED, "")))
    _restore_optimisation(node)
    _append(node, step, flags)


def _link_runtime_first(node: Node, driver: str) -> None:
    """It stands in only for libraries that are linked after it, and Madagascar lists -lgomp."""
    env = build_env(node)
    if driver in env:
        override(node, **{driver: [env[driver], *compilers.runtime_flags(env, driver, node)]})


def _append(node: Node, step: Translation, flags: List[str]) -> None:
    """Last on the command line where there is a template, so that the flags win."""
    name = step.template or step.driver
    old = build_env(node)[name]
    new = f"{old} $_SFPROF_FLAGS" if step.template else [old, "$_SFPROF_FLAGS"]
    literal = [flag if flag == shlex.quote(flag) else SCons.Subst.Literal(flag) for flag in flags]
    override(node, _SFPROF_FLAGS=literal, **{name: new})


@functools.lru_cache(maxsize=None)
def _stripped_by_debug(config: str) -> List[str]:
    """The variables in which Madagascar's bldutil.Debug() has turned -O2 into -g."""
    configured: Dict[str, Any] = runpy.run_path(config) if os.path.isfile(config) else {}
    names = ("CFLAGS", "CXXFLAGS", "F90FLAGS")
    return [name for name in names if "-O2" in str(configured.get(name, "")).split()]


def _restore_optimisation(node: Node) -> None:
    env = build_env(node)
    config = getattr(env, "sfprof_config", None)
    if not config:
        return
    for name in _stripped_by_debug(config):
        # A level that the SConstruct has chosen since then stands.
        if not re.search(r"(?<!\S)-O", env.subst(f"${name}", 0, [node], node.sources)):
            override(node, **variables.edited(env, [name], variables.replacing("-g", "-O2 -g")))


def _remove_old_remarks(node: Node) -> None:
    """GCC appends to the file."""
    spawn = build_env(node)["SPAWN"]

    def afresh(*args: Any) -> Any:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(node.get_abspath() + _REMARKS)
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
