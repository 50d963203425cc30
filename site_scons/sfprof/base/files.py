"""Paths, the kinds of programs, and writing a file whole."""

import os
import shutil
from typing import Iterator, Optional


def is_under(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder.rstrip("/") + "/")


def files_under(path: str) -> Iterator[str]:
    """The file, or those in the folder."""
    if os.path.isfile(path):
        yield path
    for folder, _, names in os.walk(path):
        yield from filter(os.path.isfile, (os.path.join(folder, name) for name in names))


def find_program(word: str, search_path: str) -> Optional[str]:
    """The absolute path of the program that a word names."""
    found = shutil.which(word, path=search_path) if "\0" not in word else None
    return found and os.path.abspath(found)


def _start(path: str) -> bytes:
    """Empty for what is not a readable file."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return b""
    with open(path, "rb") as stream:
        return stream.read(18)


def is_binary_program(path: str) -> bool:
    """Or a shared library."""
    start = _start(path)
    return start[:4] == b"\x7fELF" and start[16:] in (b"\2\0", b"\3\0")


def is_script(path: str) -> bool:
    return _start(path).startswith(b"#!")


def replace(path: str, text: str) -> None:
    """A kill does not leave it half written."""
    with open(path + ".tmp", "wb") as stream:
        stream.write(os.fsencode(text))
    os.replace(stream.name, path)
