"""What the roofline's counting costs, and how its memory ceiling compares with STREAM's triad."""

import json
import os
import shutil
from pathlib import Path
from typing import Any, Dict, List

from timing import PROGRAMS, ROOT, heading, interleave, row, run, spread, table

LOOPS = {
    "triad in L1": "triad 2003 1500000",
    "triad in memory": "triad 30000000 60",
    "matrix product": "product 403 60",
    "2-D stencil": "plane 1001 2000",
    "3-D stencil": "cube 253 80",
}
FLAGS = {"O2": "-O2", "vector": "-O3 -march=native"}
PROJECT = """
from sfprof.proj import *
for build, flags in {flags}.items():
    made = Environment().Program(build, Object(build, 'loops.c', CCFLAGS=flags), LIBS=['m'])
    for number, words in enumerate({loops}):
        Flow('%s%d.txt' % (build, number), made, './$SOURCE ' + words, stdin=0)
VariantDir('build', '{root}/user', duplicate=0)
Program('sffdtd2d', ['build/Mfdtd2d.c', 'build/fd_kernel.c', 'build/wavelet.c'])
Flow('vel', None, 'vellayers n1=400 n2=800')
Flow('shot', 'vel sffdtd2d.exe', './${{SOURCES[1]}}')
"""


def cost(rounds: int) -> None:
    shutil.copy(ROOT / "tests" / "roofline" / "loops.c", ".")
    text = PROJECT.format(flags=FLAGS, loops=list(LOOPS.values()), root=ROOT)
    Path("SConstruct").write_text(text)
    flows = {
        f"{name}, {build}": f"{build}{number}.txt"
        for build in FLAGS
        for number, name in enumerate(LOOPS)
    }
    flows["sffdtd2d"] = "shot.rsf"
    site = Path(shutil.which("sfprof") or "").parents[1] / "share" / "sfprof" / "site_scons"
    ratios: Dict[str, List[float]] = {name: [] for name in flows}
    for _ in range(rounds):
        run(f"XDG_CACHE_HOME=$PWD/../cache scons --site-dir={site} profile=1 roofline=1")
        for name, target in flows.items():
            path = Path("profile", "flows", f"{target}.prof", "roofline.json")
            held = json.loads(path.read_text())
            ratios[name].append(held["counted_wall_seconds"] / held["timed_wall_seconds"])
            path.unlink()
    heading("Wall time of the counted run, over that of the run without counters")
    for name, values in ratios.items():
        row(name, spread(values))


def _levels(text: str) -> Any:
    return json.loads(text)["levels"]


def _gigabytes(command: str) -> float:
    text = run(command)
    return float(_levels(text)[-1]["bytes_per_second"] if text.startswith("{") else text) / 1e9


def ceiling(rounds: int) -> None:
    run(f"gcc -O3 -march=native -fopenmp '{PROGRAMS}/stream.c' -o stream")
    # STREAM's rule: each array is four times the last cache.
    length = int(4 * _levels(run("sfprof ceilings 1"))[-2]["bytes"] / 8)
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        commands = {
            "triad": f"OMP_NUM_THREADS={threads} ./stream {length}",
            "sfprof": f"sfprof ceilings {threads}",
        }
        results = interleave(commands, rounds, _gigabytes)
        table(f"GB/s from memory, {threads} thread(s)", results, "triad", 1)
