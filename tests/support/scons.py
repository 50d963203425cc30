"""Running real scons in the scratch folder, with a private HOME."""

import json
import os
import re
import shutil
import textwrap
from pathlib import Path

import pytest

from support.tools import BUILD, ROOT, Report, run

SITE = ROOT / "site_scons"
PROGRAMS = ROOT / "tests" / "scons" / "programs"
RSFROOT = os.environ.get("RSFROOT", "")

needs_madagascar = pytest.mark.skipif(
    not (RSFROOT and os.environ.get("RSFSRC")), reason="RSFROOT and RSFSRC name no Madagascar"
)


def write(text, *programs, name="SConstruct"):
    """Writes an SConstruct, beside copies of the named test programs."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(textwrap.dedent(text))
    for program in programs:
        shutil.copy(PROGRAMS / program, Path(name).parent)


def edit(old, new, name="SConstruct"):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def environment(madagascar=False):
    """The RSF programs on PATH are Madagascar's, or else ours."""
    home = Path.cwd().with_name(Path.cwd().name + "-home")
    home.mkdir(exist_ok=True)
    path = [part for part in os.environ["PATH"].split(":") if part != f"{RSFROOT}/bin"]
    modules = Path(RSFROOT).glob("lib/python*/*-packages") if madagascar else []
    return {
        "HOME": str(home),
        "PATH": ":".join([f"{RSFROOT}/bin" if madagascar else str(BUILD / "bin"), *path]),
        "PYTHONPATH": ":".join(map(str, modules)),
        "DATAPATH": "./",
        "OMP_NUM_THREADS": "2",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
    }


def scons(*words, site=SITE, madagascar=False, env=None, program="scons", **options):
    site_words = [f"--site-dir={site}"] if site else []
    variables = {**environment(madagascar), **(env or {})}
    return run(program, "-Q", *site_words, *words, env=variables, **options)


def read_report(path="report.json"):
    return Report(json.loads(Path(path).read_text()))


def workflow():
    return read_report("profile/workflow.json")


def flows():
    """The programs that each Flow of the workflow's report ran, by target."""
    report = workflow()
    programs = [Path(process["program"]).name for process in report["processes"]]
    return {flow["target"]: [programs[i] for i in flow["processes"]] for flow in report["flows"]}


def files(folder="."):
    """What a folder holds, less SCons's own records."""
    found = (str(path.relative_to(folder)) for path in Path(folder).rglob("*"))
    return {name for name in found if ".sconsign" not in name}


def dates(pattern="*.rsf"):
    return {str(path): path.stat().st_mtime_ns for path in Path().rglob(pattern)}


def contents(folder="."):
    """The date and bytes of each file, less profile/, scratch folders and SCons's own records."""
    paths = (Path(folder, name) for name in files(folder) if not name.startswith("profile/"))
    return {
        str(path): (path.stat().st_mtime_ns, path.read_bytes())
        for path in paths
        if path.is_file() and ".sfprof-aside" not in str(path)
    }


def remade(before, pattern="*.rsf"):
    """The files written since dates() gave `before`."""
    return {name for name, date in dates(pattern).items() if before.get(name) != date}


def samples(header):
    text, _, inline = Path(header).read_bytes().partition(b"\f\f\x04")
    return inline or Path(re.findall(r'\bin="(.*?)"', text.decode())[-1]).read_bytes()


def error_line(done):
    """SCons's one line about a failure."""
    lines = [line for line in done.stderr.splitlines() if line.startswith("scons: ***")]
    assert len(lines) == 1 and "Traceback" not in done.stderr, done.stderr
    return lines[0]
