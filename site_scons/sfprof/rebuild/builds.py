"""Other builds of the project's own programs, and of those installed from a source tree."""

import contextlib
import os
import re
import threading
from typing import Callable, Dict, FrozenSet, Iterator, NamedTuple, Optional, Set, Tuple

from ..base import invocation
from ..base.files import is_binary_program
from ..base.nodes import derived_files
from . import cache, edits, graph, objects, symbols
from .cache import BuildFailure
from .plan import Link, plan
from .replay import Compiler, Replay
from .training import Training
from .tree import Tree


class Recipe(NamedTuple):
    flags: str = ""  # shell words, after the program's own on every compile and link
    compiler: str = ""  # replaces the driver for its languages


class Facts(NamedTuple):
    family: str  # gcc, clang or other
    languages: FrozenSet[str]  # of c, c++ and fortran
    installed: bool  # it comes from the tree, not from this build


def _prefix(program: str) -> str:
    folder = os.path.dirname(program)
    return os.path.dirname(folder) if os.path.basename(folder) == "bin" else folder


class Builds:
    """Make it once the SConstructs are read, and before profile=1 adds its flags. A program of
    this build must have been built before it is built again, for its generated headers."""

    def __init__(self, tree: Optional[str]) -> None:
        self._own = graph.describe(derived_files())
        self._tree = Tree(tree) if tree else None
        self.unreadable = ""  # why, if the tree is
        self._lock = threading.Lock()
        self._linked: Dict[str, Set[str]] = {}  # sources, where only a build of ours shows them

    def facts(self, program: str) -> Optional[Facts]:
        """By absolute path; None if it cannot be rebuilt. An unreadable tree is reported once."""
        try:
            with self._holding(program):
                link = self._plan(program)
            compiles = link.compiles()
            family = (compiles[0] if compiles else link).command.family()
        except BuildFailure:
            return None
        languages = frozenset(each.command.language for each in compiles) - {""}
        known = family if family in ("gcc", "clang") else "other"
        return Facts(known, languages, not self._own_step(program))

    def build(
        self, program: str, recipe: Recipe, train: Optional[Callable[[str, str], None]] = None
    ) -> str:
        """Gives a lasting path with the program's own name, or raises BuildFailure.

        For profile-guided optimisation, `train` is called with an instrumented build to run, and
        the folder that this writes its profile to.
        """
        edit = edits.of_recipe(*recipe)
        if not train:
            return self.edited(program, edit)
        with self._holding(program), cache.work() as folder:
            training = Training(self._plan(program), edit, folder)
            link, instrumented = self._make(program, training.instrumented())
            return training.optimised(link, lambda: train(instrumented, training.profiles))

    def counted(self, program: str) -> str:
        """As build(), with the flags of profile=1."""
        return self.edited(program, edits.counting)

    def edited(self, program: str, edit: edits.Edit, compiler: Compiler = objects.compiled) -> str:
        """As build(), with any edit to its commands, and any way to make an object."""
        with self._holding(program):
            cache.clear_abandoned()
            return self._make(program, Replay(edit, compiler, cache.folder("programs")))[1]

    @contextlib.contextmanager
    def _holding(self, program: str) -> Iterator[None]:
        """Keeps the tree's mirror steady. The project's own programs can do without it."""
        try:
            with contextlib.ExitStack() as stack:
                with self._lock:
                    if self._tree and not self.unreadable:
                        try:
                            stack.enter_context(self._tree.held(_prefix(program)))
                        except (BuildFailure, OSError) as failure:
                            self.unreadable = str(failure)
                            invocation.say(f"warning: no installed program is rebuilt: {failure}")
                yield
        except OSError as error:
            raise BuildFailure(f"cannot build in {cache.root()}: {error}") from None

    def _own_step(self, path: str) -> Optional[graph.Step]:
        return self._own.get(path) or self._own.get(os.path.realpath(path))

    def _find(self, path: str) -> Optional[graph.Step]:
        theirs = self._tree.graph if self._tree and not self.unreadable else {}
        return self._own_step(path) or theirs.get(path) or theirs.get(os.path.realpath(path))

    def _step(self, program: str) -> graph.Step:
        """By the path that it is made or installed at; or else by its name, in the tree."""
        step, name = self._find(program), os.path.basename(os.path.realpath(program))
        if step and step.kind == "program":
            return step
        if not self._tree or self.unreadable:
            raise BuildFailure(self.unreadable or f"this build does not link {name}")
        named = [
            (path != each.target, each)
            for path, each in self._tree.graph.items()
            if each.kind == "program" and path.endswith("/" + name)
        ]
        installed = [each for is_copy, each in named if is_copy]
        steps = {each.target: each for each in installed or [each for _, each in named]}
        if len(steps) == 1 and is_binary_program(program):
            return steps.popitem()[1]
        count = "several programs" if len(steps) > 1 else "no program"
        raise BuildFailure(f"{self._tree.path} links {count} named {name}")

    def _plan(self, program: str, is_whole: bool = False) -> Link:
        linked = self._linked.get(program) or symbols.source_names(program)
        link = plan(self._step(program), self._find, set() if is_whole else linked)
        return link._replace(name=os.path.basename(program), original=os.path.realpath(program))

    def _make(self, program: str, replay: Replay) -> Tuple[Link, str]:
        link = self._plan(program)
        try:
            return link, self._replay(program, link, replay)
        except BuildFailure as failure:
            if not (link.is_partial and re.match(r"linking .*undefined", str(failure))):
                raise
        # The sources, or the flags, now call on a member that the original did without.
        link = self._plan(program, is_whole=True)
        return link, self._replay(program, link, replay)

    def _replay(self, program: str, link: Link, replay: Replay) -> str:
        try:
            made = replay.make(link)
        except BuildFailure as failure:
            causes = self._tree.failures if self._tree else {}
            for name in causes:
                if name in str(failure):
                    raise BuildFailure(f"the tree could not make {causes[name]}") from None
            raise
        if not link.is_partial and program not in self._linked:
            names = symbols.source_names(made)  # link-time optimisation leaves none of them
            if any(os.path.basename(each.source) in names for each in link.objects.values()):
                self._linked[program] = names
        return made
