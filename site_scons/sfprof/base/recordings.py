"""A recording's folder, in which the user may also keep files of their own."""

import contextlib
import glob
import os
from typing import List

# Stands for a Profile()'s recording among the targets: SCons neither empties nor cleans a folder.
MANIFEST = "manifest"
# Says that a Profile() has begun to write its outputs, and not finished.
WRITING = "writing"
ROOFLINE = "roofline.json"

_FOLDERS = ("runs", "names", "kept")
_FILES = [
    MANIFEST,
    WRITING,
    ROOFLINE,
    "stamp",
    "*.sfp",
    "*.sfp.new",
    "*.sfpack",
    "*.sfnames",
    "*.sf*.tmp",
    "runs/*.json",
    "runs/*.tmp",
    "kept/*[0-9a-f]",
]
_FILES += ["names/*.json.gz", "names/*.tmp"]


def files(folder: str) -> List[str]:
    """Those that are sfprof's."""
    return [path for each in _FILES for path in glob.glob(f"{glob.escape(folder)}/{each}")]


def _list(folder: str) -> List[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def records(folder: str) -> List[str]:
    """The files in it that hold records. Their names tell one recording from the next."""
    names = _list(folder)
    loose = _list(f"{folder}/runs") if "runs" in names else []
    found = [name for name in names if name.endswith(".sfpack")]
    return sorted(found + [f"runs/{name}" for name in loose if name.endswith(".json")])


def remove(folder: str) -> None:
    for link in filter(os.path.islink, (os.path.join(folder, name) for name in _FOLDERS)):
        os.unlink(link)
    for path in files(folder):
        with contextlib.suppress(OSError):
            os.unlink(path)
    for name in (*_FOLDERS, ""):
        with contextlib.suppress(OSError):
            os.rmdir(os.path.join(folder, name))


def move(source: str, folder: str) -> None:
    """Replaces the recording in `folder`. The manifest goes first and comes last."""
    remove(folder)
    for path in reversed(files(source)):
        moved = os.path.join(folder, os.path.relpath(path, source))
        os.makedirs(os.path.dirname(moved), exist_ok=True)
        os.rename(path, moved)
    remove(source)
