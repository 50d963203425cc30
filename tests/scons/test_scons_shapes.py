"""Every shape of Flow gives the same data recorded, in a workflow and in Profile()."""

import os
import shutil
from pathlib import Path

import pytest

from support.scons import (
    PROGRAMS,
    RSFROOT,
    contents,
    dates,
    edit,
    files,
    flows,
    needs_madagascar,
    read_report,
    remade,
    samples,
    scons,
    write,
)

START = """
import os
from rsf.proj import *
project['ENV'].update({name: os.environ[name] for name in os.environ if name[:5] == 'OMPI_'})
Program('sfgain', 'Mgain.c')
Flow('data', None, 'spike n1=30 n2=8 | noise seed=1')
Flow('filter', None, 'spike n1=3 k1=1,2 nsp=2')
"""

# For each: more targets, the sources, the command, Flow's keywords, and a program that it runs.
SHAPES = {
    "pipe": ("", "data", "window n2=4 | smooth rect1=3", "", "sfsmooth"),
    "and": ("", "data", "attr > attr.txt && spike n1=3", "", "sfattr"),
    "quotes": ("", "data", "math output=\"input*(1 + x1)\" label1='a; $$b'", "", "sfmath"),
    "nostdin": ("", "data", "scale < $SOURCE dscale=2", "stdin=0", "sfscale"),
    "nostdout": ("", "data", "cp $SOURCE $TARGET", "stdin=0, stdout=-1", "sfcp"),
    "nulled": ("", "data", "cp $SOURCE $TARGET", "stdin=0, stdout=0", "sfcp"),
    "several": ("NAME-left", "data", "svd left=${TARGETS[1]} vectors=n", "", "sfsvd"),
    "workdir": ("", "data", "scale dscale=2", "workdir='NAME-dir'", "sfscale"),
    "omp": ("", "data", "smooth rect1=3", "split=[2, 'omp']", "sfsmooth"),
    "mpi": ("", "data", "smooth rect1=3", "split=[2, 'mpi'], np=2", "sfsmooth"),
    "jobs": ("", "data", "smooth rect1=3", "split=[2, 8]", "sfsmooth"),
    "solver": ("", "data", "conjgrad causint mod=$SOURCE niter=2", "", "sfcausint"),
    "local": ("", "data sfgain.exe", "./${SOURCES[1]}", "", "sfgain.exe"),
    "python": ("", "data", 'python3 -c "print(open(0).read())"', "", "python3"),
}

# The same shapes through sfprof.proj, with sfprof's own programs.
SMALL_START = """
from sfprof.proj import *
Program('sfgain', 'Mgain.c')
Flow('data', None, 'vellayers n1=60 n2=60')
"""
MODEL = "fdtd2d nt=40"
SMALL_SHAPES = {
    "pipe": ("", "data", f"cat | {MODEL}", "", "sffdtd2d"),
    "and": ("", "data", "wc -c > size.txt && rickerwav", "", "sfrickerwav"),
    "quotes": ("", "data", f"{MODEL} title=\"a*(1 + b)\" label1='a; $$b'", "", "sffdtd2d"),
    "nostdin": ("", "data", f"{MODEL} < $SOURCE", "stdin=0", "sffdtd2d"),
    "nostdout": ("", "data", f"{MODEL} > $TARGET", "stdout=-1", "sffdtd2d"),
    "nulled": ("", "data", f"{MODEL} > $TARGET && echo done", "stdout=0", "sffdtd2d"),
    "several": ("NAME-left", None, "rickerwav > ${TARGETS[1]} && vellayers", "", "sfrickerwav"),
    "workdir": ("", "data", MODEL, "workdir='NAME-dir'", "sffdtd2d"),
    "jobs": ("", "data", MODEL, "split=[2, 8]", "sffdtd2d"),
    "local": SHAPES["local"],
    "python": SHAPES["python"],
}

either_project = pytest.mark.parametrize(
    ("madagascar", "start", "shapes"),
    [(False, SMALL_START, SMALL_SHAPES), pytest.param(True, START, SHAPES, marks=needs_madagascar)],
    ids=["small", "rsf"],
)


def build(*words, madagascar=True, **variables):
    variables = {"DATAPATH": f"{Path.cwd()}/binaries/", **variables}
    return scons(*words, madagascar=madagascar, env=variables)


def declare(name, shape, profiled=False):
    more, sources, command, keywords, _ = shape
    command = f"Profile({command!r}, output={name!r})" if profiled else repr(command)
    target = f"{name}-report" if profiled else name
    return f"Flow('{target} {more}', {sources!r}, {command}, {keywords})\n".replace("NAME", name)


