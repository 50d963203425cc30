"""Profile()'s repeat=, baseline= and try_flags=."""

import json
import shutil
from pathlib import Path

import pytest

from support.scons import dates, edit, error_line, files, read_report, remade, scons, write
from support.tuning import steady_clock

BUILD = """
env = Environment(CFLAGS='-O2', CPPDEFINES={'ROUNDS': 100000})
env.Library('lib/step', 'step.c')
prog = env.Program('prog', 'main.c', LIBS=['step'], LIBPATH=['lib'])
env.Profile('report', program=prog, args='300', %s)
"""


def variants():
    return json.loads(Path("report.trial.json").read_text())["variants"]


def test_repeat():
    write(BUILD % "repeat=3", "main.c", "step.c")
    scons("profile=1")
    assert (read_report()["runs"], read_report().function("step")["calls"]) == (3, 900)


def test_baseline_fails_the_build_until_the_slowdown_is_mended():
    write(BUILD % "repeat=4", "main.c", "step.c")
    scons()
    shutil.copytree("report.prof", "before")
    edit("repeat=4", "repeat=4, baseline='before', fail_above=100")
    assert "sfprof record" not in scons().stdout
    assert Path("report.diff.txt").exists()

    edit("100000", "400000")
    for _ in range(2):
        assert "past the limit of 100%" in error_line(scons(status=2))
    changes = json.loads(Path("report.diff.json").read_text())["functions"]
    (step,) = [function for function in changes if function["name"] == "step"]
    assert step["significant"] and step["after_seconds"] > 2 * step["before_seconds"]
    assert Path("report.html").exists()

    edit("400000", "100000")
    scons()
    scons("-c")
    assert Path("before/runs").is_dir() and not Path("report.diff.txt").exists()


def test_baseline_may_be_another_profile():
    write(BUILD % "baseline='old.prof'" + "env.Profile('old', program=prog)", "main.c", "step.c")
    scons("report.diff.txt")
    assert "step" in Path("report.diff.txt").read_text()


def test_missing_baseline():
    write(BUILD % "baseline='nowhere'", "main.c", "step.c")
    assert "nowhere" in error_line(scons(status=2))


def test_trial_builds_apart_and_finds_the_gain():
    write(BUILD % "try_flags=['-UROUNDS -DROUNDS=1000', '-O1'], repeat=3", "main.c", "step.c")
    sources = files()
    scons("profile=1", "prog")
    own = Path("prog").read_bytes()
    with steady_clock():
        done = scons("profile=1", "-j2", env={"CLOCK": "cpu"})
    assert Path("prog").read_bytes() == own
    builds = [path.read_bytes() for path in Path("report.trial").glob("*/prog")]
    assert len(set(builds)) == 3 and b"libsfprof" in own
    assert not any(b"libsfprof" in each for each in builds)
    assert [variant["flags"] for variant in variants()] == ["", "-UROUNDS -DROUNDS=1000", "-O1"]
    assert all(len(variant["seconds"]) == 3 for variant in variants())
    fast = variants()[1]
    assert fast["speedup_max"] >= fast["speedup"] > 2
    assert fast["largest_change"] == 0
    assert Path("report.trial.txt").read_text() in done.stdout

    before = dates("report.*")
    scons("profile=1")
    assert not remade(before, "report.*")
    scons("-c", "profile=1")
    assert files() - {"lib"} == sources


def test_trial_measures_the_change_in_the_output():
    write(
        """
        from sfprof.proj import *
        Program('sfgain', 'Mgain.c')
        Flow('vel', None, 'vellayers n1=50 n2=20')
        Flow('report', 'vel', Profile('gain', output='out', try_flags=['-DGAIN=2.5', '-DGAIN=NAN']))
        """,
        "Mgain.c",
    )
    scons()
    assert [variant["largest_change"] for variant in variants()] == [0, pytest.approx(0.25), None]
    assert {path.name for path in Path().glob("*.rsf@")} == {"vel.rsf@", "out.rsf@"}


def test_trial_needs_a_program_of_this_build():
    write("Environment().Profile('report', program='true', try_flags='-O3')")
    assert "try_flags= needs a program" in error_line(scons(status=2))
