"""Blocked time goes to the stack that blocked. A loaded machine only lengthens waits."""

import os
import signal
import time

import pytest
from runtime_checks import running, waited

from support.tools import profile, report, sfprof


def about(expected):
    return pytest.approx(expected, abs=0.1)


def test_sleeps_have_their_shares(program):
    result = profile(program("waits.c"), "sleeps")
    assert waited(result, "short_sleeper") / result["wait_seconds"] == pytest.approx(0.2, abs=0.04)
    assert waited(result, "long_sleeper") / result["wait_seconds"] == pytest.approx(0.8, abs=0.04)
    assert waited(result, "main") == about(1.25)


def test_each_kind_of_wait(program):
    result = profile(program("waits.c"), "kinds")
    waits = {(result["functions"][w["function"]]["name"], w["kind"]): w for w in result["waits"]}
    for key in [
        ("reader", "pipe read"),
        ("writer", "pipe write"),
        ("poller", "poll"),
        ("locker", "lock"),
    ]:
        assert 0.15 < waits[key]["seconds"] < 0.5, key


def test_many_short_waits_add_up(built):
    result = profile(built("waits.c"), "blinks")
    assert 0.35 < waited(result, "blink") < 0.8
    assert waited(result, "work") < 0.05


def test_waits_that_end_while_their_stack_is_read_go_to_no_other_function(built):
    """The copies compete for cores, so that each watcher is often held up in mid-read."""
    result = profile("sh", "-c", '"$0" flickers & ' * 4 + "wait", built("waits.c"))
    assert waited(result, "flicker") > 0.6
    assert [row["total_wait_seconds"] for row in result.named("wall_clock_seconds")] in ([], [0])


def test_a_wait_that_ends_with_its_thread(built):
    result = profile(built("waits.c"), "sleeping_threads")
    assert waited(result, "sleep_and_end") == pytest.approx(0.9, abs=0.15)


@pytest.fixture(
    params=["", "-fno-omit-frame-pointer", "-fno-omit-frame-pointer -momit-leaf-frame-pointer"]
)
def framed(program, request):
    return program("waits.c", *request.param.split())


def test_frames_that_need_the_frame_pointer(framed):
    result = profile(framed, "frames")
    for name, expected in [("with_array", 0.3), ("with_alignment", 0.15), ("with_both", 0.15)]:
        arcs = result.callers(name)
        assert list(arcs) == ["frames"]
        assert arcs["frames"]["wait_seconds"] == about(expected)
    assert waited(result, "main") == about(0.6)
    assert waited(result, "litter") < 0.02


def test_a_stale_frame_of_the_same_function(framed):
    arcs = profile(framed, "second_call").callers("with_buffer")
    assert arcs["second_call"]["wait_seconds"] == about(0.3)
    assert arcs["earlier_caller"]["wait_seconds"] < 0.02


def test_fortran_sleep(fortran):
    result = profile(fortran, "nap")
    assert [arc["wait_seconds"] for arc in result.callers("kernels::nap").values()] == [about(1)]


def test_time_stopped_is_not_charged_to_a_later_wait(built):
    with running(built("waits.c"), "late_sleep") as process:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        time.sleep(1)
        process.send_signal(signal.SIGCONT)
        assert process.wait() == 0
    assert waited(report(), "short_sleeper") == pytest.approx(0.3, abs=0.2)


def test_no_waits(built):
    sfprof("record", "--no-waits", "--", built("waits.c"), "frames")
    result = report()
    assert result["wait_seconds"] == 0
    assert result["wall_seconds"] >= 0.6


def test_bytes_and_memory_are_the_process_own(built):
    process = profile(built("waits.c"), "traffic")["processes"][0]
    assert process["read_bytes"] == pytest.approx(3 << 20, abs=20_000)
    assert process["written_bytes"] == 1 << 20
    assert 50 << 20 < process["peak_bytes"] < 60 << 20
