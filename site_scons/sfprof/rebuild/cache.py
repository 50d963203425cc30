"""The folder of builds that all projects share.

objects/KEY.o        an object, by its command and all that it read
objects/KEY.json     what a command read when it last ran
programs/KEY/NAME    a program or shared library, by its command and objects
trees/KEY/           a tree's mirror and description
work/                what is being made

Each entry is made in work/ and renamed into place, so it is whole or absent, and never changes.
"""

import contextlib
import hashlib
import json
import os
import shutil
import tempfile
import time
from typing import Any, Dict, Iterator, Tuple

# What a killed build left in work/ is removed at this age.
_ABANDONED_SECONDS = 7 * 24 * 3600


class BuildFailure(Exception):
    """One line that says why."""


def root() -> str:
    given = os.environ.get("XDG_CACHE_HOME", "")
    parent = given if os.path.isabs(given) else os.path.expanduser("~/.cache")
    return os.path.realpath(os.path.join(parent, "sfprof", "builds"))


def folder(*names: str) -> str:
    """Makes it. It is private, since a description holds the environment of its commands."""
    os.makedirs(root(), mode=0o700, exist_ok=True)
    path = os.path.join(root(), *names)
    os.makedirs(path, exist_ok=True)
    return path


def key(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


_digests: Dict[Tuple[Any, ...], str] = {}


def digest(path: str) -> str:
    """Of a file's content; empty if there is none."""
    try:
        status = os.stat(path)
        known = (path, status.st_ino, status.st_size, status.st_ctime_ns)
        if known not in _digests:
            content = hashlib.sha256()
            with open(path, "rb") as stream:
                for chunk in iter(lambda: stream.read(1 << 20), b""):
                    content.update(chunk)
            _digests[known] = content.hexdigest()
        return _digests[known]
    except OSError:
        return ""


@contextlib.contextmanager
def work() -> Iterator[str]:
    """A new folder, for the length of the block."""
    path = tempfile.mkdtemp(dir=folder("work"))
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def clear_abandoned() -> None:
    for entry in list(os.scandir(folder("work"))):
        with contextlib.suppress(OSError):
            if entry.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                shutil.rmtree(entry.path)


def store(path: str, value: Any) -> None:
    with work() as scratch:
        with open(os.path.join(scratch, "json"), "w") as stream:
            stream.write(json.dumps(value))
        os.replace(stream.name, path)


def load(path: str) -> Any:
    """What store() wrote, or None."""
    try:
        with open(path) as stream:
            return json.load(stream)
    except (OSError, ValueError):
        return None
