"""A copy of a source tree, in which its SConstruct may write what it likes."""

import contextlib
import os
import re
import shutil
import stat
from typing import Collection, Dict, Tuple

from ..base.files import is_under

_LEFT_OUT = re.compile(
    r"\.(git|hg|svn|sconf_temp|aside|sconsign.*|sfprof-aside-.*)|__pycache__|config\.log"
)
# Larger files are linked, not copied: data and libraries, which a build only reads or replaces.
_LARGEST_BINARY = 1 << 16
_LARGEST_TEXT = 1 << 24

# Each entry's mode, size and times, by its path in the tree. A folder comes before its entries.
Listing = Dict[str, Tuple[int, int, int, int]]


def listing(tree: str, skipped: Collection[str]) -> Listing:
    """`skipped` are folders, by their paths in the tree."""
    found: Listing = {}
    folders = [""]
    for folder in folders:
        with contextlib.suppress(OSError):
            for entry in list(os.scandir(os.path.join(tree, folder))):
                path = folder + entry.name
                if _LEFT_OUT.fullmatch(entry.name) or path in skipped:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    found[path] = (stat.S_IFDIR, 0, 0, 0)
                    folders.append(path + "/")
                    continue
                with contextlib.suppress(OSError):  # a link may lead nowhere
                    status = entry.stat()
                    mode = stat.S_IFLNK if entry.is_symlink() else status.st_mode
                    found[path] = (mode, status.st_size, status.st_mtime_ns, status.st_ino)
    return found


def _copy(source: str, copy: str, mode: int, size: int) -> None:
    with open(source, "rb", buffering=0) as original:
        start = original.read(4096)
        if size > (_LARGEST_BINARY if b"\0" in start else _LARGEST_TEXT):
            os.symlink(source, copy)
            return
        with open(os.open(copy, os.O_WRONLY | os.O_CREAT, mode & 0o777 | 0o600), "wb") as stream:
            stream.write(start + original.read())


def make(tree: str, files: Listing, mirror: str) -> None:
    if os.path.exists(mirror):
        shutil.rmtree(mirror)
    os.mkdir(mirror)
    for path, (mode, size, _, _) in files.items():
        source, copy = os.path.join(tree, path), os.path.join(mirror, path)
        if stat.S_ISDIR(mode):
            os.mkdir(copy)
        elif stat.S_ISLNK(mode):
            real = os.path.realpath(source)
            os.symlink(mirror + real[len(tree) :] if is_under(real, tree) else real, copy)
        elif stat.S_ISREG(mode):
            with contextlib.suppress(FileNotFoundError, PermissionError):
                _copy(source, copy, mode, size)
