"""How each profiler builds, records and reports."""

import json
import re
import shutil
from pathlib import Path
from typing import Any, Dict

from timing import ROOT, run

PERF = "perf record -q -e cpu-clock -F 250 --call-graph dwarf -o perf.data"
GPERFTOOLS = "env CPUPROFILE=cpu.prof CPUPROFILE_FREQUENCY=250 LD_PRELOAD=libprofiler.so.0"
UFTRACE = "uftrace record --no-libcall"

MODELLER = f"-fopenmp -D_GNU_SOURCE -I'{ROOT}/user/rsf' '{ROOT}'/user/rsf/*.c " + " ".join(
    f"'{ROOT}/user/{name}.c'" for name in ("Mfdtd2d", "fd_kernel", "wavelet")
)


def prefix() -> Path:
    return Path(shutil.which("sfprof") or "").parents[1]


def build(sources: str) -> None:
    """Makes ./plain, ./glibc (stock -pg) and ./ours (what profile=1 builds)."""
    ours = re.sub(r"\S+frame-pointer", "", run("sfprof flags --compile --link")).strip()
    for name, flags in (("plain", "-g"), ("glibc", "-g -pg"), ("ours", ours)):
        run(f"gcc -O2 -pthread {sources} {flags} -lm -o {name}")


def recorders(arguments: str) -> Dict[str, str]:
    """The commands that run a built program under each profiler. All sample 250 times a second,
    but glibc's, which is fixed at 100."""
    return {
        "plain": f"./plain {arguments}",
        "sfprof": f"sfprof record -- ./ours {arguments}",
        "glibc -pg": f"./glibc {arguments}",
        "perf": f"{PERF} ./plain {arguments}",
        "gperftools": f"{GPERFTOOLS} ./plain {arguments}",
        "uftrace": f"{UFTRACE} ./glibc {arguments}",
    }


def sfprof_report() -> Any:
    return json.loads(run("sfprof report --format=json"))


def sfprof_seconds(field: str) -> Dict[str, float]:
    return {row["name"]: row[field] for row in sfprof_report()["functions"]}


def parsed(command: str, pattern: str, scale: float) -> Dict[str, float]:
    rows = re.finditer(pattern, run(command), re.MULTILINE)
    return {found["name"]: scale * float(found["value"]) for found in rows}


def self_seconds(profiler: str) -> Dict[str, float]:
    """By function, from the recording that the profiler has just made."""
    if profiler == "glibc -pg":
        return parsed(
            "gprof -bp glibc", r"^ *[\d.]+ +[\d.]+ +(?P<value>[\d.]+) .* (?P<name>\S+)$", 1
        )
    if profiler == "perf":
        command = "perf report --stdio --no-children -g none -F period,sym"
        return parsed(command, r"^ *(?P<value>\d+) +\[.\] (?P<name>\S+)", 1e-9)
    if profiler == "gperftools":
        command = "google-pprof --text plain cpu.prof"
        return parsed(command, r"^ *(?P<value>\d+) .*% (?P<name>\S+)", 1 / 250)
    return sfprof_seconds("self_seconds")


def total_seconds(profiler: str) -> Dict[str, float]:
    if profiler == "glibc -pg":
        rows = re.findall(
            r"(?m)^\[\d+\] +[\d.]+ +([\d.]+) +([\d.]+) .* (\S+) \[", run("gprof -bq glibc")
        )
        return {name: float(own) + float(below) for own, below, name in rows}
    if profiler == "perf":
        whole = sum(self_seconds(profiler).values())
        command = "perf report --stdio --children -g none -s sym"
        return parsed(command, r"^ *(?P<value>[\d.]+)% +[\d.]+% +\[.\] (?P<name>\S+)", whole / 100)
    if profiler == "gperftools":
        command = "google-pprof --text plain cpu.prof"
        return parsed(command, r"% +(?P<value>\d+) +[\d.]+% (?P<name>\S+)$", 1 / 250)
    return sfprof_seconds("total_seconds")
