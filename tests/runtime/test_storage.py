"""Where the file goes, and what happens when it cannot."""

import os
import shutil
import time
from pathlib import Path

import pytest
from runtime_checks import AS_USER, COPIED, calls, process_files, running, seconds, total, waited

from support.tools import SFPROF, on_small_disk, record, report, run

ALL_CALLS = 1 + 1024 * 1000


def assert_warned_once(stderr, cause):
    assert len(stderr.splitlines()) == 1
    assert stderr.startswith("sfprof: cannot ")
    assert cause in stderr


def test_paths_are_fixed_at_the_start(program, scratch):
    (scratch / "elsewhere").mkdir()
    run(program("storage.c"), "elsewhere")
    assert calls(report(), "counted") == ALL_CALLS
    assert (scratch / "gmon.out").exists()
    assert not list((scratch / "elsewhere").iterdir())


def test_a_program_whose_working_folder_is_gone_is_recorded(built):
    script = 'mkdir gone && cd gone && rmdir ../gone && exec "$0"'
    run(SFPROF, "record", "--", "sh", "-c", script, built("storage.c"))
    assert calls(report(), "counted") == ALL_CALLS


def test_a_read_only_folder(built, public):
    program = shutil.copy(built("storage.c"), public)
    (public / "closed").mkdir(0o555)
    done = run(*AS_USER, program, cwd=public / "closed", env={"LD_LIBRARY_PATH": f"{public}/lib"})
    assert done.stdout == "done\n"
    assert_warned_once(done.stderr, "closed/sfprof.data: permission denied")


def test_an_unprivileged_user_gets_everything(built, public):
    programs = [shutil.copy(built(name), public) for name in ["storage.c", "waits.c"]]
    command = ["sh", "-c", '"$0" && "$1" frames', *programs]
    run(*AS_USER, public / "bin/sfprof", "record", "--", *command, cwd=public)
    result = report(public / "sfprof.data")
    assert calls(result, "counted") == ALL_CALLS
    assert result["samples"] > 10
    assert waited(result, "frames") > 0.5
    assert result["warnings"] == []


def test_the_limit_on_file_size(built):
    done = run("prlimit", "--fsize=20000", built("storage.c"))
    assert done.stdout == "done\n"
    assert_warned_once(done.stderr, "limit on file size")
    result = report()
    assert calls(result, "counted") is None
    assert 0 < result.function("counted")["calls_at_least"] < ALL_CALLS
    assert any("could not grow" in warning for warning in result["warnings"])


@pytest.mark.parametrize("used", [20480, 0])
def test_a_full_disk(built, used):
    script = f'head -c {used} /dev/zero >disk/used && cd disk && "$0"'
    done = on_small_disk(script, built("storage.c"), size="20k")
    assert done.stdout == "done\n"
    assert_warned_once(done.stderr, "the disk is full")


@pytest.mark.parametrize("env", [{}, COPIED])
def test_the_folder_is_removed_during_the_run(built, env):
    with running(built("storage.c"), "wait", env=env) as process:
        os.rename("sfprof.data", "doomed")
        shutil.rmtree("doomed")
        stdout, stderr = process.communicate("\n")
    assert (process.returncode, stdout) == (0, "done\n")
    assert_warned_once(stderr, "removed")


def test_a_network_folder_is_never_mapped_and_is_kept_up_to_date(built):
    with running(built("endings.c"), "endless", env=COPIED) as process:
        assert ".sfp" not in Path(f"/proc/{process.pid}/maps").read_text()
        deadline = time.monotonic() + 30
        while not report().named("work"):
            assert time.monotonic() < deadline
            time.sleep(0.2)
    # Nothing can follow a SIGKILL, so the last copy may lack calls.
    result = report()
    assert (calls(result, "counted"), result.function("counted")["calls_at_least"]) == (None, 1000)
    assert any("copy from before its end" in warning for warning in result["warnings"])


def test_a_network_folder_is_whole_after_exit_and_exec(built):
    command = ["sh", "-c", '"$0" && "$1" replaced', built("storage.c"), built("time.c")]
    record(*command, env=COPIED)
    result = report()
    assert calls(result, "many_sites") == 1000
    assert (total(result, "parent_work"), total(result, "child_work")) == (
        seconds(0.1),
        seconds(0.2),
    )
    assert all(process["complete"] for process in result["processes"])
    assert not list(Path("sfprof.data").glob("*.new"))


def test_runs_add_to_one_folder(built):
    for _ in range(2):
        run(built("storage.c"))
    result = report()
    assert (len(process_files()), result["runs"]) == (2, 2)
    assert calls(result, "counted") == 2 * ALL_CALLS
