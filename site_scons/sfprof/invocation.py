"""What the scons command line asks of the tool, and how the tool answers on the terminal."""

import contextlib
import os
import re
import sys
from typing import Iterator

import SCons.Node
import SCons.Script

_ON = ("1", "y", "yes", "true", "on")
_OFF = ("0", "n", "no", "false", "off")

# Ways to read the argument: by its name, or along with all the others.
_READS_ARGUMENT = re.compile(
    rb"""['"]profile\b|ARGUMENTS(?!(\.get\(|\[)\s*['"])|ARGLIST|\bargv\b"""
)


class Stop(Exception):
    """Ends the build with one line."""


def _value() -> str:
    return str(SCons.Script.ARGUMENTS.get("profile", "0"))


def profiling() -> bool:
    """Whether profile=1 was given. ARGUMENTS is still empty while site folders load."""
    return _value().lower() in _ON


def _scripts() -> Iterator[str]:
    """The SConstruct, its SConscripts, and the user's modules that deal with SCons."""
    yield from (node.srcnode().get_abspath() for node in SCons.Node.SConscriptNodes)
    for name, module in list(sys.modules.items()):
        path = getattr(module, "__file__", None) or ""
        known = name.partition(".")[0] in ("SCons", "sfprof", "rsf", "__main__")
        if not known and {"SCons", "ARGUMENTS", "ARGLIST"} & set(getattr(module, "__dict__", ())):
            yield path
    yield os.path.join("site_scons", "site_init.py")


def _build_reads_argument() -> bool:
    for path in _scripts():
        with contextlib.suppress(OSError), open(path, "rb") as stream:
            if _READS_ARGUMENT.search(stream.read()):
                return True
    return False


def check() -> None:
    """Another value is a typing mistake, unless the build has a `profile` argument of its own."""
    if _value().lower() not in _ON + _OFF and not _build_reads_argument():
        raise Stop(f"profile={_value()} is not understood; use profile=1 or profile=0")


def check_not_interactive() -> None:
    if SCons.Script.GetOption("interactive"):
        raise Stop("profile=1 and Profile() do not work under --interactive")


def cleaning() -> bool:
    return bool(SCons.Script.GetOption("clean"))


def building() -> bool:
    """Whether commands will run: not under -c, -n or -q."""
    return not any(SCons.Script.GetOption(name) for name in ("clean", "no_exec", "question"))


def _write(descriptor: int, data: bytes) -> None:
    """A reader that has gone, as `head` does, is no reason to stop."""
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    with contextlib.suppress(OSError):
        while data:
            data = data[os.write(descriptor, data) :]


def show(text: bytes) -> None:
    _write(1, text)


def echo(command: str) -> None:
    if not SCons.Script.GetOption("silent"):
        show(os.fsencode(command + "\n"))


def say(message: str) -> None:
    _write(2, os.fsencode(f"sfprof: {message}\n"))
