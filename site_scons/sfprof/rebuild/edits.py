"""What makes one build of a program differ from another: edits to its compiles and links."""

import os
import re
import shlex
import shutil
from typing import Callable, Dict

from ..counting import compilers, instrument
from .cache import BuildFailure
from .command import Command, driver_language

# Takes a command, and whether that links.
Edit = Callable[[Command, bool], Command]

# Drivers that come together, so that naming one names the others.
_SUITES = [
    {"c": "gcc", "c++": "g++", "fortran": "gfortran"},
    {"c": "clang", "c++": "clang++"},
    {"c": "icx", "c++": "icpx"},
    {"c": "icc", "c++": "icpc"},
    {"c": "nvc", "c++": "nvc++"},
]
# How an MPI wrapper is told which compiler to run: Open MPI's, MPICH's and Intel's.
_WRAPPED = {
    "c": ["OMPI_CC", "MPICH_CC", "I_MPI_CC"],
    "c++": ["OMPI_CXX", "MPICH_CXX", "I_MPI_CXX"],
    "fortran": ["OMPI_FC", "MPICH_FC", "MPICH_F77", "I_MPI_FC", "I_MPI_F90", "I_MPI_F77"],
}
# Stands for a file beside the object, which is not named until the command is whole.
REMARKS = "@remarks@"


def _drivers(compiler: str) -> Dict[str, str]:
    """By language, from the user's PATH: a build's own may be shorter."""
    found = shutil.which(compiler)
    if not found:
        raise BuildFailure(f"the compiler {compiler} is not on the PATH")
    folder, name = os.path.split(os.path.abspath(found))
    language = driver_language(name)
    names = {language: name}
    for suite in _SUITES:
        own = suite.get(language)
        parts = own and re.fullmatch(rf"(.*-)?{re.escape(own)}(-[\d.]+)?", name)
        if parts and language != "fortran":
            before, after = parts.groups("")
            names = {each: before + driver + after for each, driver in suite.items()}
    paths = {each: os.path.join(folder, driver) for each, driver in names.items()}
    return {each: path for each, path in paths.items() if os.path.exists(path)}


def of_recipe(flags: str, compiler: str) -> Edit:
    try:
        words = shlex.split(flags)
    except ValueError as error:
        raise BuildFailure(f"the flags `{flags}` are not shell words: {error}") from None
    drivers = _drivers(compiler) if compiler else {}

    def edit(command: Command, links: bool) -> Command:
        driver = drivers.get(command.language)
        if driver and os.path.basename(command.driver).startswith("mpi"):
            wrapped = dict.fromkeys(_WRAPPED[command.language], driver)
            command = command._replace(variables={**command.variables, **wrapped})
        elif driver:
            command = command._replace(driver=driver)
        # So that a profile of the build has lines. With other compilers, -g may change the code.
        lines = ["-g"] * (command.family() in ("gcc", "clang"))
        return command.plus(*lines, *words)

    return edit


def counting(command: Command, links: bool) -> Command:
    """The flags of profile=1."""
    for word in set(instrument.UNSUPPORTED).intersection(command.words):
        raise BuildFailure(f"it is built with {word}, and the runtime is a 64-bit shared library")
    version = command.ask("--version")
    family, flags = compilers.recognise(version)
    if not flags:
        raise BuildFailure(f"{command.driver} is not GCC, clang or nvcc, which count calls")
    words = [word for word in command.words if not re.fullmatch(instrument.DROPPED, word)]
    if links:
        # The runtime stands in only for libraries that come after it.
        words = [*compilers.runtime_flags(family), *words, *compilers.link_flags(family)]
        return command._replace(words=words)
    has_remarks = any(word.startswith("-fopt-info") for word in words)
    remarks = [] if has_remarks else compilers.remark_flags(version, REMARKS)
    return command._replace(words=[*words, *flags, *remarks])
