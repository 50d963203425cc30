"""`sfprof record` stands between a user and a command without being felt."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from sources import PROGRAMS

from support.tools import BUILD, RUNTIME, SFPROF, build, record, report, run, sfprof

RECORDER = BUILD / "libexec" / "sfprof-record"


@pytest.fixture(params=[[SFPROF, "record"], [RECORDER, "--no-names"]], ids=["full", "light"])
def recorder(request):
    return [*request.param, "--"]


def test_streams_arguments_and_status_pass_through(recorder):
    script = 'cat; printf "%s|" "$@"; echo oops >&2; exit 7'
    done = run(*recorder, "sh", "-c", script, "sh", "a b", "-o", "'$x'", input="in ", status=7)
    assert (done.stdout, done.stderr) == ("in a b|-o|'$x'|", "oops\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGSEGV])
def test_it_dies_of_the_commands_signal(recorder, number):
    run(*recorder, "sh", "-c", f"kill -{number.value} $$", status=-number)
    assert [process["complete"] for process in report()["processes"]] == [False]


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once_whether_sent_to_it_or_to_its_group(recorder, send):
    command = [*recorder, sys.executable, PROGRAMS / "count_signals.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        assert process.stdout.readline() == b"ready\n"
        send(process.pid, signal.SIGRTMIN + 1)
        assert process.stdout.read() == b"1\n"
    assert process.returncode == 0


def test_a_reader_sees_the_end_when_the_command_closes_its_output(recorder):
    command = [*recorder, "sh", "-c", "exec >&-; read line"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.read() == b""
        assert process.poll() is None


def test_a_script_without_an_interpreter_line_takes_many_arguments(recorder):
    Path("count").write_text("echo $#\n")
    os.chmod("count", 0o755)
    assert run(*recorder, "./count", *["a"] * 50000).stdout == "50000\n"


def test_the_light_recorder_loads_few_libraries():
    needed = re.findall(r"NEEDED +lib(\w+)", run("objdump", "-p", RECORDER).stdout)
    assert sorted(needed) == ["c", "jansson", "z"]


def test_the_light_recorder_passes_on_what_it_cannot_do():
    program = build(PROGRAMS / "graph.c")
    run(RECORDER, "-o", "named", "--", program)
    assert list(Path("named/names").iterdir())
    record(RECORDER, "--no-names", "-o", "inner", "--", program, folder="outer")
    for folder in ("inner", "outer"):
        assert report(folder).function("a")["calls"] == 1100
    assert "unknown option '--wait'" in run(RECORDER, "--wait", status=2).stderr


def test_an_existing_preload_is_kept():
    done = record("sh", "-c", "echo $LD_PRELOAD", env={"LD_PRELOAD": "libm.so.6"})
    assert done.stdout == f"{RUNTIME}:libm.so.6\n"


def test_it_works_from_a_prefix_with_a_space():
    prefix = Path("my tools").resolve()
    for folder in ("bin", "lib"):
        shutil.copytree(BUILD / folder, prefix / folder)
    flags = shlex.split(run(prefix / "bin/sfprof", "flags", "--compile", "--link").stdout)
    run("gcc", "-O2", PROGRAMS / "graph.c", *flags, "-o", "graph")
    run(prefix / "bin/sfprof", "record", "--", "sh", "-c", "./graph; true")
    result = report()
    assert result.function("a")["calls"] == 1100
    assert "dash" in [process["program"] for process in result["processes"]]


def test_a_nested_record_owns_its_processes_and_the_outer_counts_them_once():
    program = build(PROGRAMS / "graph.c")
    record("sh", "-c", f"{program} && {SFPROF} record -o inner -- {program}", folder="outer")
    assert report("inner").function("a")["calls"] == 1100
    for folders in (["outer"], ["outer", "inner"]):
        result = report(*folders)
        assert (result["runs"], result.function("a")["calls"]) == (1, 2200)
        assert result["cpu_seconds"] == pytest.approx(0.43, abs=0.05)


def test_time_that_the_runtime_cannot_see_is_shown_as_unrecorded():
    program = build(PROGRAMS / "graph.c", "-static", counted=False)
    assert "was not recorded" in record(program, folder="alone").stderr
    record("sh", "-c", f"{program}; true")
    assert report().function("<unrecorded>")["self_seconds"] == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize(
    "words, status, cause",
    [
        (["record", "--", "no-such-program"], 127, "cannot run no-such-program: No such file"),
        (["record", "--", "/"], 126, "cannot run /: Permission denied"),
        (["record"], 2, "no command to record"),
        (["record", "-o", "/dev/null/x", "--", "true"], 1, "/dev/null/x"),
        (["record", "--wait", "--", "true"], 2, "unknown option '--wait'"),
        (["report", "--format=pdf"], 2, "unknown format 'pdf'"),
        (["report", "--rank"], 2, "option '--rank' needs a value"),
        (["report", "--rank=1x"], 2, "--rank takes a whole number"),
        (["flags"], 2, "--compile, --link or both"),
        (["repotr"], 2, "unknown command 'repotr'"),
        ([], 2, "no command given"),
    ],
)
def test_misuse_gets_one_line(words, status, cause):
    (line,) = sfprof(*words, status=status).stderr.splitlines()
    assert cause in line
