"""What the scons command line asks of the tool, and how the tool answers on the terminal."""

import sys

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


def check() -> None:
    if _value().lower() not in _ON + _OFF:
        raise Stop(f"profile={_value()} is not understood; use profile=1 or profile=0")


def check_not_interactive() -> None:
    if SCons.Script.GetOption("interactive"):
        raise Stop("profile=1 and Profile() do not work under --interactive")


def cleaning() -> bool:
    return bool(SCons.Script.GetOption("clean"))


def building() -> bool:
    """Whether commands will run: not under -c, -n or -q."""
    return not any(SCons.Script.GetOption(name) for name in ("clean", "no_exec", "question"))


def say(message: str) -> None:
    sys.stdout.flush()
    sys.stderr.write(f"sfprof: {message}\n")
