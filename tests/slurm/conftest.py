"""A real Slurm of two nodes, one for each pytest process."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

import pytest

from support.tools import run

# The cluster has no network but its loopback, and its nodes only seem to be different hosts.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_pml": "ob1",
}


class Slurm:
    def __init__(self, folder, pid):
        self.folder = folder
        self._enter = ["nsenter", f"--target={pid}", "--mount", "--net", "--uts", "--pid"]

    def run(self, *words, env=None, **options):
        """Runs a command on the login node, which knows of no Slurm that the tests run under."""
        outer = [name for name in os.environ if name.startswith(("SLURM", "SBATCH", "SALLOC"))]
        start = ["env", "-C", Path.cwd(), *(f"--unset={name}" for name in outer)]
        start.append(f"SLURM_CONF={self.folder}/slurm.conf")
        return run(*self._enter, *start, *words, env={**OPEN_MPI, **(env or {})}, **options)

    def submit(self, script, *options, env=None):
        """Gives the job's id."""
        words = ["sbatch", "--parsable", "--output=job.out", *options, f"--wrap={script}"]
        return self.run(*words, env=env).stdout.strip()

    def until(self, holds):
        deadline = time.monotonic() + 200
        while not holds():
            assert time.monotonic() < deadline, self.run("squeue").stdout + self.output()
            time.sleep(0.1)

    def ending(self, job):
        """Waits until all of the job has ended, and gives its state."""
        self.until(lambda: not self.run("squeue", "--noheader", f"--jobs={job}").stdout)
        states = self.run("squeue", "--noheader", f"--jobs={job}", "--states=all", "--format=%T")
        (state,) = set(states.stdout.split())
        return state

    def batch(self, script, *options, env=None):
        """Runs a job to its end, and gives its output."""
        assert self.ending(self.submit(script, *options, env=env)) == "COMPLETED", self.output()
        return self.output()

    def output(self):
        with contextlib.suppress(FileNotFoundError):
            return Path("job.out").read_text()
        return ""


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slurm")
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([Path(__file__).with_name("cluster"), folder], **streams) as script:
        pid = script.stdout.readline()
        if not pid:
            pytest.skip(f"Slurm cannot start here: {script.stderr.read().decode().strip()}")
        yield Slurm(folder, int(pid))


@pytest.fixture
def slurm(cluster):
    yield cluster
    cluster.run("scancel", "--me", "--signal=KILL", "--full", status=None)
