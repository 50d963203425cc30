"""Other builds of programs in a command's text, and whether such a build still fits."""

import os
import re
import shlex
import subprocess
from typing import Any, Dict, List, Match, Set

from ..base import shell
from ..base.files import find_program
from ..rebuild.cache import digest

# The features in /proc/cpuinfo that a compiler may use.
_INSTRUCTIONS = re.compile(
    r"s?sse.*|avx.*|amx.*|apx.*|fma4?|bmi\d|f16c|abm|adx|popcnt|movbe|v?aes|sha_ni|gfni"
    r"|v?pclmulqdq|xop|tbm|pni|cx16|lahf_lm|3dnowprefetch"
)


def substitute(text: str, programs: Dict[str, str], search_path: str) -> str:
    """`programs` maps absolute paths to those that take their place."""
    names = {os.path.basename(path) for path in programs}

    def replace(word: Match[str]) -> str:
        raw, plain = word.group(), shell.unquoted(word.group())
        path = find_program(plain, search_path) if os.path.basename(plain) in names else None
        if path in programs:
            return shlex.quote(programs[path])
        # The command for ssh or for a batch job.
        inner = re.fullmatch(r'(?s)((?:exe=)?")(.*\s.*)"', raw)
        return f'{inner[1]}{substitute(inner[2], programs, search_path)}"' if inner else raw

    return shell.WORD.sub(replace, text) if programs else text


def processor_features() -> Set[str]:
    with open("/proc/cpuinfo") as stream:
        line = next((line for line in stream if line.startswith("flags")), "")
    return set(filter(_INSTRUCTIONS.fullmatch, line.split()))


def _libraries(program: str, variables: Dict[str, str]) -> Set[str]:
    listing = subprocess.run(
        ["ldd", program],
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        check=False,
    )
    return set(re.findall(r"=> (.*) \(0x", os.fsdecode(listing.stdout)))


def replaced_libraries(program: str, build: str, variables: Dict[str, str]) -> List[str]:
    """Those of the program that the build has its own copy of."""
    own = _libraries(program, variables) - _libraries(build, variables)
    return sorted(map(os.path.abspath, own))


def fingerprint(path: str) -> Dict[str, Any]:
    return {"path": path, "stat": _stat(path), "sha256": digest(path)}


def _stat(path: str) -> List[int]:
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def has_changed(file: Dict[str, Any]) -> bool:
    try:
        now = _stat(file["path"])
        if now != file["stat"] and digest(file["path"]) == file["sha256"]:
            file["stat"] = now
        return bool(now != file["stat"])
    except OSError:
        return True


def write_chooser(path: str, program: str, build: str, features: List[str]) -> None:
    """A script that runs the build on a host that can, and else the program."""
    said = f"sfprof: {os.path.basename(program)} runs untuned on"
    text = f"""#!/bin/sh
untuned() {{ printf '%s %s: %s\\n' {shlex.quote(said)} "$(uname -n)" "$1" >&2; }}
has=" $(grep -m1 ^flags /proc/cpuinfo) " program={shlex.quote(program)} build={shlex.quote(build)}
for need in {shell.join(features)}; do
    case $has in *" $need "*) continue ;; esac
    untuned "its processor lacks $need"
    exec "$program" "$@"
done
[ -x "$build" ] || {{ untuned "it cannot see $build"; exec "$program" "$@"; }}
exec "$build" "$@"
"""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(f"{path}.{os.getpid()}", "wb") as stream:
        stream.write(os.fsencode(text))
    os.chmod(stream.name, 0o755)
    os.rename(stream.name, path)
