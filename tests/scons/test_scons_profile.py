"""Profile() as a plain builder and inside a Flow."""

import os
import shutil
from pathlib import Path

import pytest

from support.scons import (
    dates,
    edit,
    environment,
    error_line,
    files,
    needs_madagascar,
    read_report,
    remade,
    samples,
    scons,
    write,
)
from support.tools import run

REPORTS = {"report.rsf", "report.flat.txt", "report.graph.txt", "report.json", "report.html"}

BUILDER = """
env = Environment(CFLAGS='-O2')
prog = env.Program('prog', ['main.c', 'step.c'])
env.Profile('report', program=prog, args='30')
"""

FLOW = """
from sfprof.proj import *
Flow('vel', None, 'VELLAYERS n1=50 n2=20')
Flow('report', 'vel', Profile(%s))
Program('sfgain', 'Mgain.c')
End()
"""


@pytest.fixture(params=[False, pytest.param(True, marks=needs_madagascar)], ids=["small", "rsf"])
def project(request):
    """Writes a project round a Profile(), and gives the scons that builds it."""

    def make(arguments, more=""):
        maker = "spike mag=1.5" if request.param else "vellayers"
        write((FLOW % arguments).replace("VELLAYERS", maker) + more, "Mgain.c")
        return lambda *words, **options: scons(*words, madagascar=request.param, **options)

    return make


def programs():
    return [Path(process["program"]).name for process in read_report()["processes"]]


def test_builder_makes_real_targets():
    write(BUILDER, "main.c", "step.c")
    sources = files()
    scons("profile=1", "-j2")
    assert files() >= REPORTS
    assert read_report().function("step")["calls"] == 30
    before = dates("*")
    assert "sfprof record" not in scons("profile=1").stdout
    assert not remade(before, "report.*")

    os.unlink("report.html")
    assert "sfprof record" not in scons("profile=1").stdout
    assert Path("report.html").exists()

    edit("'30'", "'40'")
    scons("profile=1")
    assert (read_report()["runs"], read_report().function("step")["calls"]) == (1, 40)
    shutil.rmtree("report.prof")
    assert "sfprof record" in scons("profile=1").stdout
    scons("-c", "profile=1")
    assert files() == sources


def test_without_profile_only_counts_are_missing():
    write(BUILDER.replace("'30'", "'1000'"), "main.c", "step.c")
    scons()
    hottest = read_report()["functions"][0]
    assert (hottest["name"], hottest["calls"]) == ("step", None)
    assert not Path("profile").exists()


def test_dry_run_makes_nothing():
    write(BUILDER, "main.c", "step.c")
    before = files()
    assert "prog 30" in scons("-n", "profile=1").stdout
    assert files() == before


def test_listed_arguments_arrive_intact(tmp_path, monkeypatch):
    (tmp_path / "a b").mkdir()
    monkeypatch.chdir("a b")
    words = ["1", "two  words", "$HOME", "it's", '"; | &', "*"]
    write(BUILDER.replace("'30'", f"{words!r}, output=['said it.txt']"), "main.c", "step.c")
    scons("profile=1")
    assert Path("said it.txt").read_text().splitlines() == words


def test_builder_in_a_subfolder():
    write(BUILDER.replace("=prog", "='prog'"), "main.c", "step.c", name="src/SConscript")
    write("SConscript('src/SConscript', variant_dir='out', duplicate=0)")
    scons("profile=1")
    assert read_report("out/report.json").function("step")["calls"] == 30


def test_what_is_said_of_the_reports_reruns_the_program():
    write(BUILDER + "Depends('report.rsf', 'table')", "main.c", "step.c")
    write("1", name="table")
    scons()
    write("2", name="table")
    assert "sfprof record" in scons().stdout


def test_flow_finds_a_program_declared_further_down(project):
    build = project("'gain'")
    build("profile=1")
    assert read_report().function("gain_trace")["calls"] == 20
    assert {name for name in files() if "rsf" in Path(name).suffix} == {
        "vel.rsf",
        "vel.rsf@",
        "report.rsf",
    }
    edit("GAIN 2", "GAIN 3", "Mgain.c")
    assert "sfprof record" in build("profile=1").stdout
    edit("n2=20", "n2=25")
    build("profile=1")
    assert read_report().function("gain_trace")["calls"] == 25


