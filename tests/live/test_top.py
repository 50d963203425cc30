"""sfprof top, on a real terminal and without one."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.scons import contents
from support.tools import ROOT, SFPROF, record, run, sfprof


@contextlib.contextmanager
def recording(*words, options=()):
    """Until the program has done its work, and idles."""
    with subprocess.Popen([SFPROF, "record", *options, "--", *words]) as recorder:
        try:
            while not os.path.exists("worked"):
                assert recorder.poll() is None
                time.sleep(0.05)
            yield recorder
        finally:
            Path("stop").touch()


def row(text, word):
    (found,) = (line.split() for line in text.splitlines() if word in line)
    return found


def test_without_a_terminal_it_prints_one_view_and_writes_nothing(steady):
    record("false", folder="sfprof.data", status=1)
    sfprof("record", "--flow=bad.rsf", "--", "false", status=1)
    sfprof("record", "--flow=good.rsf", "--", "true")
    with recording("sh", "-c", "./steady | cat", options=["--flow=shot.rsf"]):
        before = sorted(Path("sfprof.data").rglob("*"))
        text = sfprof("top").stdout
        assert sorted(Path("sfprof.data").rglob("*")) == before
    assert "\033" not in text and "Flows: 1 done, 1 failed, 1 running" in text
    assert row(text, "shot.rsf")[1:] == ["shot.rsf:", "steady", "|", "cat"]
    assert float(row(text, "hot_loop")[0]) == pytest.approx(0.45, abs=0.1)
    assert text.index("hot_loop") < text.index("warm_loop")
    assert re.search(r"(?m)^ +\d\.\d +\d+ +5\d\.\d MB +5\d\.\d MB +\d+  steady$", text), text
    assert row(text, "steady.c:")[:2] == ["50.0", "MB"] and " sh -c" not in text

    text = sfprof("top").stdout
    assert ": 0 of " in text and "2 done, 1 failed, 0 running" in text and "hot_loop" in text


def test_a_killed_process_is_not_running(steady):
    with recording(steady, options=["--flow=shot.rsf"]) as recorder:
        os.kill(int(re.search(r"(\d+)  steady\n", sfprof("top").stdout)[1]), signal.SIGKILL)
        recorder.wait()
    before = contents()
    assert "0 of 1 process running\nFlows: 0 done, 1 failed, 0 running" in sfprof("top").stdout
    assert contents() == before


def test_a_process_on_another_host_runs_while_its_file_is_fresh(steady):
    with recording(steady):
        shutil.copytree("sfprof.data", "copy")
    (path,) = Path("copy").glob("*.sfp")
    path.rename(path.with_name("other-" + path.name))
    assert "1 of 1 process running" in sfprof("top", "copy").stdout
    old = sfprof("top", ROOT / "tests/analyzer/format-1/recording").stdout
    assert "0 of 12 processes running" in old


def test_a_big_recording_is_read_in_part_and_says_so(steady):
    with recording(steady):
        sfprof("record", "--no-names", "--", "sh", "-c", "for i in $(seq 450); do /bin/true; done")
        text = sfprof("top").stdout
    assert re.search(r": 1 of 4\d\d processes running\nThe newest 40\d processes: ", text), text
    assert "hot_loop" in text and "<unrecorded>" not in text


def test_bad_input():
    assert "No such file or directory; name the folder" in sfprof("top", status=1).stderr
    for words in (["--interval=0"], ["--interval=x"], ["--interval"], ["a", "b"], ["--fast"]):
        assert len(sfprof("top", *words, status=2).stderr.splitlines()) == 1
    os.makedirs("profile/flows/a.prof/runs")
    Path("profile/flows/a.prof/cut.sfp").write_text("SFPROF\r\n" + "x" * 200)
    Path("profile/flows/a.prof/runs/cut.json").write_text("{")
    os.mkfifo("profile/flows/pipe.sfp")
    assert sfprof("top").stdout.startswith("profile: 0 of 1 process running")


def test_it_follows_the_recording_and_users_text_stays_text(steady, screen):
    os.mkdir("sfprof.data")
    screen.enter("sfprof top --interval=0.1")
    screen.shows("nothing has been recorded yet")
    title = screen.state("pane_title")
    awkward = "a\033]2;title\a\x9b2J\nb\udcff 地震" + "x" * 300
    with recording(steady, awkward, options=[f"--flow={awkward}"]):
        rows = screen.shows("1 running", "hot_loop", "warm_loop", "a ]2;title")
        assert rows[0].startswith("sfprof.data: 1 of 1") and screen.state("pane_title") == title
        assert "\x9b" not in sfprof("top").stdout
        screen.tmux("resize-window", "-x", 40, "-y", 8)
        screen.until(lambda rows: rows[0].startswith("sfprof.data") and "running Flow" in rows[4])
    screen.shows("1 done, 0 failed, 0 running")


@pytest.mark.parametrize("ending", ["q", "C-c", "C-z", "SIGTERM", "removal"])
def test_the_terminal_is_given_back(screen, ending):
    record("true")
    # bash puts the modes back itself after a signal, and sh does not.
    script = "trap : INT; stty -g >before; sfprof top --interval=0.1; stty -g >after"
    screen.enter("sfprof top" if ending == "C-z" else f"sh -c '{script}'")
    screen.shows("0 of 1 process running")
    assert not screen.is_as_new()
    if ending == "SIGTERM":
        found = run("pgrep", "--session", screen.state("pane_pid"), "--exact", "sfprof").stdout
        os.kill(int(found), signal.SIGTERM)
    elif ending == "removal":
        shutil.rmtree("sfprof.data")
        screen.shows("sfprof: sfprof.data: No such file")
    else:
        screen.press(ending)
    screen.prompts()
    assert screen.is_as_new()
    if ending == "C-z":
        screen.enter("fg")
        screen.shows("0 of 1 process running")
    else:
        assert Path("after").read_text() == Path("before").read_text()
