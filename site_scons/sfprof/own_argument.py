"""Whether the build has a `profile` argument of its own, whose values are not ours to judge."""

import contextlib
import os
import re
import sys
from typing import Iterator

import SCons.Script

from .base.nodes import all_files

# Ways to read the argument: by its name, or along with all the others.
_READS = re.compile(rb"""['"]profile\b|ARGUMENTS(?!(\.get\(|\[)\s*['"])|ARGLIST|\bargv\b""")


def _scripts() -> Iterator[str]:
    """The SConstruct, its SConscripts, and the user's modules that deal with SCons."""
    yield from SCons.Script.GetOption("file") or []
    yield os.path.join("site_scons", "site_init.py")
    for node in all_files():
        if re.search(r"(?i)scons(truct|cript)|\.(py|scons)$|^SCsub$", node.name):
            yield node.srcnode().get_abspath()
    for name, module in list(sys.modules.items()):
        is_tool = name.partition(".")[0] in ("SCons", "sfprof", "rsf", "__main__")
        if not is_tool and {"SCons", "ARGUMENTS", "ARGLIST"} & set(getattr(module, "__dict__", ())):
            yield getattr(module, "__file__", None) or ""


def is_read() -> bool:
    for path in _scripts():
        with contextlib.suppress(OSError), open(path, "rb") as stream:
            if _READS.search(stream.read()):
                return True
    return False
