"""The cores and memory that this build may use."""

import functools
import os
import re
import subprocess
from typing import Dict, NamedTuple

from . import home

# A busy controller may take long to answer, and the answer only lowers a limit.
_PATIENCE_SECONDS = 10


class Machine(NamedTuple):
    cpu: str
    cores: int
    memory_bytes: int


def _allocated_memory() -> Dict[str, str]:
    """The variable that sbatch and salloc would have set. An srun that makes its own allocation,
    as `srun --pty bash` does, sets none, so Slurm is asked."""
    given = os.environ
    is_on_node = "SLURM_JOB_ID" in given and "SLURM_CPUS_ON_NODE" in given
    if not is_on_node or "SLURM_MEM_PER_NODE" in given or "SLURM_MEM_PER_CPU" in given:
        return {}
    question = ["scontrol", "show", "job", given["SLURM_JOB_ID"]]
    try:
        job = subprocess.check_output(
            question, stderr=subprocess.DEVNULL, timeout=_PATIENCE_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return {}
    found = re.search(r"\bMinMemory(Node|CPU)=(\d+\.?\d*)([MGT])", job.decode("latin-1"))
    if not found:
        return {}
    mebibytes = float(found[2]) * 1024 ** "MGT".index(found[3])
    return {f"SLURM_MEM_PER_{found[1].upper()}": str(mebibytes)}


@functools.lru_cache(maxsize=None)
def usable() -> Machine:
    """The least that the host, the affinity, the control groups and a Slurm allocation allow."""
    return Machine(**home.ask("machine", variables=_allocated_memory()))
