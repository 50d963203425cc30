"""What the scons command line asks of the tool, and how the tool answers on the terminal."""

import contextlib
import os
import sys
from typing import Optional

import SCons.Script

from . import own_argument

_ON = ("1", "y", "yes", "true", "on")
_OFF = ("0", "n", "no", "false", "off")


class Stop(Exception):
    """Ends the build with one line."""


# The arguments that are on or off.
SWITCHES = ("profile", "tune", "fast", "whole")


def argument(name: str) -> Optional[str]:
    """ARGUMENTS is still empty while site folders load."""
    value = SCons.Script.ARGUMENTS.get(name)
    return None if value is None else str(value)


def is_on(name: str) -> bool:
    return (argument(name) or "").lower() in _ON


def profiling() -> bool:
    """Whether programs are to count their calls."""
    return is_on("profile")


def recording() -> bool:
    """Whether Flows are recorded."""
    return profiling() or is_on("tune")


def source_tree() -> Optional[str]:
    """The absolute path that source= gives, where it is ours."""
    value = argument("source")
    if value is None or not recording() or own_argument.is_read("source"):
        return None
    path = os.path.join(SCons.Script.GetLaunchDir(), os.path.expanduser(value))
    if not value or not os.path.isdir(path):
        raise Stop(f"source={value} is not a folder; name the tree that the programs came from")
    return os.path.realpath(path)


def check_switches() -> None:
    for name in SWITCHES:
        value = argument(name)
        if value is not None and value.lower() not in _ON + _OFF and not own_argument.is_read(name):
            raise Stop(f"{name}={value} is not understood; use {name}=1 or {name}=0")


def check_not_interactive() -> None:
    if SCons.Script.GetOption("interactive"):
        raise Stop("profile=1, tune=1 and Profile() do not work under --interactive")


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
