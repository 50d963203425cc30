"""Shell commands: expanding them, running them, and wrapping them in `sfprof record`."""

import os
import re
import shlex
import subprocess
from typing import Dict, Iterable, Iterator, List, Optional

import SCons.Subst
import SCons.Util

from . import home
from .common import WORDS
from .nodes import Env, Node

WORD = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s|&;<>()`])+|[<>]+&?|[|&;(`]""")


def unquoted(word: str) -> str:
    try:
        return "".join(shlex.split(word)) if re.search(r"""['"\\]""", word) else word
    except ValueError:
        return word


def words(text: str) -> Iterator[str]:
    """The words and operators of shell text, without quotes. A word with spaces may be a command
    for another shell, so its own words follow it."""
    for word in WORD.findall(text):
        plain = unquoted(word)
        yield plain
        if plain != word and re.search(r"[\s<>;|]", plain):
            yield from (";", *words(plain), ";")


def values(word: str) -> List[str]:
    """What in a word may name a file: all of it, or what follows `=`, or an item of a list."""
    return [part for part in {word, word.partition("=")[2], *re.split("[=,:]", word)} if part]


def names(text: str) -> Iterator[str]:
    """All that may name a file in shell text."""
    return (value for word in words(text) for value in values(word))


def programs(text: str) -> Iterator[str]:
    """The words that stand where a program does, and those after a launcher."""
    previous, expected, launched = "", True, False
    for word in words(text):
        if word in "|&;(`":
            expected, launched = True, False
        elif word[0] not in "<>" and previous[:1] not in ("<", ">") and "=" not in word:
            if expected or launched:
                yield word
            expected, launched = False, launched or is_launcher(word)
        previous = word


def is_launcher(word: str) -> bool:
    """Whether it starts a program, at a place that depends on its options."""
    return os.path.basename(word).split(".")[0] in WORDS["MPI_LAUNCHERS"] + WORDS["WRAPPERS"]


def may_use_other_hosts(text: str) -> bool:
    starters = WORDS["MPI_LAUNCHERS"] + WORDS["REMOTE_LAUNCHERS"]
    return any(os.path.basename(word).split(".")[0] in starters for word in words(text))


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


def run(env: Env, text: str, variables: Optional[Dict[str, str]] = None) -> int:
    """Runs shell text as SCons would in that environment, and gives its status."""
    variables = variables or environment(env)
    return int(env["SPAWN"](env["SHELL"], env["ESCAPE"], text.split()[0], [text], variables))


def ending(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"failed with status {status}"


def runs_elsewhere(command: str) -> bool:
    """Whether a Flow's command, before expansion, goes through pscons's ssh or through sfbatch."""
    return bool(re.match(r"\$\( ssh |\S*/sfbatch exe=", command))


def without_environment(text: str) -> str:
    """Under pscons, Madagascar puts env and all of the project's variables before each stage."""
    return re.sub(r"\S*/env(?: +\w+=(?:'[^']*'|\S*))+ +", "", text)


def _sent_settings(env: Env, text: str) -> Dict[str, str]:
    """Those of them that a record describes its run by. A login on another host has none."""
    given = environment(env)
    names = WORDS["PERFORMANCE_VARIABLES"] + WORDS["ALLOCATION_VARIABLES"]
    return {n: given[n] for n in names if n in given and f" {n}='{given[n]}' " in text}


def _evaluated(env: Env, text: str) -> List[str]:
    """The words of a simple command, as the shell itself reads them."""
    listing = [env["SHELL"], "-c", f"printf '%s\\0' {text}"]
    return os.fsdecode(subprocess.check_output(listing, env=environment(env))).split("\0")[:-1]


def recorded(
    env: Env, text: str, record: List[str], elsewhere: bool, variables: Dict[str, str]
) -> List[str]:
    """A command that runs the text under `sfprof record`, on the machine that does the work.

    `record` holds its options, and `variables` are added to its environment.
    """
    recorder = [home.recorder()] if "--no-names" in record else [home.analyzer(), "record"]

    def wrap(inner: str, is_sent: bool = False) -> List[str]:
        added = {**_sent_settings(env, inner), **variables} if is_sent else variables
        settings = [f"{name}={value}" for name, value in added.items()]
        shown = without_environment(inner) if is_sent else inner
        start = [*recorder, f"--flow-command={shown.strip()}", *record]
        return [*(["env", *settings] if settings else []), *start, "--", env["SHELL"], "-c", inner]

    if not elsewhere:
        return wrap(text)
    first, second, *rest = _evaluated(env, text)
    if first == "ssh":
        return [first, second, join(wrap(" ".join(rest), is_sent=True))]
    return [first, "exe=" + join(wrap(second[len("exe=") :])), *rest]
