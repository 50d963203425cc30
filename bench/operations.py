"""What counting calls of MPI and work on a GPU costs the program."""

import os
import shutil

from cost import printed
from timing import PROGRAMS, ROOT, above, heading, interleave, row, run, spread, table, timed

TRIPS = 50_000
LAUNCHERS = {
    "openmpi": "mpirun.openmpi --allow-run-as-root --oversubscribe --mca btl self,vader",
    "mpich": "mpirun.mpich",
}


def mpi(rounds: int) -> None:
    for library, launcher in LAUNCHERS.items():
        run(f"mpicc.{library} -O2 -g '{PROGRAMS}/ping_pong.c' -o ping_pong")
        for ranks in (1, 2):
            for way in ("blocking", "requests"):
                words = f"./ping_pong {way} {TRIPS}"
                commands = {
                    "plain": f"{launcher} -n {ranks} {words}",
                    "sfprof": f"{launcher} -n {ranks} sfprof record --no-names -- {words}",
                }
                results = interleave(commands, rounds, printed)
                table(f"Nanoseconds a call: {library}, {ranks} rank(s), {way}", results, "plain", 0)
                row("added", spread(above(results, "plain")["sfprof"], 0))


def cuda(rounds: int) -> None:
    """The aim is a ratio below 1.03."""
    if not (shutil.which("nvcc") and os.path.exists("/dev/nvidiactl")):
        heading("CUDA: skipped, for lack of nvcc or a GPU")
        return
    run(f"nvcc -O2 -g '{ROOT}/examples/cuda/model.cu' -o model")
    words = "./model n=4000 nt=20000 > /dev/null"
    commands = {"plain": words, "sfprof": f"sfprof record --no-names -- {words}"}
    table("Wall seconds of the CUDA modeller", interleave(commands, rounds, timed), "plain")
