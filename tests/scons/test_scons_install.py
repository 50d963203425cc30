"""The ways to set sfprof up: a checkout, an archive, a prefix, `sfprof setup`, env.Tool."""

import os
import shutil
import stat
import tarfile
from pathlib import Path

import pytest

from support.scons import SITE, edit, environment, read_report, scons, write
from support.tools import ROOT, run, sfprof

BUILD = """
env = Environment(CFLAGS='-O2')
env.Profile('report', program=env.Program('prog', ['main.c', 'step.c']))
"""

EVERY_SCONS = sorted(
    {
        os.path.realpath(path)
        for path in (f"{part}/scons" for part in os.get_exec_path())
        if os.path.isfile(path)
    }
)


@pytest.fixture
def site_init():
    return Path(environment()["HOME"], ".scons/site_scons/site_init.py")


def setup(*words, **options):
    return sfprof("setup", *words, env=environment(), **options)


def assert_profiles(**options):
    done = scons("profile=1", **options)
    assert read_report().function("step")["calls"] == 100
    return done


def test_setup_and_undo(site_init):
    write(BUILD, "main.c", "step.c")
    setup()
    text = site_init.read_text()
    setup()
    assert site_init.read_text() == text
    assert_profiles(site=None)
    setup("--undo")
    assert not site_init.exists()
    assert "Profile" in scons(site=None, status=2).stderr
    assert "not set up" in setup("--undo").stdout


@pytest.mark.parametrize("own", [b"def mine():\n    return 7", b"def mine():\r\n    return 7\r\n"])
def test_setup_keeps_what_the_user_has(site_init, own):
    site_init.parent.mkdir(parents=True)
    Path("dotfile").write_bytes(own)
    os.chmod("dotfile", 0o600)
    site_init.symlink_to(Path("dotfile").resolve())
    setup()
    write(BUILD + "assert mine() == 7", "main.c", "step.c")
    assert_profiles(site=None)
    setup("--undo")
    assert site_init.is_symlink() and site_init.read_bytes() == own
    assert stat.S_IMODE(site_init.stat().st_mode) == 0o600


def test_undo_keeps_later_lines_and_refuses_a_damaged_block(site_init):
    write("first = 1", name=site_init)
    setup()
    whole = site_init.read_text() + "last = 2\n"
    site_init.write_text(whole.replace("# <<<", "#"))
    assert str(site_init) in setup("--undo", status=1).stderr
    site_init.write_text(whole)
    setup("--undo")
    assert site_init.read_text() == "first = 1\nlast = 2\n"


def test_site_dir_loads_the_folders_it_displaces(site_init):
    write("def mine(): return 7", name=site_init)
    setup()
    write("def Help(): return 8", name="site_scons/site_init.py")
    write(BUILD + "assert (mine(), Help()) == (7, 8)", "main.c", "step.c")
    assert_profiles()


@pytest.mark.parametrize("program", EVERY_SCONS)
def test_as_a_plain_tool(program):
    tool = f"\nenv.Tool('sfprof', toolpath=[{str(SITE)!r}])" * 2
    write(BUILD.replace("'-O2')", "'-O2')" + tool), "main.c", "step.c")
    done = assert_profiles(site=None, program=program)
    assert done.stdout.count("-mfentry") == 2


@pytest.mark.parametrize("program", EVERY_SCONS)
def test_workflow_under_every_scons(program):
    write("from sfprof.proj import *\nFlow('vel', None, 'vellayers n1=9 n2=9')")
    scons(program=program)
    for runs in (True, False):
        assert ("> vel.rsf\n" in scons("profile=1", program=program).stdout) == runs
    assert read_report("profile/workflow.json")["runs"] == 1


def test_archive_builds_on_demand_installs_and_outlives_its_checkout(tmp_path):
    shutil.copytree(ROOT, "checkout", ignore=shutil.ignore_patterns("build", ".git"))
    write("", name="checkout/examples/modelling/report.json")
    scons("-C", "checkout", "dist", site=None)
    (archive,) = Path("checkout/build").glob("sfprof-*.tar.gz")
    with tarfile.open(archive) as opened:
        names = {name.partition("/")[2] for name in opened.getnames()}
    assert "examples/modelling/report.json" not in names
    assert not [name for name in names if name.endswith(".pyc")]
    if (ROOT / ".git").exists():
        assert names >= set(run("git", "-C", ROOT, "ls-files", "-z").stdout.split("\0")[:-1])
    run("tar", "xf", archive)
    (source,) = tmp_path.glob("sfprof-*")

    write(BUILD, "main.c", "step.c")
    assert "building the runtime" in assert_profiles(site=source / "site_scons").stderr
    assert assert_profiles(site=source / "site_scons").stderr == ""
    edit('"make xargs', '"gmake make xargs', source / "site_scons/sfprof/common.h")
    assert_profiles(site=source / "site_scons")
    assert b"gmake make" in (source / "build/default/bin/sfprof").read_bytes()

    prefix = tmp_path / "it's a préfixe"
    scons("-C", source, "install", f"prefix={prefix}", site=None)
    shutil.rmtree(source)
    assert (prefix / "share/man/man1/sfprof.1").exists()
    run(prefix / "bin/sfprof", "setup", env=environment())
    assert_profiles(site=None)
    write(
        """
        from sfprof.proj import *
        Program('sfgain', 'Mgain.c')
        Flow('vel', None, 'vellayers n1=9 n2=9')
        Flow('report', 'vel', Profile('gain'))
        """,
        "Mgain.c",
    )
    scons("profile=1", site=None)
    assert read_report().function("gain_trace")["calls"] == 9

    shutil.rmtree(prefix)
    write("Program('prog', ['main.c', 'step.c'])")
    assert scons(site=None).stderr == ""
