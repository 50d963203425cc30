"""Each example does what it says, on a copy."""

import shutil
from pathlib import Path

import pytest

from support.scons import (
    RSFROOT,
    environment,
    files,
    needs_madagascar,
    read_report,
    scons,
    workflow,
)
from support.tools import ROOT, SFPROF, build, report, run


@pytest.fixture
def enter(monkeypatch):
    def copy(name):
        shutil.copytree(ROOT / "user", "user")
        shutil.copytree(ROOT / "examples" / name, f"examples/{name}")
        monkeypatch.chdir(f"examples/{name}")

    return copy


@pytest.mark.parametrize("madagascar", [False, pytest.param(True, marks=needs_madagascar)])
def test_modelling(enter, madagascar):
    enter("modelling")
    scons("profile=1", madagascar=madagascar)
    hottest = read_report()["functions"][0]
    assert (hottest["name"], hottest["calls"]) == ("fd_kernel", 1000)
    assert Path(".librsf").exists() != madagascar


def test_survey(enter):
    enter("survey")
    scons("profile=1", "-j2", env={"OMP_NUM_THREADS": "1"})
    assert len(workflow()["flows"]) == 102
    assert workflow().function("fd_kernel")["calls"] == 100 * 600
    assert len(Path("profile/workflow.txt").read_text().splitlines()) < 80


def test_mpi(enter):
    enter("mpi")
    scons("profile=1")
    assert {process["rank"] for process in read_report()["processes"]} >= {0, 1}
    assert read_report().function("nmoadd")["calls"] == 8000 + 24000


def test_makefile(enter):
    enter("makefile")
    before = files()
    assert "ray_time" in run("make", f"SFPROF={SFPROF}").stdout
    assert report().function("ray_time")["calls"] == 5000
    run("make", "clean")
    assert files() <= before


@needs_madagascar
def test_plot(enter):
    enter("plot")
    scons(madagascar=True)
    assert b"Self time" in Path("Fig/report.vpl").read_bytes()


@needs_madagascar
def test_user_folders_program(enter):
    """Its SConstruct also rebuilds Madagascar's library, so only the program is tested here."""
    enter("userdir")
    library = [f"-I{RSFROOT}/include", f"-L{RSFROOT}/lib", f"-Wl,-rpath,{RSFROOT}/lib", "-ldrsf"]
    build("Mrunrms.c", *library, "-lm", output="sfrunrms")
    command = "sfspike n1=50 n2=7 mag=3 | ./sfrunrms | sfdisfil number=n col=1 | sort -u"
    assert run("sh", "-c", command, env=environment(True)).stdout.split() == ["3"]
