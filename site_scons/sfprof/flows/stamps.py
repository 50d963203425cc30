"""profile/stamps: the command and inputs with which each Flow's recording succeeded.

It has a line of JSON for each stamp, so that one is added in a single write. The last line of a
folder counts, and only while the folder holds the records that it names.
"""

import contextlib
import json
import os
from typing import Any, Dict, Optional

from ..base import files, recordings

NAME = "stamps"

Build = Dict[str, Any]


class Stamps:
    """Without its stamp, a Flow is only recorded again. So a failure here is no error."""

    def __init__(self, root: str) -> None:
        self._path = os.path.join(root, NAME)
        self._held: Dict[str, Any] = {}
        self._lines = 0
        with contextlib.suppress(OSError), open(self._path, "rb") as stream:
            for line in filter(bytes.strip, stream):
                self._lines += 1
                with contextlib.suppress(ValueError, TypeError):
                    name, records, build = json.loads(line)
                    self._held[name] = [name, records, build]

    def find(self, folder: str) -> Optional[Build]:
        _, records, build = self._held.get(os.path.basename(folder), (None, None, None))
        return build if isinstance(build, dict) and records == recordings.records(folder) else None

    def add(self, folder: str, build: Optional[Build]) -> None:
        name, records = os.path.basename(folder), recordings.records(folder)
        if not records:  # the disk may have been full
            return
        line = _line([name, records, build])
        self._held[name] = json.loads(line)
        self._lines += 1
        with contextlib.suppress(OSError), open(self._path, "a") as stream:
            stream.write(line)

    def drop_replaced(self) -> None:
        if self._lines > len(self._held):
            with contextlib.suppress(OSError):
                files.replace(self._path, "".join(map(_line, self._held.values())))
            self._lines = len(self._held)


def _line(stamp: Any) -> str:
    """It starts with the break, so that a line which a full disk cut short spoils no other."""
    return "\n" + json.dumps(stamp, separators=(",", ":"), default=repr)
