"""Which files of a folder a command opens, by inotify. It also sees those that are gone again."""

import contextlib
import ctypes
import os
import struct
from typing import NamedTuple, Set

_OPEN, _OF_FOLDER = 0x20, 0x40000000
_CHANGED = 0x8 | 0x40 | 0x80 | 0x100 | 0x200  # written, moved from, moved to, created, deleted
_EVENT = struct.Struct("iIII")


class Touched(NamedTuple):
    opened: Set[str]
    changed: Set[str]


class Watch:
    def __init__(self, folder: str) -> None:
        libc = ctypes.CDLL(None, use_errno=True)
        self._queue = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._queue < 0:
            raise OSError(ctypes.get_errno(), "the kernel allows no more inotify instances")
        if libc.inotify_add_watch(self._queue, os.fsencode(folder), _OPEN | _CHANGED) < 0:
            self.close()
            raise OSError(ctypes.get_errno(), "the kernel allows no more inotify watches")

    def close(self) -> None:
        os.close(self._queue)

    def take(self) -> Touched:
        """The names touched since the last call. The kernel keeps the first 16,384 events."""
        touched = Touched(set(), set())
        with contextlib.suppress(BlockingIOError):
            while True:
                events, at = os.read(self._queue, 1 << 16), 0
                while at < len(events):
                    _, kind, _, size = _EVENT.unpack_from(events, at)
                    at += _EVENT.size + size
                    name = os.fsdecode(events[at - size : at].rstrip(b"\0"))
                    if name and not (kind & _OF_FOLDER and kind & _OPEN):
                        (touched.opened if kind & _OPEN else touched.changed).add(name)
        return touched
