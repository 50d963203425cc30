"""Which program each word of a profiled command names."""

import os
import re
import shutil
import subprocess
import sys
from typing import Any, Dict, Iterator, List, Match, Optional, Tuple

from ..base import shell
from ..base.nodes import Node, builder_name, derived_files
from ..counting.translation import is_linked
from .request import Declaration

_TOKEN = re.compile(r"""\|\|?|&&|;|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|&(?!&)|[^\s|&;])+""")
_NAME = re.compile(r"[\w.+/-]+")

# Madagascar's programs that run the next word which is not a parameter.
_META = re.compile(r"(sf)?(c?(conjgrad|dottest)(mpi)?|mpi|omp)")


def _stages(command: str) -> Iterator[Tuple[List[Match[str]], bool]]:
    """The words of each simple command, and whether it belongs to the first pipe."""
    words: List[Match[str]] = []
    first = True
    for token in _TOKEN.finditer(command + " ;"):
        if token.group() in ("|", "||", "&&", ";"):
            if words:
                yield words, first
            words = []
            first = first and token.group() == "|"
        else:
            words.append(token)


class Programs:
    """A command with placeholders where Flow would not find the program that is meant.

    A placeholder starts with the word it replaces, so Flow still treats sfmpi* as MPI programs.
    """

    def __init__(self, declaration: Declaration) -> None:
        self._declaration = declaration
        self._env = declaration.env
        self._files = [node for node in derived_files() if _may_be_program(node)]
        self._places: List[Tuple[Match[str], str]] = []
        self.verbatim: Dict[str, Any] = dict(declaration.verbatim)
        self.dependencies: List[Node] = []
        self.problems: List[str] = []
        self.command = declaration.profile.command
        moves = bool((declaration.keywords or {}).get("workdir"))
        for words, first in _stages(self.command):
            self._stage(words, first and not moves)
        for word, placeholder in reversed(self._places):
            self.command = self.command[: word.start()] + placeholder + self.command[word.end() :]

    def _stage(self, words: List[Match[str]], in_place: bool) -> None:
        head, *rest = [word for word in words if "=" not in word.group()] or words
        if not _NAME.fullmatch(head.group()):
            return
        self._resolve(head, in_place)
        if _META.fullmatch(head.group()) and rest:
            self._stage(rest, in_place)
        elif shell.is_launcher(head.group()):
            for word in rest:
                own = self._own(word.group()) if _NAME.fullmatch(word.group()) else None
                if own:
                    self._place(word, own)
                    break

    def _resolve(self, word: Match[str], in_place: bool) -> None:
        name = word.group()
        own = self._own(name)
        if own:
            self._place(word, own)
        elif "/" in name:
            if os.path.isfile(name):
                self.dependencies.append(self._env.fs.Top.File(name))
            elif in_place:
                self.problems.append(f"{name} is neither a target of this build nor a file")
        elif not self._flow_finds(name):
            self._search(word)

    def _place(self, word: Match[str], program: Node) -> None:
        placeholder = f"{word.group()}@{len(self.verbatim)}@"
        self.verbatim[placeholder] = program
        self._places.append((word, placeholder))

    def _own(self, name: str) -> Optional[Node]:
        if "/" in name:
            path = os.path.abspath(name)
            return next((node for node in self._files if node.get_abspath() == path), None)
        for each in (name, f"sf{name}", f"{name}.exe", f"sf{name}.exe"):
            found = [node for node in self._files if node.name == each]
            near = [node for node in found if node.dir is self._declaration.folder]
            # What is installed is a copy, perhaps in a place that this build must not touch.
            best = near or [node for node in found if is_linked(node)] or found
            if len(best) > 1:
                paths = " or ".join(sorted(node.get_path() for node in best))
                self.problems.append(f"{name} could be {paths}; give its path")
            if best:
                return best[0]
        return None

    def _flow_finds(self, name: str) -> bool:
        """Whether Flow itself turns the word into a path."""
        keywords = self._declaration.keywords
        if keywords is None:
            return False
        if hasattr(self._env, "find_program"):
            return bool(keywords.get("rsfflow", 1) and self._env.find_program(name))
        if not keywords.get("rsfflow", 1):
            return os.path.isfile(os.path.join(self._env.bindir, name))
        prefix = keywords.get("prefix", "sf")
        return (name if name.startswith(prefix) else prefix + name) in sys.modules["rsf.doc"].progs

    def _search(self, word: Match[str]) -> None:
        name = word.group()
        variables = shell.environment(self._env)
        usual = shutil.which(name, path=variables.get("PATH", ""))
        if usual:
            self.dependencies.append(self._env.fs.Top.File(usual))
            return
        asking = [self._env["SHELL"], "-c", f"command -v {name}"]
        if subprocess.call(asking, env=variables, stdout=subprocess.DEVNULL) == 0:
            return  # one of the shell's own words
        found = shutil.which(name) or shutil.which(f"sf{name}")
        if found:
            self._place(word, self._env.fs.Top.File(os.path.abspath(found)))
        else:
            self.problems.append(
                f"no program {name} among this build's targets, in Madagascar or on PATH"
            )


def _may_be_program(node: Node) -> bool:
    # End() declares `test` and `results`, which only print.
    return node.get_suffix() not in (".rsf", ".o") and builder_name(node) != "Echo"
