"""Builds the analyzer and the runtime, when the tool is not installed."""

import fcntl
import os
import subprocess
import sys

import SCons

from . import home
from .files import files_under
from .invocation import Stop, say

_START = "import sys; sys.path.insert(0, sys.argv.pop(1)); import SCons.Script as s; s.main()"


def _is_current(product: str, stamp: str, *sources: str) -> bool:
    """Whether it is newer than its sources, or has been checked against them since."""
    if not os.path.exists(product):
        return False
    known = max(os.path.getmtime(path) for path in (product, stamp) if os.path.exists(path))
    paths = (path for each in sources for path in files_under(os.path.join(home.ROOT, each)))
    return all(os.path.getmtime(path) <= known for path in paths)


def bring_up_to_date() -> None:
    """Builds a checkout by its own SConstruct, so that all projects share one build of it.

    Dates decide whether to ask: starting SCons again would cost more than a small workflow.
    """
    build = home.checkout_build()
    if not build:
        return
    stamp = os.path.join(build, ".checked")
    if (
        _is_current(home.analyzer(), stamp, "analyzer", "cuda", "site_scons/sfprof/common.h")
        and _is_current(home.runtime(), stamp, "runtime")
        and os.path.exists(home.recorder())
    ):
        return
    if not os.path.exists(home.analyzer()):
        say(f"building the runtime and the analyzer in {build}")
    engine = os.path.dirname(os.path.dirname(SCons.__file__))
    jobs = f"-j{len(os.sched_getaffinity(0))}"
    command = [sys.executable, "-c", _START, engine, "-s", jobs, "tool"]
    # SCONSFLAGS has options for the user's own build.
    variables = {name: value for name, value in os.environ.items() if name != "SCONSFLAGS"}
    try:
        os.makedirs(build, exist_ok=True)
        with open(os.path.join(build, ".lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if subprocess.call(command, cwd=home.ROOT, env=variables) != 0:
                raise Stop(f"cannot build {home.ROOT}; its docs/install.md says what it needs")
            with open(stamp, "w"):
                pass
    except OSError as error:
        raise Stop(f"cannot build in {build}: {error.strerror}; install sfprof instead") from None
