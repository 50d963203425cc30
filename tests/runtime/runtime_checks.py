"""What the runtime's tests share."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
COPIED = {"SFPROF_COPY": "1"}
# Root may write anywhere.
AS_USER = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] * (os.geteuid() == 0)


def seconds(expected):
    """CPU time, give or take what falls between samples."""
    return pytest.approx(expected, rel=0.2, abs=0.03)


def calls(report, name):
    return report.function(name)["calls"]


def total(report, name):
    return report.function(name)["total_seconds"]


def waited(report, name):
    return report.function(name)["total_wait_seconds"]


def module_seconds(report, prefix):
    return sum(
        row["self_seconds"] for row in report["functions"] if row["module"].startswith(prefix)
    )


def process_files(folder="sfprof.data"):
    return sorted(Path(folder).glob("*.sfp"))


def plugin(build, name, *flags, **options):
    """Builds plugin.c with its function called `name`."""
    return build(
        "plugin.c", "-shared", "-fPIC", f"-DNAME={name}", *flags, output=f"{name}.so", **options
    )


@contextlib.contextmanager
def running(*words, env=None):
    """Starts a command, waits until it says "ready", and afterwards kills what is left of it."""
    with subprocess.Popen(
        [str(word) for word in words],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, **(env or {})},
        encoding="utf-8",
        start_new_session=True,
    ) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
