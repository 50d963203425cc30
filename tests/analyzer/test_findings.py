"""Each kind of finding fires where it is true, and not on a near miss."""

import os

import pytest
from sources import PROGRAMS, line_of, message

from support.tools import PASSIVE, build, profile, record, sfprof


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_unoptimised(compiler):
    flags = ["-O0", "-grecord-gcc-switches"]
    result = profile(build(PROGRAMS / "loops.c", *flags, compiler=compiler), "stencil")
    assert "-O2" in message(result, "unoptimised", "stencil")
    assert not result.findings("not-vectorised")


@pytest.mark.parametrize(
    "compiler, flags",
    [("gcc", ["-O0", "-O1"]), ("clang", ["-O2"]), ("clang", ["-O1", "-grecord-gcc-switches"])],
)
def test_unoptimised_near_miss(compiler, flags):
    result = profile(build(PROGRAMS / "loops.c", *flags, compiler=compiler), "stencil")
    assert not result.findings("unoptimised")


@pytest.mark.parametrize(
    "loop, advice",
    [("stencil", "Try -O3"), ("sum", "-ffast-math"), ("filter", "needs the result of the last")],
)
def test_not_vectorised_gives_the_advice_that_fits_the_loop(loop, advice):
    program = build(PROGRAMS / "loops.c", "-fopt-info-vec-missed=loops.vec")
    text = message(profile(program, loop), "not-vectorised", loop)
    assert advice in text
    assert "loops.c:" in text
    assert "the compiler says: " in text


@pytest.mark.parametrize("loop, flags", [("stencil", ["-O3"]), ("sum", ["-O3", "-ffast-math"])])
def test_not_vectorised_near_miss_once_the_advice_is_taken(loop, flags):
    assert not profile(build(PROGRAMS / "loops.c", *flags), loop).findings("not-vectorised")


def test_libm_names_the_line_and_the_double_among_floats():
    text = message(profile(build(PROGRAMS / "libm.c", "-lm")), "libm", "fill")
    assert f"libm.c:{line_of('libm.c', 'the sine')}" in text
    assert "call sinf" in text


def test_libm_does_not_call_a_float_function_double():
    text = message(profile(build(PROGRAMS / "libm.c", "-DSINE=sinf", "-lm")), "libm", "fill")
    assert "double" not in text


def test_libm_near_miss():
    assert not profile(build(PROGRAMS / "libm.c", "-DOTHER_SECONDS=0.5", "-lm")).findings("libm")


def test_denormals():
    result = profile(build(PROGRAMS / "loops.c"), "subnormal")
    assert "loops.c:" in message(result, "denormals", "stencil")


@pytest.mark.parametrize("data, flags", [("normal", []), ("subnormal", ["-ffast-math"])])
def test_denormals_near_miss(data, flags):
    assert not profile(build(PROGRAMS / "loops.c", *flags), data).findings("denormals")


def test_serial_does_not_advise_threads_for_writing():
    assert not habit("scribble", "0.5").findings("serial")


def teams(*seconds, env=PASSIVE, **options):
    return profile(build(PROGRAMS / "teams.c", "-fopenmp"), *seconds, env=env, **options)


def test_serial_part_of_a_threaded_program():
    result = teams("0.3", "0.3", "0.3")
    assert "2 threads" in message(result, "serial", "prepare")
    (program,) = result["programs"]
    assert program["serial_seconds"] == pytest.approx(0.3, abs=0.03)
    assert "Serial share of teams: " in sfprof("report", "-f", "flat").stdout


def test_an_even_team_has_no_findings():
    assert teams("0.05", "0.4", "0.4")["findings"] == []


def test_omp_imbalance():
    result = teams("0", "0.1", "0.5")
    place = f"teams.c:{line_of('teams.c', 'the region')}"
    assert place in message(result, "omp-imbalance", "sweep")
    assert result["regions"][0]["imbalance"] == pytest.approx(0.4, abs=0.04)
    assert result.findings("omp-imbalance")[0]["gain_seconds"] == pytest.approx(0.2, abs=0.03)
    assert not result.findings("omp-spin")


def test_omp_imbalance_near_miss():
    assert not teams("0", "0.4", "0.5").findings("omp-imbalance")


def test_omp_spin_on_a_crowded_core():
    # libgomp spins less once it sees that the threads outnumber the cores, so it must not see that.
    core = str(min(os.sched_getaffinity(0)))
    env = {
        "OMP_WAIT_POLICY": "active",
        "GOMP_CPU_AFFINITY": f"{core} {core}",
        "GOMP_SPINCOUNT": "infinite",
    }
    result = teams("0", "0.4", "0.01", env=env)
    assert "OMP_WAIT_POLICY=passive" in message(result, "omp-spin")
    assert result.function("<waiting for OpenMP>")["self_seconds"] > 0.1


def ranks(*seconds):
    program = build(PROGRAMS / "ranks.c", compiler="mpicc.mpich")
    return profile("mpirun.mpich", "-np", len(seconds), program, *seconds)


def test_mpi_imbalance():
    result = ranks("0.1", "0.7")
    assert "rank 1 " in message(result, "mpi-imbalance", "migrate")
    assert result.findings("mpi-imbalance")[0]["gain_seconds"] == pytest.approx(0.3, abs=0.08)
    spread = result.function("migrate")["over_ranks"]
    assert (spread["minimum"], spread["maximum"]) == pytest.approx((0.1, 0.7), abs=0.03)
    assert list(result.callers("<waiting for MPI>")) == ["MPI_Barrier"]


def test_mpi_imbalance_near_miss():
    assert not ranks("0.45", "0.5").findings("mpi-imbalance")


def pipe(first, second):
    for name in ("first", "second"):
        build(PROGRAMS / "stage.c", output=name)
    return profile("sh", "-c", f"./first {first} source | ./second {second} >/dev/null")


def test_pipe_bottleneck():
    result = pipe(0.05, 0.6)
    assert message(result, "pipe-bottleneck").startswith("second holds up")
    assert not result.findings("io-bound")


def test_pipe_bottleneck_near_miss():
    assert not pipe(0.4, 0.4).findings("pipe-bottleneck")


def habit(*words):
    return profile(build(PROGRAMS / "habits.c", "-pthread"), *words)


def test_io_bound():
    text = message(habit("scribble", "0.5"), "io-bound", "scribble")
    assert f"habits.c:{line_of('habits.c', 'the write')}" in text


@pytest.mark.parametrize("words", [("scribble", "0.1"), ("nap", "0.5")])
def test_io_bound_near_miss(words):
    assert not habit(*words).findings("io-bound")


def test_tiny_calls():
    assert "without -pg" in message(habit("tiny", "0.5"), "tiny-calls", "step")


def test_tiny_calls_near_miss():
    assert not habit("large", "0.5").findings("tiny-calls")


def test_few_samples():
    result = profile(build(PROGRAMS / "graph.c"))
    assert f"Too few samples ({result['samples']})" in message(result, "few-samples")


def test_few_samples_near_miss_once_runs_are_added():
    program = build(PROGRAMS / "costs.c")
    record(program)
    assert not profile(program).findings("few-samples")


@pytest.mark.parametrize("kind", ["flat", "graph", "lines", "source", "threads"])
def test_findings_head_every_text_report(kind):
    record(build(PROGRAMS / "graph.c"))
    head = sfprof("report", f"--format={kind}").stdout.split("\n\n")[1]
    assert head.startswith("Findings:\n* few-samples: ")
