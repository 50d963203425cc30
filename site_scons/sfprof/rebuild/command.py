"""One compile or link as words, which can be edited and run with another output."""

import contextlib
import functools
import os
import re
import shlex
import shutil
import subprocess
from typing import Any, Dict, List, NamedTuple, Tuple

from ..counting import compilers
from .cache import BuildFailure
from .graph import Step

_SIMPLE_COMMAND = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|`[^`]*`|[^|&;])+""")
_REDIRECTION = re.compile(r"""\s\d?>+\s*[^\s'"]*\s*$""")
_LAUNCHERS = ("env", "time", "nice", "ccache", "sccache", "distcc")
_CXX_DRIVER = r"\+\+|cxx|CC$|icp[cx]"
_FORTRAN_DRIVER = r"fort|flang|f77|f9[05]|ifx|ftn"
_SUFFIXES = {
    "c": r"\.c",
    "c++": r"\.(cc|cpp|cxx|c\+\+|C)",
    "fortran": r"\.([fF](\d\d)?|for|FOR|ftn|fpp|FPP)",
}


def source_language(path: str) -> str:
    """c, c++, fortran, or empty."""
    suffix = os.path.splitext(path)[1]
    return next((name for name, each in _SUFFIXES.items() if re.fullmatch(each, suffix)), "")


def driver_language(driver: str) -> str:
    name = os.path.basename(driver)
    if re.search(_CXX_DRIVER, name):
        return "c++"
    return "fortran" if re.search(_FORTRAN_DRIVER, name) else "c"


def _cause(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    causes = (line for line in lines if re.search(r"(?i)\berror\b|undefined|cannot ", line))
    return next(causes, lines[-1] if lines else "")


def _output(words: List[str], folder: str, variables: Dict[str, str]) -> Tuple[int, str]:
    try:
        done = subprocess.run(
            words,
            cwd=folder,
            env={**variables, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
    except OSError as error:
        raise BuildFailure(f"cannot run {words[0]}: {error.strerror}") from None
    return done.returncode, os.fsdecode(done.stdout)


@functools.lru_cache(maxsize=None)
def _answer(words: Tuple[str, ...], folder: str, variables: Tuple[Tuple[str, str], ...]) -> str:
    return _output(list(words), folder, dict(variables))[1].strip()


@functools.lru_cache(maxsize=None)
def _processor() -> List[str]:
    with open("/proc/cpuinfo") as stream:
        first = stream.read().partition("\n\n")[0]
    return re.findall(r"(?m)^(?:model|cpu family|flags|cache size).*", first)


class Command(NamedTuple):
    folder: str
    variables: Dict[str, str]
    driver: str
    words: List[str]  # without -o and its value
    language: str

    def plus(self, *words: str) -> "Command":
        return self._replace(words=[*self.words, *words])

    def path(self, word: str) -> str:
        return os.path.normpath(os.path.join(self.folder, word))

    def folders(self, *options: str) -> List[str]:
        """The values of options such as -I, joined to them or not."""
        return [
            self.path(word[len(option) :] or following)
            for word, following in zip(self.words, [*self.words[1:], ""])
            for option in options
            if word.startswith(option)
        ]

    def ask(self, option: str) -> str:
        """What the driver prints for one option."""
        return _answer((self.driver, option), self.folder, tuple(self.variables.items()))

    def family(self) -> str:
        return compilers.recognise(self.ask("--version")).family

    def identity(self) -> List[Any]:
        """All that decides its output, but for the files that it reads."""
        named = self.path(self.driver) if "/" in self.driver else self.driver
        found = shutil.which(named, path=self.variables.get("PATH"))
        is_native = any(re.search(r"=native|^-xHost$|^-fast$", word) for word in self.words)
        built = os.stat(found).st_mtime_ns if found else 0
        return [*self, self.ask("--version"), built, _processor() if is_native else []]

    def run(self, words: List[str], doing: str) -> None:
        """Runs any words in its folder and environment."""
        status, output = _output(words, self.folder, self.variables)
        if status != 0:
            raise BuildFailure(f"{doing} failed: {_cause(output) or f'status {status}'}")

    def make(self, target: str, doing: str) -> None:
        self.run([self.driver, *self.words, "-o", target], doing)


def _split(text: str, step: Step) -> List[str]:
    """The shell is asked only where it would expand something, such as `pkg-config --libs`."""
    if not re.search(r"[$`*?~]", text):
        with contextlib.suppress(ValueError):
            return shlex.split(text)
    listing = ["sh", "-c", f"exec 2>/dev/null; printf '%s\\0' {text}"]
    return _output(listing, step.folder, step.variables)[1].split("\0")[:-1]


def parse(step: Step) -> Command:
    """The compiler's own command, of all that the step runs."""
    for text in _SIMPLE_COMMAND.findall(step.text):
        words = _split(_REDIRECTION.sub("", text), step)
        for index, (word, following) in enumerate(zip(words, [*words[1:], ""])):
            output = os.path.normpath(os.path.join(step.folder, word[2:] or following))
            if word.startswith("-o") and output == step.target:
                del words[index : index + (2 if word == "-o" else 1)]
                return _command(step, words)
    raise BuildFailure(f"the command that makes {os.path.basename(step.target)} has no -o for it")


def _command(step: Step, words: List[str]) -> Command:
    variables = dict(step.variables)
    while os.path.basename(words[0]) in _LAUNCHERS or re.match(r"\w+=", words[0]):
        name, is_setting, value = words.pop(0).partition("=")
        if is_setting:
            variables[name] = value
    language = driver_language(words[0])
    if step.kind == "object" and language == "c":
        language = source_language(step.inputs[0])
    return Command(step.folder, variables, words[0], words[1:], language)
