"""Keeps the previous summary of a workflow, and says what has changed since."""

import filecmp
import os
import subprocess

from ..base import home

NEW = "summary.new"
_LATEST = "summary.json"
_PREVIOUS = "previous.json"
FILES = [NEW, _LATEST, _PREVIOUS]


def take_new_summary(root: str) -> bytes:
    """Gives the text to show. A summary that repeats the latest does not displace the previous."""
    new, latest, previous = (os.path.join(root, name) for name in FILES)
    if not os.path.exists(latest):
        os.replace(new, latest)
        return b""
    if filecmp.cmp(new, latest, shallow=False):
        os.unlink(new)
        return b"\nNothing has changed since the previous profile\n"
    os.replace(latest, previous)
    os.replace(new, latest)
    command = [home.analyzer(), "diff", "--format=brief", previous, latest]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    return b"\nSince the previous profile:\n" + done.stdout if done.returncode == 0 else b""
