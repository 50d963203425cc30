"""The choices in profile/tune.json, as fast=1 applies them."""

import hashlib
import json
import os
import threading
from typing import Any, Dict, List, Optional, Tuple

from ..base import invocation
from ..base.invocation import Stop
from ..isolation.scratch import PROFILE
from . import substitution

PATH = os.path.join(PROFILE, "tune.json")
FORMAT = 1

Json = Dict[str, Any]

_FIELDS: Dict[str, Dict[str, Any]] = {
    "choices": {"program": str, "flows": list, "environment": dict, "files": list, "needs": list},
    "flows": {
        "target": str,
        "seconds": (int, float),
        "peak_bytes": int,
        "reads": list,
        "writes": list,
    },
    "programs": {"path": str, "stat": list, "sha256": str},
}


def command_digest(commands: List[str]) -> str:
    return hashlib.sha256(os.fsencode("\n".join(commands))).hexdigest()[:16]


def read() -> Optional[Json]:
    try:
        with open(PATH, encoding="utf-8-sig") as stream:
            tuned: Json = json.load(stream)
        if tuned["format"] != FORMAT:
            raise ValueError(f"it has format {tuned['format']}")
        for name, fields in _FIELDS.items():
            for field, kind in fields.items():
                if not all(isinstance(entry[field], kind) for entry in tuned[name]):
                    raise ValueError(f"{field} is of the wrong kind in {name}")
    except FileNotFoundError:
        return None
    except (OSError, ValueError, TypeError, KeyError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise Stop(f"cannot read {PATH}: {cause}; run `scons tune=1` again") from None
    return tuned


class Choice:
    """It is checked as each Flow starts, since this very build may remake its program."""

    def __init__(self, entry: Json, number: int) -> None:
        self._entry = entry
        self._program: str = entry["program"]
        self._path: str = entry["files"][0]["path"]
        self._build: Optional[str] = entry.get("build")
        self._chooser = os.path.abspath(os.path.join(PROFILE, "fast", str(number), self._program))
        self._has_chooser = False
        self._lacking = sorted(set(entry["needs"]) - substitution.processor_features())
        self._said: List[str] = []
        self._lock = threading.Lock()

    def _obstacle(self, elsewhere: bool, same_command: bool) -> str:
        for file in self._entry["files"]:
            if substitution.has_changed(file):
                return f"{os.path.basename(file['path'])} has changed"
        if self._build and not os.access(self._build, os.X_OK):
            return f"its build {self._build} is gone"
        if self._lacking and not elsewhere:
            return f"this processor lacks {', '.join(self._lacking)}"
        if self._entry.get("same_commands_only") and not same_command:
            return "it may round differently, and a Flow's command has changed"
        return ""

    def apply(
        self, elsewhere: bool, same_command: bool
    ) -> Optional[Tuple[Dict[str, str], Dict[str, str]]]:
        """The programs to replace and the variables to set, or None if it is dropped."""
        with self._lock:
            obstacle = self._obstacle(elsewhere, same_command)
            if obstacle:
                if obstacle not in self._said:
                    self._said.append(obstacle)
                    invocation.say(
                        f"the choice for {self._program} is dropped: {obstacle};"
                        " run `scons tune=1` again"
                    )
                return None
            build = self._build
            if build and elsewhere:
                if not self._has_chooser:
                    substitution.write_chooser(
                        self._chooser, self._path, build, self._entry["needs"]
                    )
                build, self._has_chooser = self._chooser, True
        return {self._path: build} if build else {}, self._entry["environment"]
