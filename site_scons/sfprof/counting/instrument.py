"""profile=1 for compiles and links: the flags reach each target, whatever its variables hold."""

import functools
import os
import re
import runpy
from typing import Any, Dict, List, Set

from ..base import home, invocation, variables
from ..base.invocation import Stop
from ..base.nodes import Env, Node, build_env, is_installed, override, refuse
from . import compilers
from .translation import Translation, append, prepend, translation, words

# GCC refuses -pg with the first, which -O implies anyway; the others would strip the names.
DROPPED = r"-fomit-frame-pointer|-s|-Wl,-s|-Wl,--strip-all"
UNSUPPORTED = ("-static", "-static-pie", "-m32")

# Where GCC says why it did not vectorise a loop, after the object's name.
_REMARKS = ".vec"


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
    override(node, **optimised(node))
    append(node, step, flags)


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
