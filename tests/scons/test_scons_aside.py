"""Whatever happens to `scons profile=1`, a finished project stays as it was."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.scons import (
    SITE,
    contents,
    edit,
    environment,
    error_line,
    files,
    flows,
    needs_madagascar,
    read_report,
    scons,
    workflow,
    write,
)
from support.tools import SFPROF, on_small_disk, run

START = """
from sfprof.proj import *
Program('Mgain.c')
Flow('vel', None, 'LAYERS n1=40 n2=40')
"""

# Each writes somewhere else than to its standard output, or something else each time.
AWKWARD = """
GAIN = 'vel Mgain.exe', './${SOURCES[1]}'
Flow('loud', *GAIN)
Flow('sub/loud', *GAIN, split=[2, 40])
Flow('apart', 'vel Mgain.exe', 'cat | sh -c "cat > copy; ./${SOURCES[1]} < copy"', rsfflow=0)
Flow('moved', 'vel', 'tee left', workdir='work', rsfflow=0)
Flow('two side.txt', 'vel Mgain.exe', './${SOURCES[1]} | tee ${TARGETS[1]} | ./${SOURCES[1]}')
Flow('both', 'vel Mgain.exe', './${SOURCES[1]} > stray.rsf && ./${SOURCES[1]} < stray.rsf')
Flow('random.bin', None, 'head -c 300000 /dev/urandom', rsfflow=0)
Flow('logged.txt', 'random.bin', 'sh log.sh', rsfflow=0)
"""
LOG = "cat table/weights; cksum; date +%N >> log; date +%N > table/last; sleep 0.1"
EVERY = {"vel.rsf", "loud.rsf", "sub/loud.rsf", "apart.rsf", "moved.rsf", "two.rsf", "both.rsf"}
EVERY |= {"random.bin", "logged.txt"}


class Project:
    def __init__(self, madagascar, datapath):
        self._options = {"madagascar": madagascar, "env": {"DATAPATH": datapath}}
        self.data = Path(datapath)
        self.variables = {**os.environ, **environment(madagascar), "DATAPATH": datapath}

    def scons(self, *words, **options):
        return scons(*words, **self._options, **options)

    def finish(self, text):
        maker = "spike mag=2" if self._options["madagascar"] else "vellayers"
        write(START.replace("LAYERS", maker) + text, "Mgain.c")
        self.scons()
        self._before = self._contents()

    def _contents(self):
        return {**contents(), **contents(self.data)}

    def assert_unchanged(self):
        assert self._contents() == self._before
        self.scons("-q")

    def assert_no_scratch(self):
        assert not [name for name in files() | files(self.data) if "aside" in name]


@pytest.fixture(
    params=[
        (False, False),
        (False, True),
        pytest.param((True, False), marks=needs_madagascar),
        pytest.param((True, True), marks=needs_madagascar),
    ],
    ids=["small", "small-datapath", "rsf", "rsf-datapath"],
)
def awkward(request, tmp_path_factory):
    madagascar, elsewhere = request.param
    project = Project(madagascar, f"{tmp_path_factory.mktemp('data')}/" if elsewhere else "./")
    write(LOG, name="log.sh")
    write("1 2 3", name="table/weights")
    project.finish(AWKWARD)
    return project


@pytest.fixture
def project():
    return Project(False, "./")


@pytest.fixture
def namespaces():
    if run("unshare", "--map-root-user", "--mount", "true", status=None).returncode:
        pytest.skip("no namespaces here")


@pytest.fixture
def unguarded(monkeypatch, tmp_path):
    """As on a system without namespaces: the guard leaves the temporary folder writable."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def test_the_whole_report_and_no_change(awkward, unguarded):
    awkward.scons("profile=1")
    assert set(flows()) == EVERY and workflow()["warnings"] == []
    assert workflow().function("gain_trace")["calls"] == 7 * 40
    awkward.assert_unchanged()
    awkward.assert_no_scratch()


