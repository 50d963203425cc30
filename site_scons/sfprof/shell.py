"""Shell commands: expanding them, running them, and wrapping them in `sfprof record`."""

import os
import re
import shlex
import subprocess
from typing import Dict, Iterable, List

import SCons.Subst
import SCons.Util

from . import home
from .nodes import Env, Node


def join(words: Iterable[str]) -> str:
    return " ".join(shlex.quote(word) for word in words)


def environment(env: Env) -> Dict[str, str]:
    return {
        name: os.pathsep.join(map(str, SCons.Util.flatten(value)))
        for name, value in env["ENV"].items()
    }


def expand(env: Env, command: str, targets: List[Node], sources: List[Node]) -> str:
    """The text that SCons would hand to the shell."""
    lines = env.subst_list(command, 0, targets, sources)
    return " && ".join(" ".join(SCons.Subst.escape_list(line, env["ESCAPE"])) for line in lines)


def run(env: Env, text: str) -> int:
    """Runs shell text as SCons would in that environment, and gives its status."""
    return int(env["SPAWN"](env["SHELL"], env["ESCAPE"], text.split()[0], [text], environment(env)))


def ending(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"failed with status {status}"


def runs_elsewhere(command: str) -> bool:
    """Whether a Flow's command, before expansion, goes through pscons's ssh or through sfbatch."""
    return bool(re.match(r"\$\( ssh |\S*/sfbatch exe=", command))


def _words(env: Env, text: str) -> List[str]:
    """The words of a simple command, as the shell itself reads them."""
    listing = [env["SHELL"], "-c", f"printf '%s\\0' {text}"]
    return os.fsdecode(subprocess.check_output(listing, env=environment(env))).split("\0")[:-1]


def recorded(env: Env, text: str, record: List[str], elsewhere: bool) -> List[str]:
    """A command that runs the text under `sfprof record`, on the machine that does the work."""

    def wrap(inner: str) -> List[str]:
        words = [home.analyzer(), "record", *record, f"--flow-command={inner.strip()}"]
        return [*words, "--", env["SHELL"], "-c", inner]

    if not elsewhere:
        return wrap(text)
    first, second, *rest = _words(env, text)
    if first == "ssh":
        return [first, second, join(wrap(" ".join(rest)))]
    return [first, "exe=" + join(wrap(second[len("exe=") :])), *rest]
