"""GCC 8, glibc 2.17 and Python 3.6, as on old clusters. They come from conda-forge."""

import shutil
from pathlib import Path

import pytest

from support.scons import contents, environment, scons, workflow, write
from support.tools import ROOT, conda_prefix, profile, report, run

C = ("main.c", "step.c")


@pytest.fixture(scope="module")
def old():
    return conda_prefix("old")


@pytest.fixture(scope="module")
def gcc_8(old):
    return old / "bin/x86_64-conda-linux-gnu-gcc"


@pytest.fixture(scope="module")
def installed(old, gcc_8, tmp_path_factory):
    """sfprof, built with that compiler against that glibc."""
    folder = tmp_path_factory.mktemp("old")
    shutil.copytree(ROOT, folder / "source", ignore=shutil.ignore_patterns("build", ".*"))
    words = ["-s", "-j2", "-C", folder / "source", "install", f"prefix={folder}", f"CC={gcc_8}"]
    done = run("scons", *words, env={"PKG_CONFIG_LIBDIR": str(old / "lib/pkgconfig")})
    assert "warning" not in done.stderr
    return folder


def test_the_runtime_runs_on_that_glibc(old, gcc_8, installed):
    libraries = old / "x86_64-conda-linux-gnu/sysroot/lib64"
    loader = f"-Wl,--dynamic-linker={libraries}/ld-2.17.so,-rpath,{libraries}"
    flags = run(installed / "bin/sfprof", "flags", "--compile", "--link").stdout.split()
    programs = ROOT / "tests/runtime/programs"
    for name in ("storage", "interrupted"):
        source = programs / f"{name}.c"
        run(gcc_8, "-O2", "-D_GNU_SOURCE", source, *flags, "-pthread", loader, "-o", name)
    run("./storage")
    result = report()
    assert result.function("counted")["calls"] == 1 + 1024 * 1000
    assert result.function("work")["total_seconds"] == pytest.approx(0.1, abs=0.03)
    assert f"{libraries}/libc.so.6" in run("./storage", env={"LD_TRACE_LOADED_OBJECTS": "1"}).stdout
    for case in ("sleeps", "transfers"):
        run("./interrupted", case)


def test_the_tool_runs_under_python_3_6(old, gcc_8, installed):
    """Debian's SCons is the oldest that can be installed, and runs on that Python too."""
    engine = pytest.importorskip("SCons")
    Path("engine").mkdir()
    Path("engine/SCons").symlink_to(Path(engine.__file__).parent)
    write(f"#!{old}/bin/python3.6\nimport SCons.Script\nSCons.Script.main()\n", name="engine/scons")
    Path("engine/scons").chmod(0o755)
    write(
        f"""
        import sys
        from sfprof.proj import *
        assert sys.version_info[:2] == (3, 6)
        project['CC'] = {str(gcc_8)!r}
        Program('Mgain.c', CCFLAGS='-O2', LINKFLAGS='')
        Flow('vel', None, 'vellayers n1=9 n2=9')
        Flow('loud', 'vel Mgain.exe', './${{SOURCES[1]}}')
        if ARGUMENTS.get('trial'):
            Flow('report', 'vel', Profile('Mgain', repeat=1, try_flags='-O3'))
        """,
        "Mgain.c",
    )
    options = {
        "program": "engine/scons",
        "site": installed / "share/sfprof/site_scons",
        "env": {"PATH": f"{installed}/bin:{environment()['PATH']}", "PYTHONDONTWRITEBYTECODE": "1"},
    }
    scons(**options)
    before = contents()
    scons("profile=1", **options)
    assert workflow().function("gain_trace")["calls"] == 9
    assert contents() == before
    scons("-q", **options)
    assert "Run from now on" in scons("tune=1", **options).stdout
    scons("fast=1", "-j2", **options)
    assert "-O3" in scons("trial=1", **options).stdout


@pytest.mark.parametrize("linking", ["-pie", "-no-pie"])
def test_that_compiler_builds_with_a_runtime_from_a_newer_system(gcc_8, linking):
    objects = "[env.Object('build-opt/ray-trace', 'main.c'), 'step.c']"
    write(
        f"env = Environment(CC='{gcc_8}', LINKFLAGS='{linking}')\nenv.Program('prog', {objects})",
        *C,
    )
    scons("profile=1")
    assert profile("./prog").function("step")["calls"] == 100
