"""The program runs as it would unprofiled."""

import os
import select
import shutil

import pytest
from runtime_checks import calls, plugin, running, seconds, total, waited

from support.tools import BUILD, RUNTIME, profile, record, report, run

# By hand, try 200.
HOSTILE_RUNS = int(os.environ.get("SFPROF_HOSTILE_RUNS", "2"))


@pytest.mark.parametrize("hook", ["__fentry__", "mcount"])
def test_arguments_arrive_to_the_bit(program, hook):
    plain = run(program("registers.c", counted=False)).stdout
    stock = hook == "mcount"
    assert record(program("registers.c", "-pg", counted=not stock)).stdout == plain
    assert calls(report(), "scalars") == 128


@pytest.mark.parametrize(
    "habit",
    [
        "blocking_calls",
        "own_timer",
        "all_blocked",
        "all_default",
        "all_closed",
        "small_stack",
        "small_signal_stack",
        "cancel_and_setuid",
    ],
)
def test_habit(program, habit):
    run(program("habits.c"), habit)
    result = report()
    assert total(result, "work") == seconds(0.1)
    assert result["warnings"] == []


@pytest.mark.parametrize("case", ["sleeps", "transfers", "own_signal"])
def test_a_sample_inside_the_kernel_does_not_interrupt_the_call(built, case):
    result = profile(built("interrupted.c"), case)
    if case == "transfers":
        assert waited(result, "send_all") > 0.2
        assert not result.function("<sfprof>")["total_wait_seconds"]


def test_a_program_that_counts_its_threads_finds_its_own(built):
    assert waited(profile(built("defaults.c"), "alone"), "alone") > 0.2


@pytest.mark.skipif(not shutil.which("musl-gcc"), reason="no musl-gcc")
def test_a_program_on_musl_runs_unrecorded(built):
    program = built("endings.c", compiler="musl-gcc", counted=False)
    assert record("sh", "-c", '"$0" exited; exit $?', program, status=3).stderr == ""
    assert {process["program"] for process in report()["processes"]} == {"dash"}


def test_a_blocked_sampling_signal_is_reported(built):
    result = profile(built("habits.c"), "all_blocked_bare")
    assert any("sampling signal" in warning for warning in result["warnings"])
    assert total(result, "<unsampled>") == seconds(0.6)


@pytest.mark.parametrize("confined", [False, True])
def test_a_closed_pipe_reaches_its_end(built, confined):
    prefix = [built("confined.c", counted=False)] * confined
    with running(*prefix, built("habits.c"), "output_closed") as process:
        assert select.select([process.stdout], [], [], 30)[0]
        assert (process.stdout.read(), process.poll()) == ("", None)


def test_newer_system_calls_are_not_needed(built):
    confined = built("confined.c", counted=False)
    run(confined, built("time.c"), "forked")
    run(confined, built("waits.c"), "frames")
    result = report()
    assert calls(result, "counted") == 11
    assert result.callers("child_work")["forked"]["seconds"] == seconds(0.2)
    assert waited(result, "frames") > 0.5


def test_a_chain_of_execs(built):
    assert calls(profile(built("habits.c"), "exec_chain"), "exec_chain") == 300


def test_two_copies_of_the_runtime_record_once(built, scratch):
    shutil.copy(RUNTIME, scratch)
    both = {"LD_PRELOAD": f"{RUNTIME} {scratch / RUNTIME.name}"}
    run(built("habits.c"), "cancel_and_setuid", env=both)
    result = report()
    assert (len(result["processes"]), calls(result, "work")) == (1, 1)
    assert total(result, "work") == seconds(0.1)


def test_unshare_finds_one_thread(built):
    assert waited(profile(built("habits.c"), "lone_thread"), "lone_thread") > 0.1


@pytest.mark.skipif(os.geteuid() != 0, reason="only root has privileges to drop")
def test_no_thread_keeps_dropped_privileges(built):
    assert total(profile(built("habits.c"), "drop_root"), "work") == seconds(0.1)


def test_a_sibling_is_found_through_origin(built, scratch):
    (scratch / "lib").mkdir()
    shutil.copy(plugin(built, "alpha"), "lib")
    shutil.copy(built("sibling.c", "-shared", "-fPIC"), "lib/sibling.so")
    assert calls(profile(built("host.c", "-ldl"), "lib/sibling.so"), "alpha") == 102


def test_address_sanitizer_runs(built):
    sanitized = built(
        "time.c", "-fsanitize=address", "-Wl,--unresolved-symbols=ignore-all", counted=False
    )
    assert total(profile(sanitized, "child_work"), "child_work") == seconds(0.2)


def test_hostile_threads(program):
    for name in ["alpha", "omega", "delta"]:
        shutil.copy(plugin(program, name), ".")
    for number in range(HOSTILE_RUNS):
        done = record(program("hostile.cc", "-ldl"), folder=f"run{number}", timeout=120)
        result = report(f"run{number}")
        made = {name: int(count) for name, count in map(str.split, done.stdout.splitlines())}
        assert {name: calls(result, name) for name in made} == made
        assert (done.stderr, result["warnings"]) == ("", [])
        shutil.rmtree(f"run{number}")


def symbols(*words):
    lines = run("nm", "--format=posix", *words).stdout.splitlines()
    return {line.split()[0] for line in lines if line and not line.endswith(":")}


def test_the_hook_handler_and_watcher_call_nothing_of_libc():
    objects = [path for path in BUILD.glob("runtime/**/*.os") if path.parent.name != "interpose"]
    outside = symbols("--undefined-only", *objects) - symbols("--defined-only", *objects)
    assert outside == {"_GLOBAL_OFFSET_TABLE_", "environ", "getauxval", "gnu_get_libc_version"}


def test_the_runtime_uses_no_vector_register():
    code = run("objdump", "--disassemble", RUNTIME).stdout
    assert "<hook_fentry>:" in code or "<__fentry__" in code
    assert not any(name in code for name in ["%xmm", "%ymm", "%zmm", "%st"])


def test_the_runtime_needs_only_glibc():
    lines = run("readelf", "--dynamic", RUNTIME).stdout.splitlines()
    needed = {line.split("[")[1].split(".so")[0] for line in lines if "(NEEDED)" in line}
    assert "libc" in needed
    assert needed <= {"libc", "libdl", "libpthread"}
