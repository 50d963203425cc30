"""Measures what recording adds to each process, which depends on the machine and its disk."""

import glob
import json
import os
import subprocess
import tempfile

from ..base import home

_PIPE = ["/bin/sh", "-c", "/bin/true | /bin/true | /bin/true"]
_ROUNDS = 3
# From docs/figures.md, for where nothing can be measured.
_USUAL_SECONDS = 0.001


def _plain_seconds() -> float:
    with subprocess.Popen(_PIPE) as shell:
        _, shell.returncode, usage = os.wait4(shell.pid, 0)
    return usage.ru_utime + usage.ru_stime


def process_seconds(root: str) -> float:
    """In CPU time, which a busy machine changes least."""
    try:
        with tempfile.TemporaryDirectory(prefix=".cost-", dir=root) as folder:
            record = [home.analyzer(), "record", "-o", folder, "--no-names", "--", *_PIPE]
            plain, recorded = [], []
            for _ in range(_ROUNDS):
                plain.append(_plain_seconds())
                subprocess.check_call(record, stderr=subprocess.DEVNULL)
            for path in glob.glob(f"{glob.escape(folder)}/runs/*.json"):
                with open(path, encoding="utf-8") as stream:
                    recorded.append(json.load(stream)["cpu_ns"] / 1e9)
            processes = len(glob.glob(f"{glob.escape(folder)}/*.sfp")) / _ROUNDS
        added: float = sorted(recorded)[_ROUNDS // 2] - sorted(plain)[_ROUNDS // 2]
        return max(added, 0.0) / processes
    except (OSError, ValueError, IndexError, ZeroDivisionError, subprocess.CalledProcessError):
        return _USUAL_SECONDS
