"""CPU time goes to the right name, and adds up."""

import pytest
from runtime_checks import calls, module_seconds, plugin, process_files, seconds, total

from support.tools import charged_for, profile, record, report, run


def test_libraries_under_their_callers(program, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    charged = charged_for(program("libraries.c", "-lfftw3f", "-lblas", "-lm"))
    result = report()
    assert result["cpu_seconds"] == pytest.approx(charged, rel=0.03)
    for caller in ["trigonometry", "transform", "multiply"]:
        assert total(result, caller) == seconds(0.2)
    assert module_seconds(result, "libm.") > 0.08
    assert module_seconds(result, "libfftw3f") == seconds(0.2)
    assert result.callers("sgemm_")["multiply"]["seconds"] == seconds(0.2)


@pytest.mark.parametrize("start", [record, run])
def test_a_plugin_at_the_address_of_an_unloaded_one(program, start):
    """Run by hand, a plain host's dlclose does not pass through the runtime."""
    alpha, omega = plugin(program, "alpha"), plugin(program, "omega")
    host = program("host.c", "-ldl", counted=start is record)
    addresses = start(host, alpha, omega, alpha, omega, alpha).stdout.split()
    assert any(this == after for this, after in zip(addresses, addresses[1:]))
    result = report()
    assert (calls(result, "alpha"), calls(result, "omega")) == (306, 204)
    assert total(result, "alpha") / total(result, "omega") == pytest.approx(1.5, rel=0.25)


def test_two_callers_are_charged_as_measured(program):
    arcs = profile(program("time.c"), "callers").callers("costing")
    assert arcs["cheap_caller"]["calls"] == arcs["dear_caller"]["calls"] == 1
    assert arcs["cheap_caller"]["seconds"] < 0.02
    assert arcs["dear_caller"]["seconds"] == seconds(0.3)


def test_a_forked_child_inherits_nothing(program):
    result = profile(program("time.c"), "forked")
    assert (calls(result, "counted"), calls(result, "parent_work")) == (11, 1)
    assert [one["cpu_seconds"] for one in result["processes"]] == [seconds(0.1), seconds(0.2)]
    assert result.callers("child_work")["forked"]["seconds"] == seconds(0.2)


def test_exec_without_fork(program):
    result = profile(program("time.c"), "replaced")
    before, after = result["processes"]
    assert before["pid"] == after["pid"]
    assert before["complete"] and after["complete"]
    assert (before["cpu_seconds"], after["cpu_seconds"]) == (seconds(0.1), seconds(0.2))
    assert (total(result, "parent_work"), total(result, "child_work")) == (
        seconds(0.1),
        seconds(0.2),
    )


@pytest.mark.parametrize(("case", "status"), [("leaves", 0), ("stays", -9)])
def test_an_exec_of_an_unrecorded_program_is_an_end_unless_it_fails(built, case, status):
    run(built("time.c"), case, status=status)
    (process,) = report()["processes"]
    assert process["complete"] == (status == 0)


def test_vfork_posix_spawn_and_system(program):
    result = profile(program("time.c"), "spawned")
    assert calls(result, "brief") == 3
    assert total(result, "parent_work") == seconds(0.1)
    assert all(one["complete"] for one in result["processes"])


def test_fork_of_several_gigabytes(built):
    assert len(profile(built("time.c"), "huge_fork")["processes"]) == 4


def test_both_programs_of_a_pipe(built):
    result = profile("sh", "-c", '"$0" child_work | "$0" callers', built("time.c"))
    assert (total(result, "child_work"), total(result, "costing")) == (seconds(0.2), seconds(0.3))


def test_thousands_of_short_threads_add_up(program):
    charged = charged_for(program("time.c"), "short_threads")
    result = report()
    assert result["cpu_seconds"] == pytest.approx(charged, rel=0.03)
    assert calls(result, "short_lived") == 3000
    assert result["processes"][0]["threads"] == 3001
    assert total(result, "short_lived") > 0.3 * charged
    assert process_files()[0].stat().st_size < 512 * 1024


def test_a_program_of_five_milliseconds(program):
    result = profile(program("time.c"), "brief")
    assert 0.005 <= result["cpu_seconds"] < 0.03
    assert result.findings("few-samples")
    assert process_files()[0].stat().st_size <= 32 * 1024


def test_moncontrol_keeps_only_the_time_loop(program):
    result = profile(program("time.c"), "paused")
    assert (calls(result, "time_loop"), calls(result, "counted")) == (5, 5)
    assert all(row["total_seconds"] == 0 for row in result.named("setting_up"))
    assert total(result, "time_loop") == seconds(0.2)
    assert (result["cpu_seconds"], result["paused_seconds"]) == (seconds(0.2), seconds(0.5))
    assert result["wait_seconds"] < 0.05


@pytest.mark.parametrize(("case", "found"), [("subnormal", 1), ("once_subnormal", 0)])
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O3 -march=native", "-O3 -DDOUBLE"])
def test_subnormal_arithmetic_is_marked(built, flags, case, found):
    result = profile(built("subnormal.c", *flags.split()), case)
    assert len(result.findings("denormals")) == found