def ran(program, programs):
    return any(Path(each).name.startswith(program) for each in programs)


@either_project
def test_workflow(madagascar, start, shapes):
    write(start + "".join(declare(*each) for each in shapes.items()), "Mgain.c")
    build("-j2", madagascar=madagascar)
    plain = {name: samples(f"{name}.rsf") for name in shapes}
    before = contents()
    build("-j2", "profile=1", madagascar=madagascar)
    assert contents() == before
    recorded = flows()
    if madagascar:
        recorded["jobs.rsf"] = recorded["jobs__0.rsf"]
    for name, shape in shapes.items():
        assert samples(f"{name}.rsf") == plain[name], name
        assert ran(shape[-1], recorded[f"{name}.rsf"]), name
    build("-j2", "-q", madagascar=madagascar)


@either_project
def test_inside_profile(madagascar, start, shapes):
    both = (
        declare(name, shape) + declare(f"p{name}", shape, True) for name, shape in shapes.items()
    )
    write(start + "".join(both), "Mgain.c")
    build("-j2", madagascar=madagascar)
    for name, shape in shapes.items():
        assert samples(f"p{name}.rsf") == samples(f"{name}.rsf"), name
        report = read_report(f"p{name}-report.json")
        assert report["runs"] == 1
        assert ran(shape[-1], (process["program"] for process in report["processes"])), name
    assert not [name for name in files() if "scratch" in name]


@needs_madagascar
@pytest.mark.parametrize("name", ["workdir", "omp", "mpi", "jobs", "nostdout"])
def test_discarded_output_leaves_nothing(name):
    _, sources, command, keywords, _ = SHAPES[name]
    write(START + f"Flow('report', {sources!r}, Profile({command!r}), {keywords})", "Mgain.c")
    build("-j2")
    left = {Path(name).name for name in files() if name.endswith((".rsf", "@"))}
    assert left == {"data.rsf", "data.rsf@", "filter.rsf", "filter.rsf@", "report.rsf"}


@needs_madagascar
def test_plots_and_a_second_project():
    more = """
Plot('data', 'grey')
Result('wiggles', 'data', 'wiggle title="two words"')
Project().Flow('sub/other', 'data', 'window n1=2')
End()
"""
    write(START + more, "Mgain.c")
    build("profile=1")
    assert {"data.vpl", "Fig/wiggles.vpl", "sub/other.rsf"} < set(flows())


@needs_madagascar
def test_seismic_unix(tmp_path):
    write(
        """
        from rsf.suproj import *
        Flow('made', None, 'suecho traces')
        Flow('report', 'made', Profile('sucat', output='copy'))
        End()
        """
    )
    os.makedirs("cwp/bin")
    for name in ("echo", "cat"):
        shutil.copy(shutil.which(name), f"cwp/bin/su{name}")
    build("profile=1", CWPROOT=str(tmp_path / "cwp"))
    assert Path("copy.su").read_text() == "traces\n"
    assert "suecho" in flows()["made.su"] and "sucat" in flows()["report.rsf"]


@needs_madagascar
@pytest.mark.parametrize("where", ["CLUSTER=node1 1 node2 1", "BATCH=parameters"])
def test_commands_that_run_elsewhere(where):
    write(
        """
        import os
        from rsf.proj import *
        project.bindir = os.path.abspath('bin')
        project.PrependENVPath('PATH', project.bindir)
        command = "window n2=4 | math output='input*(2)'"
        Flow('data', None, 'spike n1=30 n2=8 | noise seed=1')
        Flow('out', 'data', command)
        Flow('report', 'data', Profile(command, output='same'))
        """
    )
    os.mkdir("bin")
    for name in ("ssh", "sfbatch"):
        shutil.copy(PROGRAMS / name, "bin")
    for name in ("sfspike", "sfnoise", "sfwindow", "sfmath"):
        os.symlink(f"{RSFROOT}/bin/{name}", f"bin/{name}")
    build(where, "profile=1")
    assert "sfmath" in flows()["out.rsf"] and "sfmath" in flows()["report.rsf"]
    assert Path("bin/hosts").exists() == where.startswith("CLUSTER")
    recorded = samples("out.rsf")
    before = dates()
    build(where)
    assert not remade(before)
    os.unlink("out.rsf")
    build(where)
    assert samples("out.rsf") == samples("same.rsf") == recorded

    edit("Flow('report'", "# ")
    shutil.rmtree("profile")
    before = contents()
    build(where, "profile=1")
    assert "sfmath" in flows()["out.rsf"]
    assert {name for name, _ in contents().items() ^ before.items()} <= {"bin/hosts"}
