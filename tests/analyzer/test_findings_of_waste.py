"""Findings about memory, libraries and idle threads: each fires, and not on a near miss."""

import os
import struct
import sysconfig
from pathlib import Path

import pytest
from sources import line_of, message, plain

from support.tools import PASSIVE, profile, report
from support.tuning import TWO_CORES, needs_two_cores

LIBRARIES = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")


def waste(habit, *flags, **options):
    return profile(plain("wasteful.c", "-lm", *flags, **options), habit)


def test_page_faults_are_not_taken_for_scalar_arithmetic():
    result = waste("fresh")
    text = message(result, "page-faults")
    assert f"wasteful.c:{line_of('wasteful.c', 'the allocation')}" in text
    assert "allocate once" in text
    assert not result.findings("not-vectorised")


def test_page_faults_in_a_library_are_not_taken_for_work_to_thread():
    result = waste("cleared")
    assert " in cleared (wasteful.c:" in message(result, "page-faults")
    assert not result.findings("serial")


def test_the_recorded_registers_hold_no_text():
    waste("secret")
    (recorded,) = Path("sfprof.data").rglob("*.sfp")
    assert b"password" not in recorded.read_bytes()


def test_page_faults_near_miss():
    result = waste("reused")
    assert not result.findings("page-faults")
    assert result.findings("not-vectorised")


def test_formatted_io_in_c():
    result = waste("text")
    text = message(result, "formatted-io")
    assert f"wasteful.c:{line_of('wasteful.c', 'the print')}" in text
    assert "fwrite" in text
    assert not result.findings("serial")


def test_messages_of_progress_are_not_taken_for_data():
    result = waste("progress")
    assert "verb=n" in message(result, "formatted-io")
    assert not result.findings("io-bound")


def test_formatted_io_in_cxx_names_the_users_line_and_not_a_headers():
    text = message(profile(plain("prints.cc")), "formatted-io")
    assert f"prints.cc:{line_of('prints.cc', 'the print')}" in text
    assert "stream's write" in text


def test_formatted_io_in_fortran():
    assert "form='unformatted'" in message(profile(plain("wasteful.f90"), "text"), "formatted-io")


@pytest.mark.parametrize("source", ["wasteful.c", "wasteful.f90"])
def test_formatted_io_near_miss(source):
    assert not profile(plain(source, "-lm"), "binary").findings("formatted-io")


def test_double_promotion():
    assert "0.5f" in message(waste("damp"), "double-promotion")


def test_double_promotion_near_miss():
    assert not waste("damp", "-DHALF=0.501F").findings("double-promotion")


def test_complex_arithmetic():
    assert "-fcx-limited-range" in message(waste("divide"), "complex-arithmetic")


def test_complex_arithmetic_near_miss_once_the_advice_is_taken():
    assert not waste("divide", "-fcx-limited-range").findings("complex-arithmetic")


def test_libm_does_not_prescribe_a_float_function_of_complex_numbers():
    text = message(waste("roots"), "libm")
    assert "csqrt" in text and "csqrtf" not in text


def caches(*words, flags=(), compiler="gcc"):
    return profile(plain("caches.c", "-fopenmp", *flags, compiler=compiler), *words, env=PASSIVE)


@pytest.mark.parametrize(
    "compiler, order, step",
    [
        ("gcc", "across", "steps 6000 bytes"),
        ("gcc", "rows", "another row"),
        ("clang", "across", "steps 6000 bytes"),
    ],
)
def test_memory_bound_gives_the_stride_and_the_loop_order(compiler, order, step):
    result = caches(order, "0.3", flags=["-fno-unroll-loops"], compiler=compiler)
    text = message(result, "memory-bound")
    assert step in text and "last index" in text
    assert not result.findings("not-vectorised")


def test_memory_bound_in_fortran():
    text = message(profile(plain("wasteful.f90"), "across"), "memory-bound")
    assert "steps 6000 bytes" in text and "first index" in text


@pytest.mark.parametrize("order", ["along", "short"])
def test_memory_bound_near_miss(order):
    assert not caches(order, "0.3").findings("memory-bound")


@needs_two_cores
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_false_sharing(compiler):
    assert " in count (caches.c:" in message(caches("7", compiler=compiler), "false-sharing")


