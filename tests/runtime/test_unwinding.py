"""Stacks are whole, or said to be cut."""

import shutil

import pytest
from runtime_checks import calls, plugin, process_files, seconds, total

from support.tools import BUILD, ROOT, profile, record, report, run


def test_every_instruction_unwinds_as_in_libgcc(program):
    parts = ["base/*", "unwind/[!s]*", "unwind/step", "x86_64/c*"]
    parts += [f"record/{name}" for name in ("modules", "loaded", "store", "kept", "section")]
    objects = [path for part in parts for path in sorted(BUILD.glob(f"runtime/{part}.os"))]
    done = run(
        program("stepper.c", f"-I{ROOT}/runtime", *objects, "-lm", "-Wl,-z,lazy", counted=False)
    )
    steps, differences = map(int, done.stdout.split())
    assert steps > 10_000
    assert differences == 0, done.stderr


def test_deep_recursion_keeps_its_callers(program):
    result = profile(program("stacks.c"), "fairly_deep")
    assert result.callers("descend")["fairly_deep"]["seconds"] == seconds(0.1)
    assert result["cut_seconds"] < 0.01


def test_recursion_too_deep_is_counted_as_cut(program):
    result = profile(program("stacks.c"), "deep")
    assert calls(result, "descend") == 100_001
    assert total(result, "descend") == seconds(0.1)
    assert result["cut_seconds"] == seconds(0.1)


def test_a_tail_recursion_millions_deep(built, compiler):
    result = profile(built("stacks.c", compiler=compiler), "deep_tail")
    assert calls(result, "tail") == 20_000_001


def test_assembly_without_unwind_data_keeps_its_caller(program):
    result = profile(program("stacks.c"), "no_unwind_data")
    assert result.callers("bare_kernel")["no_unwind_data"]["seconds"] == seconds(0.2)
    assert total(result, "main") == seconds(0.2)


WITHOUT_EH_FRAME = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]


def test_a_program_without_unwind_data_gets_no_wrong_caller(program):
    run("objcopy", "--strip-debug", program("time.c", *WITHOUT_EH_FRAME, counted=False), "bare")
    result = profile("./bare", "callers")
    assert total(result, "costing") == seconds(0.3)
    assert result["cut_seconds"] == seconds(0.3)


@pytest.mark.parametrize("linking", ["-pie", "-no-pie"])
def test_unwind_data_in_debug_frame_alone(program, linking):
    built = program("time.c", *WITHOUT_EH_FRAME, linking, counted=False)
    assert ".debug_frame" in run("readelf", "--sections", built).stdout
    result = profile(built, "callers")
    assert total(result, "main") == seconds(0.3)
    assert result["cut_seconds"] < 0.01


def test_generated_code_is_unknown_and_cut(built):
    result = profile(built("stacks.c"), "generated_code")
    assert (total(result, "<unknown>"), result["cut_seconds"]) == (seconds(0.2), seconds(0.2))


def test_stacks_pass_through_a_handler_on_its_own_stack(program):
    result = profile(program("stacks.c"), "in_handler")
    assert (total(result, "on_signal"), total(result, "in_handler")) == (seconds(0.1), seconds(0.1))


def test_a_library_constructor_is_not_cut(built):
    library = plugin(built, "alpha", "-DLOADING_SECONDS=0.1")
    result = profile(built("uncounted.c", library))
    assert total(result, "loaded") == seconds(0.1)
    assert result["cut_seconds"] < 0.02


def test_size_follows_the_stacks_and_not_the_time(built):
    sizes = []
    for case in ["short_tree", "long_tree"]:
        record(built("stacks.c"), case, folder=case)
        sizes.append(process_files(case)[0].stat().st_size)
    assert total(report("long_tree"), "branch") > 0.3
    assert sizes[1] == pytest.approx(sizes[0], abs=16 * 1024)
    assert sizes[1] <= 64 * 1024


def test_assembly_with_a_large_aligned_frame_keeps_its_caller(program):
    result = profile(program("assembly.c"), "kernels")
    for kernel in ["wide_kernel", "huge_kernel"]:
        callers = result.callers(kernel)
        assert callers["drive"]["seconds"] == seconds(0.15)
        # A sample in the prologue comes before the stack pointer is saved.
        assert set(callers) <= {"drive", "<stack cut>"}
    assert total(result, "kernels") == seconds(0.3)


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_stubs_of_the_plt_keep_their_callers(built, linker):
    if not shutil.which(f"ld.{linker}"):
        pytest.skip(f"no {linker}")
    flags = [f"-fuse-ld={linker}", "-fno-builtin", "-O0"]
    result = profile(built("assembly.c", *flags, counted=False), "stubs")
    assert total(result, "stubs") == seconds(0.3)
    assert result["cut_seconds"] < 0.005
