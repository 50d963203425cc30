"""Where the analyzer and the runtime are."""

import json
import os
import subprocess
from typing import Any, Dict, List, Optional

from .invocation import Stop
from .nodes import Node

# CHECKOUT/site_scons/sfprof, or PREFIX/share/sfprof/site_scons/sfprof.
ROOT = os.path.normpath(os.path.join(os.path.realpath(__file__), "../../../.."))
_IN_CHECKOUT = os.path.isfile(os.path.join(ROOT, "SConstruct"))

_prefix = os.path.normpath(os.path.join(ROOT, "build/default" if _IN_CHECKOUT else "../.."))
_built_here = False


def build_here(prefix: str) -> None:
    """For sfprof's own SConstruct, which makes PREFIX/bin/sfprof and the runtime as targets."""
    global _prefix, _built_here
    _prefix, _built_here = prefix, True


def checkout_build() -> Optional[str]:
    """The folder that the tool must keep built, if it runs from a checkout for another project."""
    return _prefix if _IN_CHECKOUT and not _built_here else None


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
