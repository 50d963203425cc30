"""A program that results depend on stays as it is, and its counted build runs in its place."""

import os
from pathlib import Path

import pytest

from support.scons import contents, scons, workflow, write
from support.tools import report, run

C = ("main.c", "step.c")
START = "from sfprof.proj import *\nenv = Environment(CFLAGS='-O2')\n"
SHARED = "env.SharedLibrary('lib/step', 'step.c'); env.Append(LIBS=['step'], LIBPATH=['lib'])\n"


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize(
    "program",
    [
        "env.Program('prog.exe', ['main.c', 'step.c'])",
        "env.Library('step.c'); env.Program('prog.exe', 'main.c', LIBS='step', LIBPATH='.')",
        SHARED + "project['ENV']['LD_LIBRARY_PATH'] = 'lib'; env.Program('prog.exe', 'main.c')",
        "env.Command('prog.exe', ['main.c', 'step.c'], '$CC $SOURCES -o $TARGET')",
        "env.InstallAs('prog.exe', env.Program('built/prog', ['main.c', 'step.c']))",
    ],
    ids=["objects", "static", "shared", "command", "installed"],
)
def test_counts_and_nothing_stale(program, finished):
    write(f"{START}{program}\nFlow('out.txt', 'prog.exe', './$SOURCE 30', stdin=0)", *C)
    if finished:
        scons()
    before = contents()
    scons("profile=1")
    assert workflow().function("step")["calls"] == 30
    assert before.items() <= contents().items()
    scons("-q")


def test_a_program_is_replaced_where_it_runs_and_not_where_it_is_read():
    flows = """
env.Program('prog.exe', ['main.c', 'step.c'])
Flow('script.txt', 'prog.exe', 'sh run.sh')
Flow('copy.bin', 'prog.exe', 'cat $SOURCE', stdin=0, rsfflow=0)
"""
    write(START + flows, *C)
    write("./prog.exe 7", name="run.sh")
    scons("profile=1")
    assert workflow().function("step")["calls"] == 7
    assert Path("copy.bin").read_bytes() == Path("prog.exe").read_bytes()


def test_a_counted_build_finds_libraries_from_the_originals_origin():
    link = "env.Append(LIBS='step', LIBPATH='lib', RPATH=[Literal(r'\\$$ORIGIN/lib')])"
    link += "; env.Program('prog.exe', 'main.c')"
    write(f"{START}{link}\nFlow('out.txt', 'prog.exe', './$SOURCE 30', stdin=0)", *C)
    os.mkdir("lib")
    run("gcc", "-shared", "-fPIC", "step.c", "-o", "lib/libstep.so")
    scons("profile=1")
    assert workflow().function("main")["calls"] == 1


def test_a_command_that_names_its_own_output_is_not_repeated():
    link = "env.Command('prog.exe', ['main.c', 'step.c'], '$CC $SOURCES -o prog.exe')"
    write(f"{START}{link}\nFlow('out.txt', 'prog.exe', './$SOURCE 30', stdin=0)", *C)
    scons()
    before = contents()
    scons("profile=1")
    assert contents() == before


@pytest.mark.parametrize("words", [[], ["prog"]])
def test_the_result_of_a_plain_command_is_kept_too(words):
    write("Command('out.txt', Program('prog', Glob('*.c')), './$SOURCE 30 > $TARGET')", *C)
    scons()
    before = contents()
    assert "counts is profile/counted/prog" in scons("profile=1", *words).stderr
    assert contents() == before
    scons("-q", "out.txt")
    run("profile/counted/prog")
    assert report().function("step")["calls"] == 100