def test_kills_at_random_moments(awkward):
    chance = random.Random(10)
    start = time.monotonic()
    awkward.scons("profile=1")
    whole = time.monotonic() - start
    for turn in range(int(os.environ.get("SFPROF_KILLS", "6"))):
        for folder in ["flows", "counted"][: 1 + (turn % 3 == 0)]:
            shutil.rmtree(f"profile/{folder}", ignore_errors=True)
        with subprocess.Popen(
            ["scons", f"--site-dir={SITE}", "profile=1"],
            env=awkward.variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as build:
            time.sleep(chance.uniform(0.1, 0.9) * whole)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(build.pid, chance.choice([signal.SIGKILL] * 2 + [signal.SIGINT]))
        awkward.assert_unchanged()
    awkward.scons("profile=1")
    assert set(flows()) == EVERY
    awkward.assert_unchanged()
    awkward.assert_no_scratch()


def test_any_next_build_clears_what_a_kill_left(tmp_path_factory):
    project = Project(False, f"{tmp_path_factory.mktemp('data')}/")
    write("", name="die.sh")
    project.finish("Flow('last', 'vel', 'sh die.sh', rsfflow=0)")
    Path("die.sh").write_text("kill -9 0")
    project.scons("profile=1", status=-9, start_new_session=True)
    assert [name for name in files(project.data) if "aside" in name]
    project.scons()
    project.assert_no_scratch()


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("'vellayers n1=9 n2=9 --out=%s/odd.bin' % here", "--out="),
        ("'vellayers n1=9 n2=9 datapath=%s/' % here", "datapath="),
        ("'vellayers n1=9 n2=9 > %s/odd.rsf' % here, stdout=-1", "path of its target"),
        ("'date +%%N | tee %s/side' % away", "side, which is not among its sources"),
        ("'date +%N | tee $$HOME/side'", "side, which is not among its sources"),
        ("'date +%N', workdir=away + '/work'", "work, which is not among its sources"),
        ("'sh far.sh'", "far.sh spells out"),
    ],
)
def test_a_flow_that_may_write_outside_is_named_and_not_run(project, command, reason):
    away = Path(environment()["HOME"])
    write(f"date +%N > {Path.cwd()}/side", name="far.sh")
    project.finish(f"here, away = {os.getcwd()!r}, {str(away)!r}\nFlow('odd', None, {command})")
    outside = contents(away)
    for words, recorded in [(["odd.rsf"], set()), ([], {"vel.rsf"})]:
        done = project.scons("profile=1", *words)
        (warning,) = workflow()["warnings"]
        assert "odd.rsf" in warning and reason in warning and "odd.rsf is finished" in done.stdout
        assert {flow["target"] for flow in workflow().get("flows", [])} == recorded
    project.assert_unchanged()
    assert contents(away) == outside


def test_the_project_is_read_only_to_a_path_that_no_one_could_foresee(project, namespaces):
    write(os.getcwd(), name="where")
    write('date +%N > "$(cat where)/side"', name="far.sh")
    project.finish("Flow('odd', None, 'sh far.sh')")
    assert "the project is unchanged" in error_line(project.scons("profile=1", status=2))
    project.assert_unchanged()


def test_a_command_may_remove_or_rewrite_what_it_finds(project, unguarded):
    write(
        """
        rm "$(sed -n 's/.*in="\\(.*\\)"/\\1/p' old.rsf | tail -1)" old.rsf
        "$1" < vel.rsf > old.rsf
        head -c 20000000 /dev/urandom > "$2"
        cat ../"$3"-home/shared
        """,
        name="again.sh",
    )
    write("outside", name=Path(environment()["HOME"], "shared"))
    name = Path.cwd().name
    more = f"'sh again.sh ./${{SOURCES[1]}} large {name} ../{name}-home/shared'"
    project.finish(f"Flow('odd', 'vel Mgain.exe', {more})")
    project.scons("profile=1")
    project.assert_unchanged()


def test_a_full_disk():
    write(
        """
        from sfprof.proj import *
        Flow('small.txt', None, 'seq 3')
        Flow('large.bin', 'small.txt', 'head -c 1500000 /dev/urandom')
        """
    )
    build = f"scons -Q --site-dir={SITE}"
    steps = [f"cp SConstruct disk && cd disk && {build} && cksum *.txt *.bin > ../sums"]
    for spare in (1_300_000, 40_000, 8000, 0):
        steps += [
            f"rm -rf profile filler; cat /dev/zero > filler; truncate -s -{spare} filler",
            f"{build} profile=1 > ../log{spare} 2>&1; rm filler",
            f"{build} -q && cksum *.txt *.bin | cmp - ../sums || exit",
        ]
    on_small_disk("; ".join(steps), size="4m", env=environment())
    assert "large.bin is finished" in Path("log1300000").read_text()
    assert "would not fit" in " ".join(Path("log1300000").read_text().split())
    assert not [log for log in Path().glob("log*") if f'"{SITE}' in log.read_text()]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give up its right to write")
