"""Runs one Flow into a recording.

Starting `sfprof record` costs as much as a small Flow. So in the plain case SCons starts the shell
as it always does, with the runtime preloaded, and the record file (docs/formats.md) is made here.
"""

import json
import os
import re
import subprocess
import time
from typing import Any, Dict, List

import SCons.Platform.posix

from . import home, invocation, shell
from .nodes import Env


def options(folder: str, target: str) -> List[str]:
    """Those of `sfprof record` for a Flow. Names are left to the report."""
    return ["-o", folder, "--no-names", f"--flow={target}"]


def run(
    env: Env,
    text: str,
    variables: Dict[str, str],
    added: Dict[str, str],
    folder: str,
    target: str,
    elsewhere: bool,
) -> int:
    """Runs shell text as SCons would, with the `added` variables too, and gives its status."""
    plain = (
        env["SPAWN"] is SCons.Platform.posix.subprocess_spawn
        and not elsewhere
        and "SFPROF_RECORD" not in variables
        and not re.search("[ :;]", home.runtime())
    )
    if plain:
        return _run_here(env["SHELL"], text, {**variables, **added}, folder, target)
    words = shell.recorded(env, text, options(folder, target), elsewhere, added)
    return shell.run(env, shell.join(words), variables)


def note_skipped(folder: str, text: str, target: str, reason: str) -> None:
    """Has the report name a Flow that was not run, and say why."""
    if not _write(folder, {**_new_record(text, target), "status": 0, "skipped": _unicode(reason)}):
        invocation.say(f"warning: {target} was not run again: {reason}")


def _unicode(text: str) -> str:
    return os.fsencode(text).decode("utf-8", "backslashreplace")


def _write(folder: str, record: Dict[str, Any]) -> bool:
    """Whole or not at all, since a report may be reading. A failure must not cost the Flow."""
    path = os.path.join(folder, "runs", f"{record['id']}.json")
    try:
        with open(path + ".tmp", "w") as stream:
            stream.write(json.dumps(record))
        os.rename(path + ".tmp", path)
    except OSError as error:
        invocation.say(f"warning: cannot write {path}: {error.strerror}")
        return False
    return True


def _new_record(text: str, target: str) -> Dict[str, Any]:
    return {
        "format": 1,
        "id": os.urandom(8).hex(),
        "command": _unicode(text.strip()),
        "flow": _unicode(target),
        "start_ns": int(1e9 * time.time()),
        "wall_ns": 0,
        "cpu_ns": 0,
        "status": -1,
    }


def _run_here(sh: str, text: str, variables: Dict[str, str], folder: str, target: str) -> int:
    record = _new_record(text, target)
    _write(folder, record)
    # The runtime goes last, since sanitizers insist on being first.
    preload = ":".join(filter(None, [variables.get("LD_PRELOAD"), home.runtime()]))
    added = {"LD_PRELOAD": preload, "SFPROF_DIR": folder, "SFPROF_RECORD": record["id"]}

    record["start_ns"] = int(1e9 * time.time())
    start = time.monotonic()
    child = subprocess.Popen([sh, "-c", text], env={**variables, **added})
    _, ending, usage = os.wait4(child.pid, 0)
    status = -os.WTERMSIG(ending) if os.WIFSIGNALED(ending) else os.WEXITSTATUS(ending)
    child.returncode = status
    record["wall_ns"] = int(1e9 * (time.monotonic() - start))
    record["cpu_ns"] = int(1e9 * (usage.ru_utime + usage.ru_stime))
    record["status"] = 128 - status if status < 0 else status
    _write(folder, record)
    return status
