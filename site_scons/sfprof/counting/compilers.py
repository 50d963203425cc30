"""Which flags make each compiler count calls. They include those of `sfprof flags`."""

import os
import re
import shlex
import subprocess
import tempfile
from typing import Dict, List, NamedTuple, Tuple

from ..base import home, shell
from ..base.common import WORDS
from ..base.invocation import Stop
from ..base.nodes import Env, Node


class Compiler(NamedTuple):
    family: str
    flags: List[str]


_COUNTING = WORDS["COMPILE_FLAGS"]

# By what --version prints. MPI wrappers and ccache pass the question on.
_KNOWN = {
    "Cuda compilation tools": Compiler("nvcc", ["-g", "-Xcompiler", "-pg,-mfentry"]),
    "clang version": Compiler("clang", [*_COUNTING, "-grecord-gcc-switches"]),
    # GCC would fold identical functions into one, and their calls with them.
    "Free Software Foundation": Compiler("gcc", [*_COUNTING, "-fno-ipa-icf"]),
}

_DEFAULT_LEVELS = {"Intel": "-O2", "NVIDIA Compilers and Tools": "-O1", "PGI Compilers": "-O1"}

_PROBES = {
    "c": "int probe(void) { return 0; }\n",
    "cc": "int probe(void) { return 0; }\n",
    "f": "      subroutine probe\n      end\n",
}

_versions: Dict[Tuple[str, ...], str] = {}
_probed: Dict[Tuple[str, ...], List[str]] = {}


def _ask(env: Env, words: List[str]) -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run(
        shell.join(words),
        shell=True,
        env={**shell.environment(env), "LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )


def _driver(env: Env, variable: str, target: Node) -> List[str]:
    lines = env.subst_list(f"${variable}", target=[target], source=target.sources)
    return [word for word in shlex.split(" ".join(map(str, lines[0]))) if word != "-pg"]


def _version(env: Env, driver: List[str]) -> str:
    key = (*driver, str(env["ENV"].get("PATH")))
    if key not in _versions:
        answer = _ask(env, [*driver, "--version"])
        # One that is not there may yet be built; otherwise the shell will say that it is missing.
        missing = answer.returncode == 127
        _versions[key] = "Free Software Foundation" if missing else answer.stdout.decode("latin-1")
    return _versions[key]


def version(env: Env, variable: str, target: Node) -> str:
    """What the driver in the construction variable prints for --version."""
    return _version(env, _driver(env, variable, target))


def recognise(printed: str) -> Compiler:
    """By its version. An unknown one has no flags."""
    known = (compiler for sign, compiler in _KNOWN.items() if sign in printed)
    return next(known, Compiler("other", []))


def _probe(env: Env, driver: List[str], language: str) -> List[str]:
    """The flags with which a compiler emits a call to the entry hook, or none."""
    with tempfile.TemporaryDirectory() as folder:
        source, made = os.path.join(folder, "probe." + language), os.path.join(folder, "probe.o")
        with open(source, "w") as stream:
            stream.write(_PROBES[language])
        for flags in (_COUNTING, ["-pg", "-g"]):
            answer = _ask(env, [*driver, *flags, "-c", source, "-o", made])
            if answer.returncode == 0 and os.path.exists(made):
                with open(made, "rb") as code:
                    symbols = code.read()
                if b"__fentry__\0" in symbols or b"mcount\0" in symbols:
                    return flags
    return []


def compile_flags(env: Env, variable: str, target: Node) -> List[str]:
    """For a compile by the driver in the construction variable. Stops if it cannot count calls."""
    driver = _driver(env, variable, target)
    known = recognise(_version(env, driver)).flags
    if known:
        return known
    language = "f" if "F" in variable else "cc" if "CXX" in variable else "c"
    key = (*driver, language)
    if key not in _probed:
        _probed[key] = _probe(env, driver, language)
    if not _probed[key]:
        raise Stop(
            f"the compiler {shell.join(driver)} does not count calls with -pg;"
            " use GCC or clang, or give its targets SFPROF_DISABLE=True"
        )
    return _probed[key]


def family(env: Env, variable: str, target: Node) -> str:
    """gcc, clang, nvcc or other."""
    return recognise(version(env, variable, target)).family


def default_level(env: Env, variable: str, target: Node) -> List[str]:
    """The optimisation that a compiler applies when given no -O, where -g would turn it off."""
    printed = version(env, variable, target)
    return [level for sign, level in _DEFAULT_LEVELS.items() if sign in printed][:1]


def remark_flags(printed: str, path: str) -> List[str]:
    """They make GCC say in a file why it did not vectorise loops. Before GCC 9 it says so in a
    form that findings do not read, and takes a hyphen in the file's name for an option."""
    major = re.search(r"\) (\d+)\.\d", printed)
    if recognise(printed).family != "gcc" or (major and int(major.group(1)) < 9):
        return []
    return [] if "=" in path else [f"-fopt-info-vec-missed={path}"]


def runtime_flags(linker_family: str) -> List[str]:
    """They keep the runtime even in a link whose own objects never call it."""
    flags = WORDS["RUNTIME_FLAGS"]
    if linker_family == "nvcc":
        return ["-Xlinker", ",".join(flags).replace("-Wl,", "")]
    return list(flags)


def link_flags(linker_family: str) -> List[str]:
    folder = os.path.dirname(home.runtime())
    (linker,) = WORDS["LINKER_OPTIONS"]
    start = f"-B{home.start_files()}"
    if linker_family == "nvcc":
        flags = [
            "-Xcompiler",
            f"-pg,{start}",
            f"-L{folder}",
            "-Xlinker",
            f"{linker},-rpath,{folder}",
        ]
    else:
        flags = ["-pg", start, f"-Wl,{linker}", f"-L{folder}", f"-Wl,-rpath,{folder}"]
    return flags + runtime_flags(linker_family)
