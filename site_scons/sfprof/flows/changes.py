"""Keeps the previous summary of a workflow, and says what has changed since."""

import filecmp
import json
import os
import subprocess
from typing import Dict

from ..base import home

NEW = "summary.new"
_LATEST = "summary.json"
_PREVIOUS = "previous.json"
FILES = [NEW, _LATEST, _PREVIOUS]
UNCHANGED = b"\nNothing has changed since the previous profile\n"


def latest_seconds(root: str) -> Dict[str, float]:
    """The wall time of each Flow in the latest summary, by target."""
    try:
        with open(os.path.join(root, _LATEST), encoding="utf-8") as stream:
            flows = json.load(stream)["flows"]
        return {each["target"]: float(each["wall"]["mean"]) for each in flows}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def take_new_summary(root: str) -> bytes:
    """Gives the text to show. A summary that repeats the latest does not displace the previous."""
    new, latest, previous = (os.path.join(root, name) for name in FILES)
    if not os.path.exists(latest):
        os.replace(new, latest)
        return b""
    if filecmp.cmp(new, latest, shallow=False):
        os.unlink(new)
        return UNCHANGED
    os.replace(latest, previous)
    os.replace(new, latest)
    command = [home.analyzer(), "diff", "--format=brief", previous, latest]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    return b"\nSince the previous profile:\n" + done.stdout if done.returncode == 0 else b""
