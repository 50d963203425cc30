"""Whether the build reads an argument for itself, under a name that sfprof uses too."""

import contextlib
import os
import re
import sys
from typing import Iterator

import SCons.Script

# Reading all the arguments at once.
_READS_ALL = rb"""ARGUMENTS(?!(\.get\(|\[)\s*['"])|ARGLIST|\bargv\b"""


def _scripts() -> Iterator[str]:
    """The SConstruct, its SConscripts, and the user's modules that deal with SCons."""
    from .nodes import all_files  # which needs invocation.py, as that needs this

    yield from SCons.Script.GetOption("file") or []
    yield os.path.join("site_scons", "site_init.py")
    for node in all_files():
        if re.search(r"(?i)scons(truct|cript)|\.(py|scons)$|^SCsub$", node.name):
            yield node.srcnode().get_abspath()
    for name, module in list(sys.modules.items()):
        is_tool = name.partition(".")[0] in ("SCons", "sfprof", "rsf", "__main__")
        if not is_tool and {"SCons", "ARGUMENTS", "ARGLIST"} & set(getattr(module, "__dict__", ())):
            yield getattr(module, "__file__", None) or ""


def _is_found(pattern: bytes) -> bool:
    for path in _scripts():
        with contextlib.suppress(OSError), open(path, "rb") as stream:
            if re.search(pattern, stream.read()):
                return True
    return False


def may_be_read(name: str) -> bool:
    return _is_found(rb"""['"]%s\b|%s""" % (name.encode(), _READS_ALL))


def is_read(name: str) -> bool:
    asking = rb"(ARGUMENTS(\.get\(|\[)|Variable\(|\.Add\()"
    return _is_found(rb"""%s\s*['"]%s['"]""" % (asking, name.encode()))
