"""What the scons command line asks of the tool, and how the tool answers on the terminal."""

import contextlib
import os
import sys
from typing import Optional

import SCons.Script

_ON = ("1", "y", "yes", "true", "on")
_OFF = ("0", "n", "no", "false", "off")


class Stop(Exception):
    """Ends the build with one line."""


def _value() -> str:
    return str(SCons.Script.ARGUMENTS.get("profile", "0"))


def profiling() -> bool:
    """Whether profile=1 was given. ARGUMENTS is still empty while site folders load."""
    return _value().lower() in _ON


def unknown_value() -> Optional[str]:
    """That of profile=, if it is neither on nor off."""
    return None if _value().lower() in _ON + _OFF else _value()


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
