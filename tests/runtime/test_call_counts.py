"""Calls are counted exactly."""

import sys

import pytest
from runtime_checks import PROGRAMS, calls, plugin, seconds, total

from support.tools import build, profile, profile_flags, record, report, run


def assert_table(result, times=1):
    for target in range(60):
        counts = result.calls_from(f"target{target:02}")
        assert counts == {f"site{site:02}": times * (target + 1) for site in range(20)}


def test_every_arc_of_a_table_of_functions(program):
    assert_table(profile(program("counts.c"), "table"))


@pytest.mark.parametrize("flags", ["-no-pie -fno-pie", "-fPIC -fno-plt", "-fcf-protection"])
def test_other_ways_to_reach_the_hook(built, compiler, flags):
    assert_table(profile(built("counts.c", *flags.split(), compiler=compiler), "table"))


def test_link_time_optimisation(built):
    assert_table(profile(built("counts.c", "-flto"), "table"))


def test_a_stock_pg_program_needs_no_relink(program, scratch):
    result = profile(program("counts.c", "-pg", counted=False), "table")
    assert_table(result)
    assert calls(result, "very_early") == 5
    assert not (scratch / "gmon.out").exists()


def test_omitting_the_frame_pointer_counts_the_same_or_is_refused(compiler):
    flags = ["-O2", "-D_GNU_SOURCE", "-pthread", "-fomit-frame-pointer"]
    flags += profile_flags("--compile", "--link")
    done = run(compiler, PROGRAMS / "counts.c", *flags, status=None)
    if done.returncode:
        assert "-fomit-frame-pointer" in done.stderr
    else:
        assert_table(profile("./a.out", "table"))


def test_a_static_link_fails_at_once():
    flags = profile_flags("--compile", "--link")
    done = run("gcc", "-static", "-D_GNU_SOURCE", PROGRAMS / "weak.c", *flags, status=1)
    assert "sfprof" in done.stderr


def test_a_million_arcs(built):
    result = profile(built("million.c", "-O0"))
    assert [row["calls"] for row in result["functions"] if "target" in row["name"]] == [2000] * 1000


def test_threads_lose_no_call(program):
    result = profile(program("counts.c"), "threads")
    assert calls(result, "shared") == 4_000_000
    assert calls(result, "at_thread_end") == 4
    assert result["processes"][0]["threads"] == 5


def test_calls_before_and_after_main(program):
    run(program("counts.c"), "table")
    result = report()
    assert (calls(result, "very_early"), calls(result, "very_late")) == (5, 1)


def test_a_signal_handler_counts_while_the_table_grows(program):
    tables, handled = map(int, record(program("counts.c"), "handlers").stdout.split())
    assert handled > 0
    assert_table(report(), tables + handled)


def test_a_child_without_atfork_handlers_has_its_own_counts(program):
    result = profile(program("counts.c"), "bare_clone")
    assert (calls(result, "shared"), calls(result, "in_child")) == (1020, 1)
    assert calls(result, "main") == 1
    assert len(result["processes"]) == 2


def test_the_static_chain_is_kept_and_is_no_caller(built, fortran, level):
    plain = built("fortran.f90", level, "-fno-inline", counted=False)
    assert record(fortran).stdout == run(plain).stdout
    result = report()
    assert result.calls_from("kernels::host::inner") == {"kernels::host": 20_000_000}
    assert result["cut_seconds"] < 0.01


def test_only_some_files_have_pg(compiler, level):
    run(compiler, level, "-g", "-D_GNU_SOURCE", "-c", PROGRAMS / "uncounted.c")
    flags = [level, "-D_GNU_SOURCE", "uncounted.o"]
    result = profile(build(PROGRAMS / "plugin.c", *flags, compiler=compiler))
    assert (calls(result, "alpha"), calls(result, "between")) == (102, None)
    assert result.function("enter")["calls_at_least"] >= 1
    assert result.callers("enter")["between"]["seconds"] > 0.07
    assert total(result, "main") == seconds(total(result, "between"))
    assert total(result, "between") > total(result, "alpha") > 0.07


@pytest.mark.parametrize("start", [run, record])
def test_a_counted_library_under_a_plain_program(program, start):
    start(program("host.c", "-ldl", counted=False), plugin(program, "alpha"))
    result = report()
    assert (calls(result, "alpha"), calls(result, "use")) == (102, None)
    assert result.callers("enter")["use"]["seconds"] > 0.07


@pytest.mark.parametrize("start", [run, record])
def test_a_counted_library_under_python_threads(built, start):
    script = """if True:
        import ctypes, sys, threading
        enter = ctypes.CDLL(sys.argv[1]).enter
        for _ in range(100):
            thread = threading.Thread(target=enter, args=(ctypes.c_long(2), ctypes.c_double(1e-3)))
            thread.start()
            thread.join()
    """
    start(sys.executable, "-c", script, plugin(built, "alpha"))
    assert calls(report(), "alpha") == 202


def test_a_stock_pg_library_counts_from_its_constructor_on(built):
    library = plugin(built, "alpha", "-pg", counted=False)
    assert calls(profile(built("uncounted.c", library, counted=False)), "alpha") == 102
