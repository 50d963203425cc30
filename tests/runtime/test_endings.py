"""However a program ends, its profile is there and its status is its own."""

import os
import signal
import time

import pytest
from runtime_checks import COPIED, calls, running, seconds, total

from support.tools import SFPROF, record, report, run

ENDINGS = {
    "terminated": -signal.SIGTERM,
    "killed": -signal.SIGKILL,
    "crashed": -signal.SIGSEGV,
    "handled": -signal.SIGSEGV,
    "aborted": -signal.SIGABRT,
    "broken_pipe": -signal.SIGPIPE,
    "exited": 3,
    "exited_at_once": 4,
    "exited_quickly": 5,
    "main_thread_exited": 0,
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_ending(program, ending):
    done = run(program("endings.c"), ending, status=ENDINGS[ending])
    assert (done.stdout, done.stderr) == ("handled" if ending == "handled" else "", "")
    result = report()
    assert calls(result, "counted") == 1000
    assert total(result, "work") == seconds(0.1)
    assert result["processes"][0]["complete"] == (ENDINGS[ending] >= 0)


@pytest.mark.parametrize("ending", sorted(ENDINGS.keys() - {"killed"}))
def test_ending_on_a_network_folder(built, ending):
    run(built("endings.c"), ending, status=ENDINGS[ending], env=COPIED)
    result = report()
    assert calls(result, "counted") == 1000
    assert total(result, "work") == seconds(0.1)


def test_the_time_limit_loses_nothing_on_a_network_folder(built):
    with running(SFPROF, "record", "--", built("endings.c"), "endless", env=COPIED) as job:
        os.killpg(job.pid, signal.SIGTERM)
        assert job.wait() == -signal.SIGTERM
    assert calls(report(), "counted") == 1000


@pytest.mark.parametrize("standard", ["-std=gnu11", "-std=c11"])
def test_the_program_sees_default_actions_on_a_network_folder(built, standard):
    run(built("defaults.c", standard), "raised_again", status=-signal.SIGTERM, env=COPIED)
    assert calls(report(), "counted") == 1000


def test_the_watcher_does_not_outlive_the_last_thread(built):
    run(built("endings.c"), "exited_bare", status=6, timeout=30)
    assert calls(report(), "counted") == 1000


@pytest.mark.parametrize(("ending", "status"), [("stop", 3), ("error", 4)])
def test_fortran_stop(fortran, ending, status):
    record(fortran, ending, status=status)
    result = report()
    assert total(result, "kernels::burn") == seconds(0.1)
    assert result["processes"][0]["complete"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGUSR1, signal.SIGKILL])
def test_an_endless_program_is_read_live_and_after_a_signal(built, number):
    with running(built("endings.c"), "endless") as process:
        first = report()
        assert calls(first, "counted") == 1000
        assert total(first, "work") == seconds(0.1)
        assert not first["processes"][0]["complete"]
        process.stdin.close()
        live = first
        while live["cpu_seconds"] < 0.3:
            time.sleep(0.05)
            live = report()
        process.send_signal(number)
        assert process.wait() == -number
    last = report()
    assert calls(last, "counted") >= calls(live, "counted") > 1000
    assert last["processes"][0]["wall_seconds"] > 0.2


def test_a_killed_program_has_its_times_without_the_watcher(built):
    run(SFPROF, "record", "--no-waits", "--", built("endings.c"), "killed", status=None)
    assert report()["processes"][0]["wall_seconds"] > 0.05
