"""profile=1 records a project's Flows, and runs no more of them than it must."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.scons import (
    SITE,
    dates,
    edit,
    environment,
    files,
    flows,
    remade,
    samples,
    scons,
    workflow,
    write,
)
from support.tools import report, run

PROJECT = """
from sfprof.proj import *
Flow('vel', None, 'vellayers n1=40 n2=40')
Flow('wav', None, 'rickerwav n1=100 d1=0.0005')
Flow('shot', 'vel wav', 'fdtd2d wav=${SOURCES[1]} nt=100 | tee')
Alias('shots', 'shot.rsf')
End()
"""
ALL = {"vel.rsf", "wav.rsf", "shot.rsf"}


@pytest.fixture
def finished():
    """The dates of a project that a plain scons has built."""
    write(PROJECT)
    scons()
    return dates()


def test_records_every_flow_and_leaves_the_project_as_it_was(finished):
    data = samples("shot.rsf")
    done = scons("profile=1", "-j2")
    assert "3 finished Flows will run again" in done.stderr
    assert set(flows()) == ALL
    assert {"sffdtd2d", "tee"} <= set(flows()["shot.rsf"])
    assert Path("profile/workflow.txt").read_text() in done.stdout
    assert Path("profile/workflow.html").exists()
    assert samples("shot.rsf") == data

    before = dates()
    scons()
    assert scons("profile=1").stderr == ""
    assert not remade(before)
    assert set(flows()) == ALL


def test_commands_are_echoed_as_without_it():
    write(PROJECT)
    plain = scons("-n").stdout
    done = scons("profile=1")
    assert "> shot.rsf\n" in plain and done.stdout.startswith(plain) and done.stderr == ""


@pytest.mark.parametrize("plain_first", [False, True])
def test_only_what_changed_runs_again(plain_first):
    write(PROJECT)
    scons("profile=1")
    edit("nt=100", "nt=90")
    if plain_first:
        scons()
    before = dates()
    scons("profile=1")
    assert remade(before) == (set() if plain_first else {"shot.rsf"})
    assert workflow()["runs"] == 3
    assert any("nt=90" in flow["command"] for flow in workflow()["flows"])


def test_outdated_recording_is_left_out():
    write(PROJECT)
    scons("profile=1")
    edit("nt=100", "nt=90")
    scons()
    scons("profile=1", "vel.rsf")
    assert set(flows()) == {"vel.rsf", "wav.rsf"}


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("shot.rsf", {"shot.rsf"}),
        ("shots", {"shot.rsf"}),
        (".", ALL),
        ("profile/workflow.html", ALL),
    ],
)
def test_naming_a_target_limits_it(finished, target, expected):
    scons("profile=1", target)
    assert set(flows()) == expected and not remade(finished)


def test_dry_run_says_how_many_and_runs_none(finished):
    done = scons("-n", "profile=1")
    assert "3 finished Flows" in done.stderr and done.stdout.count("aside: ") == 3
    assert not remade(finished) and not Path("profile").exists()


def test_cleaning_keeps_the_users_own_files():
    write(PROJECT)
    write("mine", name="profile/notes.txt")
    before = files()
    scons("profile=1")
    scons("-c", "profile=1")
    assert files() == before


def test_failed_rerun_is_reported_and_tried_again():
    write(PROJECT.replace("| tee", "> /dev/null && test ! -e broken"))
    scons()
    Path("broken").touch()
    done = scons("profile=1", status=2)
    assert set(flows()) == ALL and "shot.rsf" in Path("profile/workflow.txt").read_text()
    assert Path("profile/workflow.txt").read_text() in done.stdout
    os.unlink("broken")
    assert "1 finished Flow will run" in scons("profile=1").stderr


def test_interrupted_build_is_reported():
    write(PROJECT + "Flow('slow', 'shot', 'sh -c \": > started; exec sleep 100\"')")
    build = subprocess.Popen(
        ["scons", f"--site-dir={SITE}", "profile=1"],
        env={**os.environ, **environment()},
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    while not Path("started").exists() and build.poll() is None:
        time.sleep(0.05)
    os.killpg(build.pid, signal.SIGINT)
    assert build.wait() == 2
    assert set(flows()) == ALL | {"slow.rsf"}


def test_local_programs_get_counts_in_flows_that_run_in_place():
    write(
        PROJECT + "Program('Mgain.c'); Flow('loud', 'vel Mgain.exe', './${SOURCES[1]}')", "Mgain.c"
    )
    scons("profile=1")
    assert workflow().function("gain_trace")["calls"] == 40
    assert not {"gmon.out", "sfprof.data"} & files()
    scons("-q")


def test_awkward_folder_and_a_spawn_of_the_users_own(monkeypatch):
    os.mkdir("it's $a b;")
    monkeypatch.chdir("it's $a b;")
    more = """
usual = project['SPAWN']
project['SPAWN'] = lambda *words: print('spawned') or usual(*words)
Program('Mgain.c')
Flow(['two words'], 'vel Mgain.exe', './${SOURCES[1]}')
Flow(['a report'], ['two words'], Profile('Mgain', output=['more words']))
"""
    write(PROJECT + more, "Mgain.c")
    done = scons("profile=1")
    assert set(flows()) == ALL | {"two words.rsf", "a report.rsf"}
    assert workflow().function("gain_trace")["calls"] == 80
    assert len(samples("more words.rsf")) == 40 * 40 * 4
    assert "> vel.rsf\nspawned\n" in done.stdout


@pytest.mark.parametrize("decider", ["timestamp-newer", "timestamp-match", "MD5-timestamp"])
def test_recordings_last_under_any_decider(decider):
    write(PROJECT + f"project.Decider({decider!r})")
    for _ in range(3):
        assert scons("profile=1").stderr == ""
        assert set(flows()) == ALL


def test_a_reader_that_leaves_early(finished):
    done = run("sh", "-c", f"scons -Q --site-dir={SITE} profile=1 | head -1", env=environment())
    assert "Traceback" not in done.stderr and "Error" not in done.stderr
    assert set(flows()) == ALL


def test_a_flows_recording_is_whole_by_itself():
    write(
        PROJECT + "Program('Mgain.c'); Flow('loud', 'vel Mgain.exe', './${SOURCES[1]}')", "Mgain.c"
    )
    scons("profile=1")
    assert not [name for name in files("profile") if Path("profile", name).is_symlink()]
    run("cp", "-r", "profile/flows/loud.rsf.prof", "before")
    scons("-c", "profile=1")
    assert report("before").function("gain_trace")["calls"] == 40
