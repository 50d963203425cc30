"""The two builds of a program for its roofline, both from the same assembly: the timed one has the
compiler's own code, and the counting one adds counters to the hot loops."""

import functools
import os
import re
from typing import Dict

from ..base import home
from ..base.common import WORDS
from ..rebuild import cache, objects
from ..rebuild.builds import Builds
from ..rebuild.cache import BuildFailure
from ..rebuild.command import Command
from . import probes
from .assembly import Unit
from .instructions import BlockId

_UNSUPPORTED = r"-flto.*|-masm=intel|-m32|-mx32|-static(-pie)?"
# They would strip or compress the table of blocks, or link a profiler.
_DROPPED = r"-s|-Wl,(-[sS]|--strip-\w+)|-gz.*|-pg?"
_FOR_ASSEMBLER = r"-Wa,.*|-B.+|--target=.*|-f(no-)?integrated-as"
# An object in the cache is good only for this version of them.
_EDITORS = ("assembly.py", "probes.py")


def _edit(is_counting: bool, command: Command, links: bool) -> Command:
    for word in command.words:
        if re.fullmatch(_UNSUPPORTED, word):
            raise BuildFailure(f"it is built with {word}")
    words = [word for word in command.words if not re.fullmatch(_DROPPED, word)]
    if links and is_counting:
        # It stands in for pthread_create, so it comes before the libraries.
        library = os.path.join(home.start_files(), "libsfprof-count.so")
        words = ["-Wl,--push-state,--no-as-needed", library, "-Wl,--pop-state", *words]
    added = f"-Wl,{WORDS['LINKER_OPTIONS'][0]}" if links else "-g"
    return command._replace(words=[*words, added])


class Builder:
    def __init__(self, builds: Builds) -> None:
        self._builds = builds
        self._sources: Dict[int, str] = {}  # the assembly in the cache, by its identity
        self._units: Dict[int, Unit] = {}

    def _read(self, identity: int) -> Unit:
        with open(self._sources[identity], encoding="latin-1") as stream:
            return Unit(stream.read())

    def unit(self, identity: int) -> Unit:
        if identity not in self._units:
            self._units[identity] = self._read(identity)
        return self._units[identity]

    def _compile(self, counters: Dict[BlockId, int], command: Command, source: str) -> str:
        if not command.language or command.family() not in ("gcc", "clang"):
            return objects.compiled(command, source)
        words = ["-S" if word == "-c" else word for word in command.words]
        assembly = objects.compiled(command._replace(words=words), source)
        identity = int(cache.key(assembly)[:15], 16)
        self._sources[identity] = assembly
        own = {block: number for (unit, block), number in counters.items() if unit == identity}
        editors = [cache.digest(os.path.join(os.path.dirname(__file__), name)) for name in _EDITORS]
        name = cache.key(assembly, sorted(own.items()), editors)
        path = os.path.join(cache.folder("objects"), name + ".o")
        if not os.path.exists(path):
            with cache.work() as scratch:
                with open(os.path.join(scratch, "edited.s"), "w", encoding="latin-1") as stream:
                    stream.write(probes.edited(self._read(identity), identity, own))
                words = [word for word in words if re.fullmatch(_FOR_ASSEMBLER, word)]
                made = os.path.join(scratch, "edited.o")
                assembler = command._replace(words=[*words, "-c", stream.name])
                assembler.make(made, f"assembling {os.path.basename(source)}")
                os.replace(made, path)
        return path

    def build(self, program: str, counters: Dict[BlockId, int]) -> str:
        """The timed build, if there are no counters. Raises BuildFailure."""
        edit = functools.partial(_edit, bool(counters))
        return self._builds.edited(program, edit, functools.partial(self._compile, counters))
