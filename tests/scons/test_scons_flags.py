"""profile=1 reaches every compile and link, and nothing else."""

import os
import shutil
from pathlib import Path

import pytest

from support.scons import edit, error_line, files, needs_madagascar, scons, write
from support.tools import PASSIVE, ROOT, profile, profile_flags, report, run

C = ("main.c", "step.c")


def command_for(done, target):
    (line,) = [line for line in done.stdout.splitlines() if f"-o {target} " in line]
    return line.split()


def calls(program="./prog", function="step"):
    return profile(program).function(function)["calls"]


@pytest.mark.parametrize("words", [[], ["profile=0"]])
def test_without_profile_nothing_changes(words):
    write("Program('prog', ['main.c', 'step.c'])", *C)
    plain = scons(site=None).stdout
    made = files()
    assert "is up to date" in scons(*words).stdout
    scons("-c", *words)
    assert scons(*words).stdout == plain
    assert files() == made


def test_rebuilds_in_place_and_back():
    write("Program('prog', ['main.c', 'step.c'], CFLAGS='-O2')", *C)
    scons()
    plain = Path("prog").read_bytes()
    done = scons("profile=1")
    compiling = set(profile_flags("--compile"))
    assert compiling <= set(command_for(done, "step.o"))
    assert set(profile_flags("--link")) <= set(command_for(done, "prog"))
    assert [word for word in command_for(done, "step.o") if word[:2] == "-O"] == ["-O2"]
    assert "is up to date" in scons("profile=1").stdout
    run("./prog")
    assert report().function("step")["calls"] == 100
    scons()
    assert Path("prog").read_bytes() == plain


@pytest.mark.parametrize(
    "text",
    [
        "env.Replace(CC='gcc', CCFLAGS='', CFLAGS='-O2 -x c', LINKFLAGS='', LIBS=[]); PROGRAM)",
        "PROGRAM, CC='clang', CCFLAGS='-O2', LINKFLAGS=[])",
        "PROGRAM, CC='mpicc', LINK='mpicc')",
        "PROGRAM, CC='./othercc')",
        "PROGRAM, CCFLAGS='-fsanitize=address', LINKFLAGS='-fsanitize=address')",
        "PROGRAM, CCFLAGS='-O2 -fomit-frame-pointer -g0', LINKFLAGS=['-s'])",
        "env['CCCOM'] = '$CC -c $SOURCE -o $TARGET'; env.Tool('link'); PROGRAM)",
        "env['CCCOM'] += ' && echo done'; env['LINKCOM'] += ' | cat'; PROGRAM)",
        "env['REAL'] = env['CCCOM']; env['CCCOM'] = '$REAL'; PROGRAM)",
        "env.Replace(MAXLINELENGTH=10, **{name: '${TEMPFILE(%r)}' % env[name]"
        " for name in ['CCCOM', 'LINKCOM']}); PROGRAM)",
        "env = DefaultEnvironment().Clone(); PROGRAM)",
        "env.Command('prog', ['main.c', 'step.c'], '$CC -O2 $SOURCES -o $TARGET')",
        "env.Program('prog', ['steps.cc', 'step.c'])",
        "env.Program('prog', ['main.c', env.Library('step.c')])",
        "env.SharedLibrary('step.c'); env.Program('prog', 'main.c', LIBS='step', LIBPATH='.',"
        " RPATH=Dir('.').abspath, SFPROF_DISABLE=True)",
        "VariantDir('a b', '.', duplicate=0); env.Program('prog', ['a b/main.c', 'a b/step.c'])",
    ],
)
def test_counts_survive(text):
    program = "env.Program('prog', ['main.c', 'step.c']"
    write(f"env = Environment()\n{text.replace('PROGRAM', program)}", *C, "steps.cc", "othercc")
    scons("profile=1")
    assert calls() == 100


@pytest.mark.parametrize(("level", "expected"), [("", ["-O2"]), ("-O0", ["-O0"]), ("-g", [])])
def test_a_compiler_that_optimises_unless_given_g_goes_on_optimising(level, expected):
    write(f"Program('prog', ['main.c', 'step.c'], CC='./othercc', CFLAGS={level!r})", *C, "othercc")
    edit("Other C", "Intel(R) oneAPI", "othercc")
    assert [
        word for word in command_for(scons("profile=1"), "step.o") if word[:2] == "-O"
    ] == expected


@pytest.mark.parametrize(
    "reading",
    [
        "chosen = ARGUMENTS.get('profile')",
        "chosen = dict(ARGLIST)['pro' + 'file']",
        "v = Variables(None, ARGUMENTS); v.Add('profile')\n"
        "chosen = Environment(variables=v)['profile']",
        "import sys; sys.path.append('.'); from helper import chosen",
        "chosen = SConscript('SConscript')",
    ],
)
def test_a_build_with_a_profile_argument_of_its_own_is_left_alone(reading):
    write("from SCons.Script import ARGUMENTS\nchosen = ARGUMENTS['profile']", name="helper.py")
    write("chosen = ARGUMENTS['profile']; Return('chosen')", name="SConscript")
    write(f"{reading}\nprint('got', chosen)\nProgram('prog', ['main.c', 'step.c'])", *C)
    done = scons("profile=release")
    assert "got release" in done.stdout and "-pg" not in done.stdout and done.stderr == ""


