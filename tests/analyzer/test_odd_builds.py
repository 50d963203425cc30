"""Names, counts and sources survive the less usual ways to write and build a program."""

import os
import shlex
from pathlib import Path

import pytest
from sources import PROGRAMS, copied, line_of

from support.tools import build, profile, record, report, run, sfprof


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_flags_may_follow_omit_frame_pointer(compiler):
    flags = ["-fomit-frame-pointer", *shlex.split(sfprof("flags", "--compile", "--link").stdout)]
    program = build(PROGRAMS / "brief.c", *flags, compiler=compiler, counted=False)
    assert profile(program).function("work")["calls"] == 1


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -fno-inline"])
def test_fortran_entries_have_their_own_calls_and_time(flags):
    result = profile(build(PROGRAMS / "entries.f90", PROGRAMS / "enters.f90", *flags.split()))
    assert (result.function("fill")["calls"], result.function("spin")["calls"]) == (2, 5)
    assert result.function("spin")["total_seconds"] > 0.7 * result["cpu_seconds"]
    assert result.function("fill")["total_seconds"] < 0.02
    assert [f["name"] for f in result["functions"] if "master" in f["name"]] == []


def test_the_code_that_fortran_entries_share_is_named_without_dwarf():
    program = build(PROGRAMS / "entries.f90", PROGRAMS / "enters.f90", "-O0")
    run("strip", "--strip-debug", program)
    assert profile(program).function("fill_ and its entries")["calls"] == 7


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_inlined_overloads_and_lambdas_have_names_of_their_own(compiler, level):
    result = profile(build(PROGRAMS / "namesakes.cc", level, compiler=compiler, counted=False))
    hot = {f["name"]: f["self_seconds"] for f in result["functions"] if f["self_seconds"] > 0.05}
    scale = "(anonymous namespace)::Trace::scale()"
    for name in ("filter(float const*)", "filter(double)", scale, f"{scale} const"):
        assert hot.pop(name) == pytest.approx(0.1, abs=0.04)
    assert [hot[name] for name in sorted(hot)] == pytest.approx([0.1, 0.2], abs=0.04)


@pytest.mark.parametrize("symbol", ["<", "<<=", ">>", "->*", "()"])
def test_a_shortened_name_keeps_its_operator(symbol):
    program = build(PROGRAMS / "operators.cc", "-O0", f"-DOPERATOR={symbol}", counted=False)
    messages = " ".join(finding["message"] for finding in profile(program)["findings"])
    assert f"an_operator<>::operator{symbol}()" in messages


@pytest.mark.parametrize("linker", ["lld", "gold"])
@pytest.mark.parametrize("stripped", [False, True])
def test_functions_that_the_linker_folded_share_a_row_that_names_both(linker, stripped):
    flags = ["-fno-ipa-icf", "-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--icf=all"]
    program = build(PROGRAMS / "identical.c", *flags)
    if stripped:
        run("strip", "--strip-debug", program)
    assert profile(program).function("north or south")["calls"] == 3


def listing():
    return sfprof("report", "--format=source", errors="replace").stdout


def test_source_is_shown_from_a_folder_whose_name_is_not_utf8():
    folder = Path(os.fsdecode(b"donn\xe9es\\x41"))
    folder.mkdir()
    record(build(copied("brief.c").rename(folder / "brief.c")))
    assert "/* the work */" in listing()


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("prefix, output", [(".", "brief"), (".", "bin/brief"), ("/gone", "brief")])
def test_source_is_found_under_a_prefix_map(compiler, prefix, output, monkeypatch):
    for folder in ("src", "bin", "elsewhere/src"):
        Path(folder).mkdir(parents=True)
    Path("elsewhere/src/brief.c").write_text("another file\n")
    source = copied("brief.c").rename("src/brief.c")
    mapped = f"-ffile-prefix-map={Path.cwd()}={prefix}"
    program = build(source, mapped, compiler=compiler, output=output)
    monkeypatch.chdir("elsewhere")
    record(program)
    assert "/* the work */" in listing()


def test_debug_sections_in_zstd_give_lines_or_a_warning():
    program = build(PROGRAMS / "brief.c")
    if run("objcopy", "--compress-debug-sections=zstd", program, status=None).returncode:
        pytest.skip("this objcopy has no zstd")
    record(program)
    program.unlink()
    result = report()
    has_lines = line_of("brief.c", "the work") in [line["line"] for line in result["lines"]]
    assert has_lines != any("zstd" in warning for warning in result["warnings"])
    assert result.function("work")["calls"] == 1


@pytest.mark.parametrize("name", ["mpi_helpers", "omp-kernels", "events", "psmig"])
def test_a_library_whose_name_only_starts_like_the_systems_is_the_users(name):
    build(PROGRAMS / "brief.c", "-shared", "-fPIC", output=f"lib{name}.so", counted=False)
    linked = ["-L.", f"-l{name}", f"-Wl,-rpath,{Path.cwd()}"]
    result = profile(build(PROGRAMS / "brief.c", "-DWITHOUT_WORK", *linked, counted=False))
    work = result.function("work")
    assert (work["role"], work["self_seconds"]) == ("user", pytest.approx(0.1, abs=0.03))
    assert result["processes"][0]["mpi_seconds"] == 0
