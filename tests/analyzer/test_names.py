"""A row is a function as the source names it."""

import re

import pytest
from sources import PROGRAMS, line_of

from support.tools import PASSIVE, build, profile, run


def symbols(program):
    return run("nm", program).stdout


@pytest.mark.parametrize("flags", [["-O2"], ["-O3"], ["-O2", "-flto"], ["-O2", "-gdwarf-4"]])
def test_clones_and_pieces_join_their_function(flags):
    program = build(PROGRAMS / "clones.c", "-fopenmp", *flags)
    for made_up in (r"cloned\.(isra|constprop)", r"has_cold_piece\S*\.cold", r"\._omp_fn\."):
        assert re.search(made_up, symbols(program))
    result = profile(program, env=PASSIVE)
    for name, calls in [("cloned", 10), ("has_cold_piece", 5), ("opens_region", 1)]:
        assert result.function(name)["calls"] == calls
        assert result.function(name)["self_seconds"] == pytest.approx(0.2, abs=0.04)
    assert [
        f["name"] for f in result["functions"] if f["role"] == "user" and "." in f["name"]
    ] == []


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_inlined_functions_have_rows_and_no_count(compiler):
    program = build(PROGRAMS / "clones.c", "-fopenmp", compiler=compiler)
    result = profile(program, env=PASSIVE)
    inlined = result.function("inlined")
    assert inlined["self_seconds"] == pytest.approx(0.2, abs=0.03)
    assert (inlined["calls"], inlined["file"]) == (None, str(PROGRAMS / "clones.c"))
    assert list(result.callers("inlined")) == ["host"]
    assert result.function("host")["self_seconds"] < 0.02
    sometimes = result.function("sometimes_inlined")
    assert (sometimes["calls"], sometimes["calls_at_least"]) == (None, 3)

    (region,) = result["regions"]
    assert result["functions"][region["function"]]["name"] == "opens_region"
    assert (region["line"], region["threads"]) == (line_of("clones.c", "the region"), 2)
    assert result.callers("opens_region")["main"]["seconds"] == pytest.approx(0.2, abs=0.04)


def test_functions_that_the_compiler_folded_share_a_row_that_names_both():
    result = profile(build(PROGRAMS / "clones.c"))
    assert result.function("one or same")["calls"] == 2
    assert result.named("one") == []


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_two_static_functions_of_one_name_stay_apart(debug):
    program = build(PROGRAMS / "twin_first.c", PROGRAMS / "twin_second.c")
    if debug == "-g0":
        run("strip", "--strip-debug", program)
    assert sorted(row["calls"] for row in profile(program).named("helper")) == [3, 5]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_cxx_is_demangled(compiler, level):
    result = profile(build(PROGRAMS / "shapes.cc", level, "-fopenmp", compiler=compiler))
    expected = {
        "wave::Grid::step(int)": 3,
        "wave::Grid::step(double)": 1,
        "void wave::smooth<float>(float)": 1,
        "local(int)": 1,
    }
    assert {name: result.function(name)["calls"] for name in expected} == expected
    smooth = result.function("void wave::smooth<float>(float)")
    assert smooth["self_seconds"] == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-fno-inline"]])
def test_fortran_reads_module_host_procedure(flags):
    program = build(PROGRAMS / "modules.f90", "-fopenmp", *flags)
    result = profile(program, env=PASSIVE)
    expected = {"physics::advance": 1, "physics::advance::inner": 7, "outside": 1, "model": 1}
    assert {name: result.function(name)["calls"] for name in expected} == expected
    assert list(result.callers("physics::advance::inner")) == ["physics::advance"]
    assert result["functions"][0]["name"] == "physics::sweep"


def test_stripped_code_is_grouped_by_function_and_never_named_after_a_neighbour():
    program = build(PROGRAMS / "costs.c")
    starts = {
        name: int(address, 16) for address, name in re.findall(r"(\w+) T (\w+)", symbols(program))
    }
    run("strip", program)
    result = profile(program)
    assert result["functions"][0]["name"] == f"costs+{starts['heavy']:#x}"
    assert result["functions"][0]["self_seconds"] == pytest.approx(0.8, abs=0.03)
    assert result.function(f"costs+{starts['light']:#x}")["calls"] == 1


def test_a_separate_debug_file_gives_names_and_lines():
    program = build(PROGRAMS / "costs.c")
    run("objcopy", "--only-keep-debug", program, "costs.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=costs.debug", program)
    result = profile(program)
    assert result["functions"][0]["name"] == "heavy"
    assert result["lines"][0]["line"] == line_of("costs.c", "heavy's line")


def test_library_time_is_under_the_name_that_was_called_and_on_the_calling_line():
    result = profile(build(PROGRAMS / "libm.c", "-lm"))
    sine = result.function("sin")
    assert sine["module"].startswith("libm")
    assert sine["total_seconds"] > 0.25
    assert list(result.callers("sin")) == ["fill"]
    assert result["lines"][0]["line"] == line_of("libm.c", "the sine")
    assert result["lines"][0]["library_seconds"] == pytest.approx(sine["total_seconds"], abs=0.02)
