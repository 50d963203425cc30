"""profile/source.json: which rebuilt programs each recording was made with, and which of them
are known to differ from the installed ones. It spares a later build the same runs."""

import contextlib
import json
import os
from typing import Any, Dict, Tuple

from ..base import recordings
from ..isolation.scratch import PROFILE
from . import cache

PATH = os.path.join(PROFILE, "source.json")


def _pair(program: str, build: str) -> str:
    return cache.key(cache.digest(program), build)


def remove() -> None:
    with contextlib.suppress(OSError):
        os.unlink(PATH)


class Ledger:
    """`builds` map installed programs to their rebuilt ones."""

    def __init__(self) -> None:
        held = cache.load(PATH) or {}
        self._recordings: Dict[str, Any] = held.get("recordings", {})
        self._differing: Dict[str, str] = held.get("differing", {})

    def difference(self, program: str, build: str) -> str:
        """How the two were seen to differ; empty if they were not."""
        return self._differing.get(_pair(program, build), "")

    def note_difference(self, program: str, build: str, how: str) -> None:
        self._differing.setdefault(_pair(program, build), how)

    def has_tried(self, folder: str, builds: Dict[str, str]) -> Tuple[bool, str]:
        """Whether the recording is what these builds led to, and why it lacks them if it does."""
        runs, pairs, why = self._recordings.get(os.path.relpath(folder), (None, [], ""))
        if runs != recordings.records(folder):
            pairs, why = [], ""
        return pairs == sorted(_pair(*each) for each in builds.items()), why

    def note_tried(self, folder: str, builds: Dict[str, str], why: str) -> None:
        pairs = sorted(_pair(*each) for each in builds.items())
        self._recordings[os.path.relpath(folder)] = [recordings.records(folder), pairs, why]

    def save(self) -> None:
        """If it is lost or cut short, commands only run again."""
        if self._recordings or self._differing:
            with contextlib.suppress(OSError), open(PATH, "w") as stream:
                json.dump({"recordings": self._recordings, "differing": self._differing}, stream)