def test_output_feeds_later_flows_and_is_cleaned(project):
    more = "Flow('last', 'twice sfgain.exe', './${SOURCES[1]}')\n"
    more += "Flow('plain', 'vel sfgain.exe', './${SOURCES[1]} | ./${SOURCES[1]}')"
    build = project("'gain | tee | sfgain.exe', output='twice'", more)
    build("-j2")
    assert samples("twice.rsf") == samples("plain.rsf") != samples("last.rsf")
    assert programs().count("sfgain.exe") == 2
    build("-c")
    assert files() - {".librsf"} == {"SConstruct", "Mgain.c"}


def test_program_on_the_shells_path(project, tmp_path):
    build = project("'elsewhere'")
    write("#!/bin/sh\ncat\n", name="bin/elsewhere")
    os.chmod("bin/elsewhere", 0o755)
    build(env={"PATH": f"{tmp_path}/bin:{environment()['PATH']}"})
    assert "cat" in programs()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("'gain'", "'gian'"), "no program gian"),
        (("'gain'", "'./gian'"), "./gian is neither"),
        (("'gain'", "'gain fail=3'"), "`gain fail=3` failed with status 3"),
        (("'Mgain.c'", "'Mgain.c', CFLAGS='-no-such-flag'"), "Mgain.o"),
    ],
)
def test_failure_leaves_no_report(project, change, cause):
    build = project("'gain', output='out'")
    build("profile=1")
    edit(*change)
    assert cause in error_line(build("profile=1", status=2))
    assert not REPORTS & files()
    edit(*reversed(change))
    build("profile=1")
    assert read_report().function("gain_trace")["calls"] == 20
    assert not Path("report.prof.partial").exists()


def test_mistyped_program_costs_no_run(project):
    build = project("'gain', output='out'")
    build()
    edit("'gain'", "'gian'")
    build(status=2)
    edit("'gian'", "'gain'")
    assert "sfprof record" not in build().stdout
    assert files() >= REPORTS


def test_failed_run_keeps_its_recording(project):
    project("'gain fail=3', output='out'")("profile=1", status=2)
    assert read_report("profile/workflow.json").function("gain_trace")["calls"] == 3
    assert not {"out.rsf", "out.rsf@", "report.prof"} & files()


def test_up_to_date_flows_are_not_run_again(project):
    build = project("'gain'")
    build()
    before = dates()
    assert "again" not in build("profile=1").stderr
    assert remade(before) == {"report.rsf"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("''", "takes a command"),
        ("'gain', repeat=0", "repeat=0"),
        ("'gain', fail_above=5", "needs a baseline"),
        ("'gain', baseline='old', fail_above='5%'", "not a percentage"),
        ("'gain', try_flags=[3]", "not a string of flags"),
        ("'gain', output='report'", "report.rsf is the report"),
        ("'gain') + (' n=1'", "whole command"),
    ],
)
def test_misuse(arguments, cause):
    write(FLOW % arguments)
    assert cause in error_line(scons(status=2))


@needs_madagascar
def test_madagascar_reads_the_report():
    write(
        """
        from rsf.proj import *
        Flow('data', None, 'spike n1=200 n2=100 | noise seed=1')
        Flow('report', 'data', Profile('dip rect1=10 rect2=10'))
        Flow('hottest', 'report', 'window n1=1 n2=1')
        """
    )
    scons(madagascar=True)
    tools = Path(os.environ["RSFROOT"], "bin")
    assert "n2=5" in run(tools / "sfin", "report.rsf").stdout
    with open("hottest.rsf") as header:
        shown = run(tools / "sfdisfil", "number=n", stdin=header).stdout
    assert float(shown) == pytest.approx(read_report()["functions"][0]["self_seconds"], rel=0.01)
