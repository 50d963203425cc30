"""Running the built product and real compilers."""

import json
import os
import resource
import shlex
import struct
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "default"
SFPROF = BUILD / "bin" / "sfprof"
RUNTIME = BUILD / "lib" / "libsfprof.so"

COMPILERS = {".c": "gcc", ".cc": "g++", ".f": "gfortran", ".f90": "gfortran"}
# Spinning would add CPU time that depends on the machine's load.
PASSIVE = {"OMP_WAIT_POLICY": "passive"}


def run(*words, status=0, env=None, timeout=300, **options):
    """Runs a command and asserts its exit status, unless that is None. `env` adds variables."""
    options.setdefault("encoding", "utf-8")
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(
        [str(word) for word in words],
        stderr=subprocess.PIPE,
        env={**os.environ, **(env or {})},
        timeout=timeout,
        check=False,
        **options,
    )
    assert status is None or done.returncode == status, (words, done.stdout, done.stderr)
    return done


def charged_for(*words):
    """Runs a command, and gives the CPU time that the kernel charged it."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run(*words)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def patched(data, at, layout, value):
    return data[:at] + struct.pack(layout, value) + data[at + struct.calcsize(layout) :]


def sfprof(*words, **options):
    return run(SFPROF, *words, **options)


def profile_flags(*which):
    """As profile=1 has them, which leaves frame pointers to the build."""
    words = shlex.split(sfprof("flags", *which).stdout)
    return [word for word in words if "frame-pointer" not in word]


def build(source, *flags, compiler=None, output=None, counted=True):
    """Compiles and links a program in the current folder, at -O2 unless `flags` say otherwise."""
    source = Path(source)
    output = Path(output or source.stem).resolve()
    extra = profile_flags("--compile", "--link") if counted else ["-g"]
    run(compiler or COMPILERS[source.suffix], "-O2", source, *flags, *extra, "-o", output)
    return output


def record(*command, folder="sfprof.data", **options):
    return sfprof("record", "-o", folder, "--", *command, **options)


class Report(dict):
    """The JSON report, with look-ups by name."""

    def named(self, name):
        return [function for function in self["functions"] if function["name"] == name]

    def function(self, name):
        found = self.named(name)
        assert len(found) == 1, (name, [function["name"] for function in self["functions"]])
        return found[0]

    def callers(self, name):
        """The arcs into a function, by the name of the caller."""
        names = [function["name"] for function in self["functions"]]
        return {names[arc["caller"]]: arc for arc in self["arcs"] if names[arc["callee"]] == name}

    def calls_from(self, name):
        """The calls of a function, by the name of the caller."""
        return {caller: arc["calls"] for caller, arc in self.callers(name).items()}

    def findings(self, kind):
        return [finding for finding in self["findings"] if finding["kind"] == kind]


def report(*words):
    return Report(json.loads(sfprof("report", "--format=json", *words).stdout))


def profile(*command, **options):
    """Records a command in the default folder, and gives its report."""
    record(*command, **options)
    return report()


def on_small_disk(script, *arguments, size="400k", **options):
    """Runs shell text with a small file system of its own mounted on the folder `disk`."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size={size} small disk"
    Path("disk").mkdir(exist_ok=True)
    if run(*private, mount, status=None).returncode:
        pytest.skip("cannot mount a small file system here")
    return run(*private, f"{mount} && {script}", *arguments, **options)


def conda_prefix(name):
    """One of those of scripts/conda-tools."""
    done = run(ROOT / "scripts" / "conda-tools", name, status=None, timeout=900)
    if done.returncode:
        pytest.skip(f"cannot install from conda-forge: {done.stderr.splitlines()[-1]}")
    return Path(done.stdout.strip()).parent