@pytest.mark.parametrize("apart", ["8", "0"])
def test_false_sharing_near_miss_on_the_next_line_and_on_the_same_counter(apart):
    assert not caches(apart).findings("false-sharing")


def transforms(kind):
    return profile(plain("transforms.c", "-lfftw3f"), kind)


def test_fft_plans():
    text = message(transforms("replan"), "fft-plans")
    assert f"transforms.c:{line_of('transforms.c', 'the plan')}" in text


def test_fft_with_one_plan():
    result = transforms("reuse")
    assert "under transform " in message(result, "fft")
    assert not result.findings("fft-plans") and not result.findings("fft-length")


def test_fft_length():
    result = transforms("7")
    assert "large prime factors" in message(result, "fft-length")
    assert not result.findings("fft")


def test_fft_length_near_miss():
    assert not transforms("5").findings("fft-length")


def products(blas, pause, pipe="", **variables):
    library = LIBRARIES / blas / "libblas.so.3"
    if not library.exists():
        pytest.skip(f"there is no {library}")
    program = plain("products.c", library, f"-Wl,-rpath,{library.parent}")
    # Under setsid, a thread that yields keeps its share of a busy machine.
    return profile("setsid", "-w", "sh", "-c", f'"$0" {pause} {pipe}', program, env=variables)


def test_reference_blas():
    assert "dgemm" in message(products("blas", 0), "reference-blas")


def test_openblas_at_work_is_neither_the_reference_nor_spinning():
    result = products("openblas-pthread", 0, OPENBLAS_NUM_THREADS="1")
    assert not result.findings("reference-blas") and not result.findings("blas-spin")


@needs_two_cores
def test_blas_spin():
    result = products("openblas-pthread", 0.05, OPENBLAS_NUM_THREADS="2")
    assert "OPENBLAS_NUM_THREADS=1" in message(result, "blas-spin")


def set_queueing(process, thread, seconds):
    """Rewrites the thread's struct sfp_thread."""
    old, new = (
        struct.pack("<IIQ", thread["tid"], 1, round(1e9 * time))
        for time in (thread["runnable_seconds"], seconds)
    )
    # A thread keeps its id across exec, and so is in several files.
    for path in Path("sfprof.data").glob("*.sfp"):
        data = path.read_bytes()
        if f"program={process['path']}\0".encode() in data:
            path.write_bytes(data.replace(old, new))


@needs_two_cores
@pytest.mark.parametrize(("queued", "gain"), [("spinner", 0), ("main", 0.1), ("reader", 0.1)])
def test_spinning_costs_only_the_time_that_working_threads_queue(queued, gain):
    result = products("openblas-pthread", 0.05, "| cat", OPENBLAS_NUM_THREADS="2")
    threads = {process["program"]: process["thread_list"] for process in result["processes"]}
    main, spinner = threads["products"]
    chosen = {"spinner": spinner, "main": main, "reader": threads["cat"][0]}[queued]
    for process in result["processes"]:
        for thread in process["thread_list"]:
            set_queueing(process, thread, 0.1 if thread is chosen else 0)
    (finding,) = report().findings("blas-spin")
    assert finding["gain_seconds"] == pytest.approx(gain, abs=0.03)


def two_threads_on(cores):
    program = plain("teams.c", "-fopenmp")
    return profile(
        program, 0, 0.15, 0.15, env=PASSIVE, preexec_fn=lambda: os.sched_setaffinity(0, cores)
    )


def test_oversubscribed():
    text = message(two_threads_on(TWO_CORES[:1]), "oversubscribed")
    assert "wanted 1 core." in text and "OMP_NUM_THREADS=1" in text


@needs_two_cores
def test_oversubscribed_near_miss():
    assert not two_threads_on(TWO_CORES).findings("oversubscribed")


def test_short_processes():
    result = profile("sh", "-c", "for i in $(seq 400); do /bin/true; done")
    # A stall of the host can charge any process 10 ms.
    times = [each["cpu_seconds"] for each in result["processes"] if each["program"] == "true"]
    short = sum(time < 0.01 for time in times)
    assert len(times) == 400 and short > 300
    assert f" {short} of them of true" in message(result, "short-processes")


def test_short_processes_near_miss():
    script = f"for i in $(seq 110); do /bin/true; done; {plain('nested.c')} 0.9 0 0"
    assert not profile("sh", "-c", script).findings("short-processes")
