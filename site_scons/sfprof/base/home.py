"""Where the analyzer and the runtime are, and building them when the tool is not installed."""

import fcntl
import json
import os
import subprocess
import sys
from typing import Any, Dict, List, Optional

import SCons

from .invocation import Stop, say
from .nodes import Node

# CHECKOUT/site_scons/sfprof, or PREFIX/share/sfprof/site_scons/sfprof.
ROOT = os.path.normpath(os.path.join(os.path.realpath(__file__), "../../../.."))
IN_CHECKOUT = os.path.isfile(os.path.join(ROOT, "SConstruct"))

_prefix = os.path.normpath(os.path.join(ROOT, "build/default" if IN_CHECKOUT else "../.."))
_built_here = False


def build_here(prefix: str) -> None:
    """For sfprof's own SConstruct, which makes PREFIX/bin/sfprof and the runtime as targets."""
    global _prefix, _built_here
    _prefix, _built_here = prefix, True


def analyzer() -> str:
    return os.path.join(_prefix, "bin", "sfprof")


def recorder() -> str:
    """Takes the options of `sfprof record`, and with --no-names starts faster."""
    return os.path.join(_prefix, "libexec", "sfprof-record")


def runtime() -> str:
    return os.path.join(_prefix, "lib", "libsfprof.so")


def start_files() -> str:
    """The folder, for -B, whose gcrt1.o stands in for glibc's."""
    return os.path.join(_prefix, "lib", "sfprof", "")


def require_runtime(program: Node) -> None:
    """Orders a link after the runtime. It is a shared library, so a new one needs no relink."""
    if _built_here:
        program.add_prerequisite([program.fs.File(runtime())])


def depend_on_analyzer(reports: List[Node]) -> None:
    if os.path.exists(analyzer()):
        for report in reports:
            report.add_dependency([report.fs.File(analyzer())])


def _is_current(product: str, sources: str, stamp: str) -> bool:
    """Whether it is newer than its sources, or has been checked against them since."""
    if not os.path.exists(product):
        return False
    known = max(os.path.getmtime(path) for path in (product, stamp) if os.path.exists(path))
    return all(
        os.lstat(os.path.join(folder, name)).st_mtime <= known
        for folder, _, names in os.walk(os.path.join(ROOT, sources))
        for name in names
    )


def _build_environment() -> Dict[str, str]:
    """The user's, less options meant for their own build."""
    return {name: value for name, value in os.environ.items() if name != "SCONSFLAGS"}


def bring_up_to_date() -> None:
    """Builds a checkout by its own SConstruct, so that all projects share one build of it.

    Dates decide whether to ask: starting SCons again would cost more than a small workflow.
    """
    stamp = os.path.join(_prefix, ".checked")
    if not IN_CHECKOUT or _built_here:
        return
    current = _is_current(analyzer(), "analyzer", stamp) and _is_current(
        runtime(), "runtime", stamp
    )
    if current and os.path.exists(recorder()):
        return
    if not os.path.exists(analyzer()):
        say(f"building the runtime and the analyzer in {_prefix}")
    start = "import sys; sys.path.insert(0, sys.argv.pop(1)); import SCons.Script as s; s.main()"
    engine = os.path.dirname(os.path.dirname(SCons.__file__))
    jobs = f"-j{len(os.sched_getaffinity(0))}"
    try:
        os.makedirs(_prefix, exist_ok=True)
        with open(os.path.join(_prefix, ".lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            command = [sys.executable, "-c", start, engine, "-s", jobs, "tool"]
            if subprocess.call(command, cwd=ROOT, env=_build_environment()) != 0:
                raise Stop(f"cannot build {ROOT}; its docs/install.md says what it needs")
            with open(stamp, "w"):
                pass
    except OSError as error:
        raise Stop(f"cannot build in {_prefix}: {error.strerror}; install sfprof instead") from None


def ask(*words: str, given: Any = None, variables: Optional[Dict[str, str]] = None) -> Any:
    """What one of the analyzer's commands prints as JSON."""
    done = subprocess.run(
        [analyzer(), *words],
        input=json.dumps(given).encode(),
        stdout=subprocess.PIPE,
        env={**os.environ, **(variables or {})},
        check=False,
    )
    if done.returncode:
        raise Stop(f"`sfprof {words[0]}` failed")
    return json.loads(done.stdout.decode())
