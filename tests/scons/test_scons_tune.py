"""scons tune=1: what it chooses, and what it rejects."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.scons import SITE, contents, environment, error_line, files, scons, write
from support.tuning import (
    afresh,
    arguments,
    needs_two_cores,
    on_two_cores,
    project,
    trial_seconds,
    tune,
)


def reasons(result, word):
    return [each["reason"] for each in result["rejected"] if word in each["setting"]]


def test_a_faster_build_is_confirmed_and_the_project_is_left_as_it_was():
    project("knob('a', '300 flags crashes')")
    scons()
    before = contents()
    result = tune("try=-DMACRO=1 -ffast-math")
    assert contents() == before and not Path("profile/.aside").exists()
    scons("-q")

    (choice,) = result["choices"]
    assert (choice["program"], choice["flows"]) == ("knob.exe", ["a.rsf"])
    assert "-O3" in choice["flags"] and choice["largest_change"] == 0
    assert choice["speedup"] == choice["speedup_min"] == pytest.approx(3, rel=0.01)
    assert set(reasons(result, "-ffast-math")) == {"failed"}
    assert "Aborted" in Path("profile/tune.txt").read_text()
    assert result["before_seconds"] - result["after_seconds"] == pytest.approx(0.2, abs=0.05)
    assert arguments(result) == ["fast=1"]


def test_nothing_is_faster_and_a_hang_is_rejected():
    project("knob('a', '160 hangs')")
    result = tune("try=-DMACRO=1")
    assert result["choices"] == [] and arguments(result) == [] and result["complete"]
    assert result["after_seconds"] == result["before_seconds"]
    hung = [each for each in result["rejected"] if "MACRO" in each["setting"]]
    assert hung and all("did not end" in each["failure"] for each in hung)
    for tried in ("-O3", "-march=native", "-flto", "-fprofile-use", "-ffp-contract=fast"):
        assert reasons(result, tried)
    assert "Nothing is faster." in Path("profile/tune.txt").read_text()


def test_a_gain_that_changes_the_output_needs_a_tolerance():
    project("knob('a', '200 rounds')")
    result = tune()
    (listed,) = [each for each in result["rejected"] if each["reason"] == "output"]
    assert result["choices"] == [] and "-ffast-math" in listed["flags"]
    assert listed["largest_change"] == 2**-21 and listed["speedup"] > 2
    assert re.search(
        r"knob.exe: \S+ times with tolerance=1e-6", Path("profile/tune.txt").read_text()
    )

    assert tune("tolerance=1e-7")["choices"] == []
    (choice,) = tune("tolerance=1e-6")["choices"]
    assert "-ffast-math" in choice["flags"] and choice["largest_change"] == 2**-21
    assert "can enlarge a change" in Path("profile/tune.txt").read_text()


def test_the_users_own_candidates_are_combined():
    project("knob('a', '900 macro variable')")
    (choice,) = tune("try=CC=clang -DMACRO=1", "try=KNOB='a b'")["choices"]
    assert "CC=clang" in choice["flags"] and "-DMACRO=1" in choice["flags"]
    assert choice["environment"] == {"KNOB": "a b"} and choice["speedup"] > 5


def test_a_flow_that_differs_from_itself_is_named_and_left_alone():
    project("knob('noisy', '200 flags random')")
    result = tune()
    assert result["choices"] == [] and result["rejected"] == []
    assert [each["target"] for each in result["unsteady"]] == ["noisy.rsf"]
    assert re.search(r"differ from themselves.*\n  noisy.rsf", Path("profile/tune.txt").read_text())


def test_a_choice_is_kept_from_the_flow_that_it_would_change():
    project("knob('a', '300 flags'); knob('b', '20 fragile', 'a')")
    result = tune()
    assert result["choices"][0]["flows"] == ["a.rsf"]
    _, said = afresh(*arguments(result))
    assert (said["a"]["tuned"], said["b"]["tuned"]) == ("1", "0")


@needs_two_cores
@pytest.mark.parametrize(
    ("habits", "now", "threads"),
    [("contends", 2, 1), ("scales", 1, 2), ("contends reduces", 2, None)],
)
def test_threads(habits, now, threads):
    project(f"knob('a', '200 {habits}')")
    given = {"env": {"OMP_NUM_THREADS": str(now)}}
    result = tune(**given)
    assert [each["threads"] for each in result["choices"]] == [threads] * bool(threads)
    assert threads or reasons(result, "OMP_NUM_THREADS=1") == ["output"]
    assert afresh("fast=1", **given)[1]["a"]["threads"] == str(threads or now)


@needs_two_cores
def test_two_of_a_family_are_run_and_the_prediction_holds():
    log = Path(f"/dev/shm/sfprof-test-{os.getpid()}")
    write(f"#!/bin/sh\necho $1 >> {log}; sleep 0.3", name="shot.sh")
    os.chmod("shot.sh", 0o755)
    write("""
        from sfprof.proj import *
        for shot in range(8):
            Flow('shot%d.txt' % shot, None, './shot.sh %d' % shot)
        """)
    try:
        scons("profile=1")
        log.unlink()
        result = tune()
        assert len(set(log.read_text().split())) == 2
    finally:
        log.unlink()
    assert arguments(result) == ["fast=1", "-j2"]
    assert result["before_seconds"] - result["after_seconds"] == pytest.approx(1.2, rel=0.15)


def test_a_stopped_search_goes_on_where_it_was():
    project("knob('a', '300 flags')")
    scons("profile=1")
    assert not tune("budget=2")["complete"] and 0 < trial_seconds() <= 2
    assert "run it again" in Path("profile/tune.txt").read_text()
    earlier = trials_of("a.rsf")
    result = tune()
    assert result["complete"] and result["choices"][0]["speedup"] > 2
    assert len(earlier) > 1 and earlier.items() < trials_of("a.rsf").items()


def trials_of(target):
    held = json.loads(Path("profile/trials.json").read_text())[target]
    return {key: repr(times) for key, times in held.items()}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_the_project_and_no_trial(number):
    project("knob('a', '100 hangs')")
    scons()
    before = contents()
    words = ["scons", "-Q", f"--site-dir={SITE}", "tune=1", "try=-DMACRO=1", "budget=600"]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, env=environment(), **options) as child:
        while "hanging" not in running_here():
            assert child.poll() is None
            time.sleep(0.05)
        child.send_signal(number)
        rest = child.stderr.read()
    assert number == signal.SIGKILL or ("interrupted" in rest and child.returncode == 2)
    deadline = time.monotonic() + 15
    while running_here() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not running_here() and contents() == before
    scons("-q")
    scons()
    assert not any(".aside" in name for name in files())


def running_here():
    """The names of the processes that run aside."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(process / "cwd").startswith(f"{Path.cwd()}/profile"):
                found.append((process / "comm").read_text().strip())
    return found


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("tolerance=tight", "tolerance=tight is not understood"),
        ("tolerance=-1", "tolerance=-1 is not understood"),
        ("budget=nan", "budget=nan is not understood"),
        ("try=O3", "try=O3 is not understood"),
        ("try='-O3", "no closing quotation"),
        ("source=nowhere", "source=nowhere is not a folder"),
        ("tune=maybe", "use tune=1 or tune=0"),
    ],
)
def test_a_mistaken_argument_stops_before_anything_is_built(word, cause):
    project("knob('a', '1')")
    assert cause in error_line(scons("tune=1", word, status=2))
    assert not Path("knob.exe").exists()