def test_the_runtime_comes_before_the_users_libraries():
    write(f"""
        team = Object('team.o', '{ROOT}/tests/analyzer/programs/teams.c', CFLAGS='-O2 -fopenmp')
        Program('prog', team, LIBS=['gomp', 'pthread', 'c'])
    """)
    scons("profile=1")
    run("./prog", 0, 0.2, 0.2, env=PASSIVE)
    assert report().function("main")["total_seconds"] == pytest.approx(0.4, abs=0.06)


def test_fortran():
    write(
        "Program('prog', ['fixed.f', 'advance.f90'], F90FLAGS='-O2', FORTRANFLAGS='-O2')",
        "fixed.f",
        "advance.f90",
    )
    scons("profile=1")
    assert calls(function="advance") == 100


@pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")
def test_nvcc():
    write(
        "import os\nEnvironment(ENV=dict(os.environ)).Program('prog', ['main.c', 'step.c'],"
        " CC='nvcc', CFLAGS='--x=cu', LINKFLAGS='')",
        *C,
    )
    scons("profile=1")
    assert calls(function="step(double)") == 100


def test_cc_and_linkflags_show_pg_but_are_probed_and_saved_without():
    write(
        """
        saved = Variables('config.py')
        saved.AddVariables(('CC', ''), ('LINKFLAGS', ''))
        env = Environment(variables=saved)
        print('expanded:', env.subst('$CC / $LINKFLAGS'), env['CC'] == 'gcc')
        probes = Configure(env)
        assert probes.CheckFunc('puts')
        env = probes.Finish()
        saved.Save('config.py', env)
        env.Program('prog', ['main.c', 'step.c'])
        """,
        *C,
    )
    assert "expanded: gcc -pg / -pg True" in scons("profile=1").stdout
    assert "gcc -o" in Path("config.log").read_text()
    assert "-pg" not in Path("config.log").read_text() + Path("config.py").read_text()
    assert calls() == 100


def test_disabled_target_is_not_even_rebuilt():
    write("Program('prog', ['main.c', 'step.c'], SFPROF_DISABLE=True)", *C)
    scons()
    assert "is up to date" in scons("profile=1").stdout


@pytest.mark.parametrize("words", [[], ["profile=1"]])
def test_remarks_are_fresh_and_cleaned(words):
    write("Program('prog', ['main.c', 'step.c'], CFLAGS='-O2')", *C)
    before = files()
    scons("profile=1")
    remarks = Path("step.o.vec").read_text()
    assert "step.c" in remarks
    os.unlink("step.o")
    scons("profile=1")
    assert Path("step.o.vec").read_text() == remarks
    scons("-c", *words)
    assert files() == before


def test_installing_warns_once():
    write("Install('bin', Program('a', Glob('*.c')) + Program('b', Glob('*.c')))", *C)
    assert scons("profile=1").stderr.count("installing profiled programs") == 1
    assert scons().stderr == ""


@pytest.mark.parametrize(
    ("keywords", "words", "cause"),
    [
        ("", ["profile=yse"], "profile=yse"),
        ("", ["profile="], "profile=1"),
        ("CC='./deafcc'", ["profile=1"], "deafcc does not count calls"),
        ("LINKFLAGS='-static'", ["profile=1"], "-static cannot be profiled"),
    ],
)
def test_refusals(keywords, words, cause):
    write(f"Program('prog', ['main.c', 'step.c'], {keywords})", *C, "othercc")
    os.rename("othercc", "deafcc")
    done = scons(*words, status=2)
    assert cause in error_line(done)
    assert len(done.stderr.splitlines()) == 1
    assert not Path("prog").exists()


def test_unsupported_target_stops_only_a_build_that_wants_it():
    write("Program('prog', Glob('*.c')); Program('other', Glob('*.c'), LINKFLAGS='-static')", *C)
    scons("profile=1", "prog")
    assert calls() == 100


@needs_madagascar
def test_debug_environment_gets_its_optimisation_back():
    write(
        """
        import os, sys
        sys.dont_write_bytecode = True
        sys.path.append(os.environ['RSFSRC'] + '/framework')
        import bldutil
        env = bldutil.Debug().Clone(PROGPREFIX='')
        env.Append(CFLAGS=' -Wshadow')
        env.Program('prog', ['main.c', 'step.c'])
        """,
        *C,
    )
    assert "-O2" not in command_for(scons(), "step.o")
    assert "-O2" in command_for(scons("profile=1"), "step.o")
    assert calls() == 100
    edit("-Wshadow", "-O1")
    assert "-O2" not in command_for(scons("profile=1"), "step.o")
