"""Runs the tutorial's commands as they stand in it."""

import json
import re
from pathlib import Path

import pytest

from support.scons import environment, needs_madagascar, samples
from support.tools import BUILD, ROOT, report, run, sfprof
from support.tuning import steady_clock


@pytest.mark.parametrize("madagascar", [False, pytest.param(True, marks=needs_madagascar)])
def test_the_tutorial_goes_from_a_profile_to_a_measured_gain(madagascar):
    steps = re.findall(r"(?ms)^```sh\n(.*?)^```", (ROOT / "docs" / "tutorial.md").read_text())
    # One thread, since two would spin for each other on a busy machine.
    user = {**environment(madagascar), "SFPROF": str(ROOT), "OMP_NUM_THREADS": "1", "CLOCK": "cpu"}
    user["PATH"] = f"{BUILD / 'bin'}:{user['PATH']}"
    sfprof("setup", env=user)
    start, profile, tune, fast, *roofline = steps

    def follow(*texts):
        return run("bash", "-ec", "\n".join(texts), env=user, timeout=900).stdout

    assert "Critical path" in follow(start, profile)
    first = report("profile")
    assert first.function("fd_kernel")["calls"] == 6 * 600
    (finding,) = first.findings("not-vectorised")
    assert "fd_kernel" in finding["message"] and "tune=1" in finding["command"]
    shots = {path: samples(path) for path in Path().glob("shot*.rsf")}

    with steady_clock():
        tuning = follow(tune)
    assert tuning.split("Run from now on:")[1].split()[:2] == ["scons", "fast=1"]
    (choice,) = json.loads(Path("profile/tune.json").read_text())["choices"]
    assert "-O3" in choice["flags"] and choice["speedup"] > 1.3

    assert "Since the previous profile" in follow(fast)
    assert len(shots) == 6 and {path: samples(path) for path in shots} == shots

    kernels = []
    for step in roofline:
        follow(step)
        kernels.append(report("profile", "--flow=shot0.rsf")["kernels"][0])
    before, after = kernels
    assert before["vector_bytes"] == 0 and after["vector_bytes"] >= 16
    assert after["seconds"] < 0.75 * before["seconds"]