def test_an_argument_of_the_sconstruct_is_left_to_it():
    project("print(ARGUMENTS.get('tolerance'), ARGUMENTS.get('fast')); knob('a', '1')")
    assert "sfprof" not in scons("fast=1").stderr + scons("fast=very").stderr
    result = tune("tolerance=0.5", "budget=0")
    assert result["tolerance"] == 0 and arguments(result) == ["tolerance=0.5"]


def test_only_what_is_named_is_tuned():
    project("knob('a', '1'); knob('b', '1', 'a'); knob('c', '1')")
    scons()
    result = tune("b.rsf", "budget=0")
    assert [each["target"] for each in result["flows"]] == ["a.rsf", "b.rsf"]
    assert arguments(result) == ["b.rsf"]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (["roofline=1"], []),
        (["-kj3"], ["-j3", "-k"]),
        (["-kj", "3"], ["-j3", "-k"]),
        (["--jobs", "3"], ["-j3"]),
    ],
)
def test_the_command_has_one_j_and_nothing_that_needs_a_recording(given, kept):
    project("knob('a', '1')")
    words = arguments(tune("budget=0", *given))
    assert words == kept
    scons(*words)


def test_there_must_be_flows():
    write("Environment().Command('a', [], 'true')")
    assert "there are none" in error_line(on_two_cores("tune=1", status=2))
