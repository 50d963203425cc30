"""Callers are right where a call's instruction does not name the function that runs."""

import os
from pathlib import Path

import pytest
from sources import PROGRAMS

from support.tools import PASSIVE, build, profile, record, report, run

COMPILERS = ["gcc", "clang"]


def build_passing(*flags, **options):
    """The program, whose libraries are lib1.so to lib3.so."""
    linked = ["-L.", f"-Wl,-rpath,{Path.cwd()}", "-lm"]
    for part in (3, 2, 1):
        words = [f"-DPART={part}", "-shared", "-fPIC", *flags, *linked]
        build(PROGRAMS / "passing.c", *words, output=f"lib{part}.so", **options)
        linked.append(f"-l{part}")
    return build(PROGRAMS / "passing.c", *linked, **options)


@pytest.mark.parametrize(
    "compiler, counted, flags",
    [("gcc", False, []), ("clang", False, []), ("gcc", True, ["-fno-plt"])],
)
def test_jumps_are_followed_through_libraries_that_no_sample_saw(compiler, counted, flags):
    record(build_passing(*flags, compiler=compiler, counted=counted))
    for part in (1, 2, 3):
        os.remove(f"lib{part}.so")
    result = report()
    assert result["warnings"] == []
    for caller, callee in [("main", "first"), ("first", "second"), ("second", "last")]:
        assert result.calls_from(callee) == {caller: 4 if counted else None}
        assert result.function(callee)["total_seconds"] == pytest.approx(0.2, abs=0.04)
    assert result.function("wave")["module"] == "lib1.so"
    assert list(result.callers("cos")) == ["wave"]


def test_a_function_that_jumps_out_of_a_stripped_library_keeps_its_module():
    program = build_passing(counted=False)
    run("strip", "lib1.so")
    wave = profile(program).function("wave")
    assert (wave["module"], wave["total_seconds"]) == ("lib1.so", pytest.approx(0.2, abs=0.05))


@pytest.mark.parametrize("compiler", COMPILERS)
def test_jumps_into_openmp_and_wrapped_calls_keep_their_callers(compiler):
    program = build(PROGRAMS / "jumps_out.c", "-fopenmp", compiler=compiler, counted=False)
    result = profile(program, env=PASSIVE)
    assert list(result.callers("region")) == ["prepare"]
    assert result.function("solve")["total_seconds"] == pytest.approx(0.2, abs=0.04)
    assert result.function("rest")["total_wait_seconds"] == pytest.approx(0.2, abs=0.06)


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    "flags",
    [
        "-O2",
        "-O2 -fPIC -rdynamic -fuse-ld=lld",
        "-O0 -mcmodel=large",
        "-O2 -mcmodel=large",
        "-O2 -mcmodel=large -fno-pie -no-pie",
    ],
)
def test_calls_through_ifuncs_and_registers_have_their_callers(compiler, flags):
    result = profile(build(PROGRAMS / "indirect.c", *flags.split(), compiler=compiler))
    assert result.calls_from("chosen") == {"inner": 10, "main": 1}
    assert result.calls_from("inner") == {"outer": 10}
    assert (result.calls_from("left"), result.calls_from("right")) == ({"main": 3}, {"main": 7})
    assert result.function("inner")["total_seconds"] == pytest.approx(0.2, abs=0.04)