def test_a_profile_folder_that_cannot_be_written(project):
    project.finish("")
    os.mkdir("profile", 0o555)
    without = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    done = run(*without, "scons", f"--site-dir={SITE}", "profile=1", env=environment(), status=2)
    assert "cannot write in" in error_line(done)
    project.assert_unchanged()


def test_the_guard_works_for_an_ordinary_user(namespaces):
    os.mkdir("open")
    without = ["setpriv", "--bounding-set=-sys_admin"] * (os.geteuid() == 0)
    guard = [*without, SFPROF, "guard", f"rw={Path.cwd()}/open", f"ro={Path.cwd()}", "--"]
    done = run(*guard, "sh", "-c", "id -u; touch open/yes; touch no", status=1)
    assert (files(), int(done.stdout)) == ({"open", "open/yes"}, os.geteuid())


PROFILED = """
Flow('report', 'vel', Profile('Mgain', output='loud'))
Flow('after', 'loud Mgain.exe', './${SOURCES[1]}')
"""


def results():
    return {name: held for name, held in contents().items() if not name.startswith("report.")}


@pytest.mark.parametrize("why", ["counts", "repeats", "deleted"])
def test_a_profile_records_again_without_touching_its_output(project, why):
    project.finish(PROFILED)
    words = ["profile=1"] * (why == "counts")
    if why == "repeats":
        edit("output=", "repeat=2, output=")
    if why == "deleted":
        shutil.rmtree("report.prof")
    before = results()
    assert "sfprof record" in project.scons(*words).stdout
    assert read_report()["runs"] == 1 + (why == "repeats")
    assert why != "counts" or read_report().function("gain_trace")["calls"] == 40
    assert results() == before
    project.scons("-q")
    assert "sfprof record" not in project.scons(*words).stdout


def test_a_profile_that_fails_aside_keeps_its_output_and_reports(project):
    write("cat", name="pass.sh")
    project.finish(PROFILED.replace("'Mgain'", "'sh pass.sh | Mgain'"))
    Path("pass.sh").write_text("exit 1")
    before = contents()
    project.scons("profile=1", status=2)
    assert before.items() <= contents().items()
    project.scons("-q")


def test_a_profile_killed_while_it_writes_is_not_taken_for_finished(project):
    write("echo one; test -e die && kill -9 0; echo two", name="slow.sh")
    project.finish("Flow('report', None, Profile('sh slow.sh', output='out.txt'))")
    os.unlink("out.txt")
    Path("die").touch()
    project.scons(status=-9, start_new_session=True)
    os.unlink("die")
    project.scons()
    assert Path("out.txt").read_text() == "one\ntwo\n"


def test_a_failed_profile_removes_no_binary_but_its_own(project):
    write('n1=1 in="raw/out.rsf@"', name="raw.rsf")
    write("data", name="raw/out.rsf@")
    write("cat; exit 1", name="fail.sh")
    write("from sfprof.proj import *\nFlow('report', 'raw', Profile('sh fail.sh', output='out'))")
    project.scons(status=2)
    assert Path("raw/out.rsf@").exists() and not Path("out.rsf").exists()


def test_the_users_own_files_in_our_folders_stay(project):
    mine = ["report.prof/notes", "profile/flows/notes", "profile/names/notes", "Mgain.o.vec"]
    for name in mine:
        write("mine", name=name)
    project.finish(PROFILED)
    project.scons("profile=1")
    project.scons("-c", "profile=1")
    assert {name for name in files() if Path(name).is_file()} == {*mine, "SConstruct", "Mgain.c"}


def test_clearing_leftovers_spares_a_folder_that_another_job_is_making():
    write("""
        import os, threading
        from sfprof.isolation import scratch

        take_lock, other_job = scratch._take_lock, threading.Thread(target=scratch.clear_leftovers)

        def late(folder):
            scratch._take_lock = take_lock
            other_job.start()
            other_job.join(0.5)
            return take_lock(folder)

        scratch._take_lock = late
        folder = scratch.Scratch()
        other_job.join()
        assert os.path.isdir(folder.path)
        """)
    scons()
