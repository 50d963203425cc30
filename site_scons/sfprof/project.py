"""A small Flow, Program and End, for machines without Madagascar. See sfprof.proj."""

import os
import re
import shutil
from typing import Any, List, Match, Optional

import SCons.Environment
import SCons.Util

from .base import home
from .base.nodes import Node

# The variables of the invoking shell that reach a Flow.
_KEPT = ("HOME", "USER", "LD_LIBRARY_PATH", "PYTHONPATH", "OMP_NUM_THREADS")

# These spread a Flow over processors without changing what it makes.
_IGNORED = {"split", "reduce", "np", "jobmult", "local", "noderotate", "wall"}


def _data_path() -> str:
    """Where binaries go: under DATAPATH, in a folder named for the project's own."""
    top = os.environ.get("DATAPATH") or "./"
    if top.startswith("./"):
        return top
    folder, start = os.path.split(top)
    return os.path.join(folder, *os.getcwd().split("/")[-3:], start)


def _files(names: Any, suffix: str) -> List[str]:
    listed = names.split() if isinstance(names, str) else SCons.Util.flatten(names or [])
    return [name + suffix if isinstance(name, str) and "." not in name else name for name in listed]


class Project(SCons.Environment.Environment):  # type: ignore[misc]
    def __init__(self, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.path = _data_path()
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        self["ENV"].update({name: os.environ[name] for name in _KEPT if name in os.environ})
        self["ENV"]["DATAPATH"] = self.path
        self["PROGSUFFIX"] = ".exe"
        optimised = ["-O2", "-fopenmp"]
        self.Append(CCFLAGS=optimised, F90FLAGS=optimised, LINKFLAGS=["-fopenmp"])
        self._add_rsf_library()

    def _add_rsf_library(self) -> None:
        """sfprof's own rsf.h, compiled in the project when a program needs it."""
        sources, built = os.path.join(home.ROOT, "user", "rsf"), self.Dir("#.librsf")
        if not built.File("librsf.a").has_builder():
            objects = [
                self.Object(
                    built.File(name[:-1] + "o"), f"{sources}/{name}", CFLAGS="-D_GNU_SOURCE"
                )
                for name in sorted(os.listdir(sources))
                if name.endswith(".c")
            ]
            self.StaticLibrary(built.File("librsf.a"), objects)
        self.Append(CPPPATH=[sources], LIBPATH=[built], LIBS=["rsf", "m"])

    def find_program(self, word: str) -> Optional[str]:
        """The RSF program that a word names. PATH stands in for Madagascar's list of them."""
        if not re.fullmatch(r"[\w.+-]+", word):
            return None
        found = shutil.which(word if word.startswith("sf") else "sf" + word)
        return found and os.path.abspath(found)

    def Flow(
        self,
        target: Any,
        source: Any,
        flow: str,
        stdout: int = 1,
        stdin: int = 1,
        rsfflow: int = 1,
        suffix: str = ".rsf",
        src_suffix: str = ".rsf",
        workdir: Optional[str] = None,
        **others: Any,
    ) -> Optional[List[Node]]:
        for name in others.keys() - _IGNORED:
            raise TypeError(f"Flow() takes no {name}= without Madagascar")
        if not flow:
            return None
        targets, sources = _files(target, suffix), _files(source, src_suffix)
        reads = "< $SOURCE " if stdin and sources else ""

        def resolve(stage: Match[str]) -> str:
            program = self.find_program(stage.group(2)) if rsfflow else None
            if not program:
                return stage.group()
            sources.append(program)
            return f"{stage.group(1)}${{SOURCES[{len(sources) - 1}]}}"

        command = re.sub(r"((?:^|\||&&) ?)([^\s|&]+)", resolve, " ".join(flow.split()))
        command = reads + command + {1: " > $TARGET", 0: " >/dev/null"}.get(stdout, "")
        if stdout == 1 and suffix == ".rsf" and "/" in str(targets[0]):
            # A program can name its binary by itself only for a header in the current folder.
            os.makedirs(os.path.dirname(self.path + str(targets[0])), exist_ok=True)
            command += f" --out={self.path}${{TARGET}}@"
        if workdir:
            files = r"\$\{?((?:SOURCE|TARGET)(?:S\[[^]]+\]|\b))(?!\.)\}?"
            command = re.sub(files, r"${\1.abspath}", command)
            command = f"rm -rf {workdir} && mkdir {workdir} && cd {workdir} && {command}"
        made: List[Node] = self.Command(targets, sources, command)
        binaries = [f"{self.path}{name}@" for name in targets if str(name).endswith(".rsf")]
        self.Clean(made, binaries + ([workdir] if workdir else []))
        self.Default(made)
        return made


project = Project()


def Flow(target: Any, source: Any, flow: Any, **keywords: Any) -> Optional[List[Node]]:
    return project.Flow(target, source, flow, **keywords)


def Program(*args: Any, **keywords: Any) -> Any:
    return project.Program(*args, **keywords)


def End() -> None:
    """Madagascar's declares targets for viewing figures, of which there are none here."""
