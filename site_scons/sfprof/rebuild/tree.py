"""The description of a source tree, which is read once and kept until the tree changes."""

import contextlib
import fcntl
import os
import re
import subprocess
import sys
import tempfile
from typing import Any, Dict, Iterator, List, Optional

import SCons

from ..base import home, invocation
from ..base.files import is_under
from . import cache, graph, mirror, reader
from .cache import BuildFailure

_FORMAT = 1  # of a description
_SCONSTRUCT = re.compile(r"(SConstruct|Sconstruct|sconstruct)(\.py)?")
# The variables that SConstructs commonly read.
_SETTINGS = re.compile(r"CC|CXX|FC|F77|F90|PREFIX|LOADEDMODULES|(?!SCONS)\w*FLAGS|\w*ROOT")
_START = (
    "import sys; sys.path[0] = sys.argv[1]; sys.path.append(sys.argv[2]);"
    " from sfprof.rebuild import reader; reader.main(*sys.argv[3:])"
)


def _other_projects(files: mirror.Listing, used: List[str]) -> List[str]:
    """Folders with an SConstruct, from which the tree's build takes nothing."""
    named = (os.path.split(path) for path in files)
    folders = {folder for folder, name in named if folder and _SCONSTRUCT.fullmatch(name)}
    for path in used:
        while path:
            folders.discard(path)
            path = os.path.dirname(path)
    return sorted(folders)


def _stamp(files: mirror.Listing, held: Dict[str, Any]) -> str:
    """Of all that the description may depend on. Other projects within the tree change as they
    are run, so only their headers count. A VariantDir holds only what the build makes."""
    variants = tuple(folder + "/" for folder in held["variants"])
    others = tuple(folder + "/" for folder in held["others"])
    counted = [
        (path, entry)
        for path, entry in files.items()
        if entry[-1]  # folders have no inode here
        and not path.startswith(variants)
        and (not path.startswith(others) or reader.HEADER.fullmatch(path))
    ]
    return cache.key(sorted(counted))


def _cause(log: str) -> str:
    with open(log, errors="replace") as stream:
        lines = [line.strip() for line in stream if line.strip()]
    causes = [line for line in lines if re.match(r"scons: \*\*\*|\w*(Error|Exception)\b", line)]
    return re.sub(r"^scons: \*\*\* |:$", "", (causes or lines or ["it stopped"])[-1])


class Tree:
    """Builds share a lock on the mirror, and reading the tree again takes it alone."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.graph: graph.Graph = {}
        self.failures: Dict[str, str] = {}  # why a generated file was not made, by its name
        self._settings = {n: value for n, value in os.environ.items() if _SETTINGS.fullmatch(n)}
        self._home = os.path.join(cache.root(), "trees", cache.key(_FORMAT, path, self._settings))
        self._mirror = os.path.join(self._home, "mirror")
        self._description = os.path.join(self._home, "description.json")
        self._loaded = ""  # the description's digest

    @contextlib.contextmanager
    def held(self, installed: str) -> Iterator[None]:
        """Brings `graph` up to date, and keeps the mirror as it is. `installed` is a folder that
        the SConstruct must not write in."""
        if not any(map(_SCONSTRUCT.fullmatch, os.listdir(self.path))):
            raise BuildFailure(f"{self.path} has no SConstruct")
        if is_under(cache.root(), self.path):
            raise BuildFailure(f"{self.path} holds the cache {cache.root()}; set XDG_CACHE_HOME")
        cache.folder(self._home)
        with open(os.path.join(self._home, "lock"), "a+") as lock:
            while True:
                _take(lock.fileno(), fcntl.LOCK_SH)
                is_loaded = self._loaded and self._loaded == cache.digest(self._description)
                if is_loaded or self._load():
                    break
                _take(lock.fileno(), fcntl.LOCK_EX)
                if not self._load():  # another scons may have read it meanwhile
                    self._read(installed, lock.fileno())
            yield

    def _adopt(self, held: Dict[str, Any]) -> None:
        self.graph, self.failures = graph.from_json(held["graph"]), held["failures"]
        self._loaded = cache.digest(self._description)

    def _load(self) -> bool:
        held = cache.load(self._description)
        if not held or not os.path.isdir(self._mirror):
            return False
        if held["stamp"] != _stamp(mirror.listing(self.path, held["variants"]), held):
            return False
        self._adopt(held)
        return True

    def _read(self, installed: str, lock: int) -> None:
        invocation.say(
            f"reading how {self.path} builds its programs; this is kept until it changes"
        )
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._description)
        files = mirror.listing(self.path, [])
        mirror.make(self.path, files, self._mirror)
        held = self._run_reader(installed, lock)
        held["others"] = _other_projects(files, held.pop("used"))
        held["stamp"] = _stamp(files, held)
        cache.store(self._description, held)
        self._adopt(held)

    def _environment(self) -> Dict[str, str]:
        """The user's, in which paths into the tree, such as RSFSRC, lead to the mirror."""

        def moved(path: str) -> str:
            real = os.path.realpath(path) if os.path.isabs(path) else ""
            return self._mirror + real[len(self.path) :] if is_under(real, self.path) else path

        given = {name: ":".join(map(moved, value.split(":"))) for name, value in os.environ.items()}
        given.pop("SCONSFLAGS", None)
        return {**given, "PWD": self._mirror, "PYTHONDONTWRITEBYTECODE": "1"}

    def _run_reader(self, installed: str, lock: int) -> Dict[str, Any]:
        log = os.path.join(self._home, "log")
        engine = os.path.dirname(os.path.dirname(SCons.__file__))
        tool = os.path.normpath(os.path.join(os.path.abspath(__file__), "../../.."))
        prefixes = [installed, *filter(os.path.isabs, self._settings.values())]
        kept = [self.path, *(p for p in prefixes if not is_under(tempfile.gettempdir(), p))]
        guard = [home.analyzer(), "guard", f"rw={cache.root()}", *(f"ro={each}" for each in kept)]
        with cache.work() as scratch, open(log, "w") as stream:
            result = os.path.join(scratch, "result")
            subprocess.call(
                [*guard, "--", sys.executable, "-c", _START, engine, tool, self.path, result],
                cwd=self._mirror,
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=stream,
                stderr=stream,
                pass_fds=[lock],  # it may outlive a killed scons
            )
            held: Optional[Dict[str, Any]] = cache.load(result)
        if not held:
            raise BuildFailure(f"the SConstruct of {self.path} failed: {_cause(log)}; see {log}")
        return held


def _take(lock: int, mode: int) -> None:
    with contextlib.suppress(OSError):  # some file systems have no locks
        fcntl.flock(lock, mode)
