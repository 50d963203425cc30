"""What the scons command line asks of the tool, and how the tool answers on the terminal."""

import contextlib
import math
import os
import sys
from typing import List, Optional

import SCons.Script

from . import own_argument

_ON = ("1", "y", "yes", "true", "on")
_OFF = ("0", "n", "no", "false", "off")


class Stop(Exception):
    """Ends the build with one line."""


# The arguments that are on or off.
SWITCHES = ("profile", "tune", "fast", "whole", "roofline")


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


def values(name: str) -> List[str]:
    """Each one that is given, unless the SConstruct reads that argument for itself."""
    given = [str(value) for key, value in SCons.Script.ARGLIST if key == name]
    return [] if given and own_argument.is_read(name) else given


def number(name: str, meaning: str) -> Optional[float]:
    for value in values(name)[-1:]:
        with contextlib.suppress(ValueError):
            if 0 <= float(value) < math.inf:
                return float(value)
        raise Stop(f"{name}={value} is not understood; give {meaning}")
    return None


def roofline() -> bool:
    """Whether roofline=1 is given, and is not the SConstruct's own."""
    return is_on("roofline") and bool(values("roofline"))


def source_tree(is_wanted: bool = False) -> Optional[str]:
    """The absolute path that source= gives, if Flows are recorded or it `is_wanted` anyway."""
    for value in values("source")[-1:] if recording() or is_wanted else []:
        path = os.path.join(SCons.Script.GetLaunchDir(), os.path.expanduser(value))
        if value and os.path.isdir(path):
            return os.path.realpath(path)
        raise Stop(f"source={value} is not a folder; name the tree that the programs came from")
    return None


def check_switches() -> None:
    """A value that means nothing to us may be the SConstruct's own."""
    for name in SWITCHES:
        value = argument(name)
        is_known = value is None or value.lower() in _ON + _OFF
        if not is_known and not own_argument.may_be_read(name):
            raise Stop(f"{name}={value} is not understood; use {name}=1 or {name}=0")
    if roofline() and not recording():
        raise Stop("roofline=1 needs profile=1; or give one Profile() roofline=True")


def jobs() -> int:
    return int(SCons.Script.GetOption("num_jobs"))


def check_not_interactive() -> None:
    if SCons.Script.GetOption("interactive"):
        raise Stop("profile=1, tune=1 and Profile() do not work under --interactive")


def cleaning() -> bool:
    return bool(SCons.Script.GetOption("clean"))


def building() -> bool:
    """Whether commands will run: not under -c, -n or -q."""
    return not any(SCons.Script.GetOption(name) for name in ("clean", "no_exec", "question"))


def shows_progress() -> bool:
    return building() and os.isatty(1) and not SCons.Script.GetOption("silent")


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
