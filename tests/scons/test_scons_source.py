"""source=DIR gives installed programs lines and call counts, and never makes a result."""

import os
from pathlib import Path

import pytest

from support.package import Package
from support.scons import (
    contents,
    edit,
    environment,
    error_line,
    read_report,
    scons,
    workflow,
    write,
)
from support.tuning import steady_clock, tuned

START = "from sfprof.proj import *\n"


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return Package(tmp_path_factory.mktemp("package"))


def build(package, *words, tree=None, **options):
    path = f"{package.prefix}/bin:{environment()['PATH']}"
    source = [f"source={tree or package.tree}"] if "profile=1" in words else []
    return scons(*words, *source, env={**package.variables, "PATH": path}, **options)


def warnings(done):
    return [line for line in done.stderr.splitlines() if "warning" in line]


def counted(report):
    """The calls of scale(), by the program or library that holds it."""
    rows = (row for row in report["functions"] if row["name"] == "scale")
    return {os.path.basename(row["module"]): row["calls"] for row in rows if row["calls"]}


@pytest.mark.parametrize("finished", [False, True])
def test_lines_and_counts_and_nothing_stale(package, finished):
    write(START + "for name in 'static', 'shared': Flow(name + '.txt', None, name)")
    if finished:
        build(package)
    before = contents()
    assert warnings(build(package, "profile=1")) == []
    assert counted(workflow()) == {"sfstatic": 10, "libdyn.so.1": 10}
    files = {row["file"] for row in workflow()["functions"] if row["name"] == "scale"}
    assert files == {f"{package.tree}/core/scale.c"}
    assert before.items() <= contents().items()
    build(package, "-q")
    assert "aside" not in build(package, "profile=1").stdout
    assert len(counted(workflow())) == 2
    build(package, "-c", "profile=1")
    assert not os.path.exists("profile")


# Makes each build and each run aside cost the scons process half a second of CPU time.
COSTLY = """
import time
from sfprof.isolation.aside import Workspace
from sfprof.rebuild.builds import Builds

def costly(method):
    def call(*words, **options):
        print('costly', method.__name__)
        until = time.process_time() + 0.5
        while time.process_time() < until:
            pass
        return method(*words, **options)
    return call

Builds.counted, Workspace.run = costly(Builds.counted), costly(Workspace.run)
"""


@pytest.mark.parametrize("command", ["'static'", "Profile('sfstatic')"])
def test_builds_and_runs_aside_are_not_the_time_of_scons_itself(package, command):
    write(START + COSTLY + f"Flow('a', None, {command})")
    said = build(package, "profile=1").stdout
    assert "costly counted" in said and "costly run" in said
    assert counted(workflow()) == {"sfstatic": 10}
    assert 0 < workflow()["scons"]["flow_seconds"] < 0.1


def test_a_tree_that_differs_is_named_and_makes_no_result(package):
    tree = package.copy()
    edit('"%d\\n", total', '"%d\\n", -total', name=tree / "apps/total.cc")
    flows = """
Flow('quiet.txt', None, 'cxx | wc -l')
Flow('both.txt', None, 'static > /dev/null && cxx')
"""
    write(START + flows)
    build(package, "profile=1")
    assert set(counted(workflow())) == {"sfstatic", "sfcxx"}
    os.unlink("both.txt")
    for _ in range(2):
        done = build(package, "profile=1", tree=tree)
        (line,) = warnings(done)
        assert f"{tree} differs from the installed sfcxx" in line and "both.txt" in line
        assert Path("both.txt").read_text() == "90\n"
        assert counted(workflow()) == {"sfstatic": 10}
        assert len(workflow()["flows"]) == 2
    assert "aside" not in done.stdout


def test_a_flow_that_cannot_be_compared_keeps_the_installed_program(package):
    flows = f"""
Flow('random.txt', None, 'static > /dev/null && head -c 16 /dev/urandom')
Flow('away.txt', None, 'static | tee {Path.cwd()}-log')
Flow('steady.txt', None, 'shared')
"""
    write(START + flows)
    lines = warnings(build(package, "profile=1"))
    assert len(lines) == 2
    assert "random.txt" in lines[0] and "differs from run to run" in lines[0]
    assert "away.txt" in lines[1] and "cannot run aside" in lines[1]
    assert counted(workflow()) == {"libdyn.so.1": 10}
    assert len(workflow()["flows"]) == 3


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("SConstruct", "no_such_name", "NameError: name 'no_such_name' is not defined"),
        ("SConstruct", "", "builds none of the installed programs"),
        ("core/scale.c", "#error broken", "compiling scale.c failed"),
    ],
)
def test_a_tree_that_fails_loses_nothing(package, name, text, cause):
    tree = package.copy()
    write(text, name=tree / name)
    write(START + "Flow('a.txt', None, 'static'); Flow('b.txt', None, 'static | cat')")
    (line,) = warnings(build(package, "profile=1", tree=tree))
    assert cause in line
    assert len(workflow()["flows"]) == 2 and Path("a.txt").read_text() == "90\n"


def test_a_tree_that_stops_being_readable_leaves_the_counts(package):
    tree = package.copy()
    write(START + "Flow('a.txt', None, 'static')")
    build(package, "profile=1", tree=tree)
    (tree / "SConstruct").unlink()
    (line,) = warnings(build(package, "profile=1", tree=tree))
    assert "has no SConstruct" in line and counted(workflow()) == {"sfstatic": 10}


def test_an_interruption_stops_all_runs_aside(package):
    tree = package.copy()
    write("import os, time; os.kill(os.getppid(), 15); time.sleep(600)", name=tree / "SConstruct")
    write(START + "Flow('a.txt', None, 'static')")
    build(package)
    done = build(package, "profile=1", tree=tree, status=2)
    assert "interrupted" in error_line(done) and "aside" not in done.stdout


@pytest.mark.parametrize("keywords, calls", [("repeat=2", 20), ("output='out.txt'", 10)])
def test_profile(package, keywords, calls):
    write(START + f"Flow('report', None, Profile('sfstatic', {keywords}))")
    build(package)
    assert counted(read_report()) == {}
    output = contents().get("out.txt")
    build(package, "profile=1")
    assert counted(read_report()) == {"sfstatic": calls}
    assert contents().get("out.txt") == output
    build(package, "-q")
    assert "aside" not in build(package, "profile=1").stdout

    tree = package.copy()
    edit("2", "3", name=tree / "core/gain.txt")
    (line,) = warnings(build(package, "profile=1", tree=tree))
    assert "differs from the installed sfstatic" in line
    assert counted(read_report()) == {}
    assert contents().get("out.txt") == output


@pytest.mark.parametrize("name", ["shared", "fortran"])
def test_tuning_reaches_a_library_of_an_installed_program(package, name):
    flow = f"Flow('out.txt', None, '{name}')"
    write(f"{START}project['ENV']['SCALE_SLOWLY'] = '1'\n{flow}")
    state = package.state()
    with steady_clock():
        assert "`scons tune=1 source=DIR`" in build(package, "tune=1", "try=-DQUICK").stdout
        build(package, "tune=1", f"source={package.tree}", "try=-DQUICK")
    (choice,) = tuned()["choices"]
    assert choice["program"] == f"sf{name}" and "-DQUICK" in choice["flags"]
    assert package.state() == state

    # Only the tuned build is left to make it.
    os.unlink("out.txt")
    Path(choice["build"]).write_text("#!/bin/sh\necho tuned")
    build(package, "fast=1")
    assert Path("out.txt").read_text() == "tuned\n"
    Path(choice["build"]).unlink()
