"""sffdtd2d against the wave equation's known solutions."""

import math

import pytest
from datasets import read, refusal, shell, traces

from support.tools import ROOT, run

SMALL = "sfvellayers n1=30 n2=40"


def ricker(time, freq):
    phase = math.pi * freq * (time - 1.2 / freq)
    return (1 - 2 * phase**2) * math.exp(-(phase**2))


def analytic(distance, velocity, freq, dt, count):
    """The wavelet convolved with the 2-D Green's function. Putting the delay as
    arrival * cosh(u) takes the singularity out of the integral."""
    arrival, du = distance / velocity, 0.01
    delays = [arrival * math.cosh((step + 0.5) * du) for step in range(500)]
    return [
        sum(ricker(it * dt - delay, freq) for delay in delays) * du / (2 * math.pi)
        for it in range(count)
    ]


def peak(trace):
    return max(range(len(trace)), key=lambda it: trace[it])


def largest(values):
    return max(map(abs, values))


def difference(a, b):
    assert len(a) == len(b)
    return [x - y for x, y in zip(a, b)]


@pytest.mark.parametrize("d2", [0.005, 0.004])
def test_direct_wave_has_the_analytic_time_and_shape(programs, d2):
    shell(
        programs,
        f"sfvellayers n1=100 n2=200 d2={d2} layers=1 v0=2 |"
        " sffdtd2d nt=500 dt=0.001 freq=15 sx=0.1 sz=0.1 rz=0.4 nb=120 > dd.rsf",
    )
    gather = traces("dd.rsf")
    for column in (25, 100, 175):
        expected = analytic(math.hypot(column * d2 - 0.1, 0.3), 2, 15, 0.001, 500)
        assert abs(peak(gather[column]) - peak(expected)) <= 1
        assert largest(difference(gather[column], expected)) < 0.03 * largest(expected)


def test_reflection_arrives_from_the_image_source(programs):
    shot = "sffdtd2d nt=700 dt=0.001 freq=15 sx=0.25"
    shell(programs, f"sfvellayers n1=160 n2=100 layers=2 v0=2 dv=0.5 | {shot} > two.rsf")
    shell(programs, f"sfvellayers n1=160 n2=100 layers=1 v0=2 | {shot} > one.rsf")
    reflection = difference(traces("two.rsf")[50], traces("one.rsf")[50])
    # The interface lies half way between samples 79 and 80.
    image = analytic(2 * 79.5 * 0.005, 2, 15, 0.001, 700)
    assert abs(peak(reflection) - peak(image)) <= 2
    assert max(reflection) / max(image) == pytest.approx(0.5 / 4.5, rel=0.1)


@pytest.mark.parametrize(("nb", "absorbs"), [(50, True), (0, False)])
def test_edges_absorb(programs, nb, absorbs):
    shell(
        programs,
        f"sfvellayers n1=80 n2=80 layers=1 v0=2 | sffdtd2d nt=700 dt=0.001 sz=0.2 nb={nb} > dd.rsf",
    )
    expected = analytic(0.1, 2, 2 / (15 * 0.005), 0.001, 700)
    echo = largest(difference(traces("dd.rsf")[60], expected)[200:]) / largest(expected)
    assert echo < 0.03 if absorbs else echo > 0.3


def test_time_step_at_the_limit_is_stable_and_above_it_is_refused(programs):
    shell(programs, "sfvellayers n1=40 n2=40 layers=1 v0=2 > vel.rsf")
    # The limit is 0.005 * sqrt(3 / 8) / 2 = 0.0015309.
    shell(programs, "sffdtd2d dt=0.00153 nb=0 nt=5000 sz=0.1 < vel.rsf > dd.rsf")
    assert 0.1 < largest(read("dd.rsf")[1]) < 2
    message = refusal(programs, "sffdtd2d dt=0.00154 < vel.rsf > dd.rsf")
    assert "unstable" in message
    assert "use dt=0.0015 or less" in message


def test_defaults_follow_the_models_units(programs):
    shell(programs, f"{SMALL} | sffdtd2d > km.rsf")
    shell(programs, f"{SMALL} d1=5 v0=1500 dv=500 | sffdtd2d > m.rsf")
    (header, km), (_, metres) = read("km.rsf"), read("m.rsf")
    assert [header[key] for key in ("n1", "d1", "n2", "d2")] == ["1000", "0.001", "40", "0.005"]
    assert largest(difference(km, metres)) < 1e-4 * largest(km)


@pytest.mark.parametrize("wavelet", ["", "n1=150", "d1=0.0002 n1=700"])
def test_wavelet_file_matches_the_built_in_one(programs, wavelet):
    shell(programs, f"{SMALL} > vel.rsf && sfrickerwav freq=18 {wavelet} > wav.rsf")
    shell(programs, "sffdtd2d nt=300 dt=0.001 wav=wav.rsf < vel.rsf > given.rsf")
    shell(programs, "sffdtd2d nt=300 dt=0.001 freq=18 < vel.rsf > own.rsf")
    given, own = read("given.rsf")[1], read("own.rsf")[1]
    assert largest(difference(given, own)) < 1e-3 * largest(own)


def test_time_step_comes_from_the_wavelet(programs):
    shell(programs, f"sfrickerwav d1=0.0005 > w.rsf && {SMALL} | sffdtd2d nt=9 wav=w.rsf > dd.rsf")
    assert read("dd.rsf")[0]["d1"] == "0.0005"


def test_threads_do_not_change_the_data(programs):
    for threads in ("1", "3"):
        line = f"{SMALL} | sffdtd2d nt=200 > dd{threads}.rsf"
        shell(programs, line, env={"OMP_NUM_THREADS": threads})
    assert read("dd1.rsf")[1] == read("dd3.rsf")[1]
    assert not [value for value in read("dd3.rsf")[1] if 0 < abs(value) < 2.0**-126]


def test_sloping_layers(programs):
    shell(programs, "sfvellayers n1=4 n2=3 d1=1 layers=2 v0=1 dv=2 slope=1 > vel.rsf")
    assert [list(c) for c in traces("vel.rsf")] == [[1, 3, 3, 3], [1, 1, 3, 3], [1, 1, 1, 3]]


@pytest.mark.parametrize(("level", "vectorised"), [("-O2", False), ("-O3", True)])
def test_kernel_is_vectorised_only_at_o3(level, vectorised):
    source = ROOT / "user" / "fd_kernel.c"
    notes = run("gcc", level, "-fopenmp", "-fopt-info-vec", "-c", source).stderr
    assert ("loop vectorized" in notes) == vectorised


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sffdtd2d nt=0", "nt=0"),
        ("sffdtd2d nt=1.5", "nt=1.5 is not a whole number"),
        ("sffdtd2d nt=99999999999", "nt=99999999999 is not a whole number"),
        ("sffdtd2d nt = 5", "write key=value"),
        ("sffdtd2d dt=0,001", "dt=0,001 is not a number"),
        ("sffdtd2d dt=nan", "dt=nan is not a number"),
        ("sffdtd2d freq=-1", "freq=-1"),
        ("sffdtd2d nb=-1", "nb=-1"),
        ("sffdtd2d sx=7", "sx=7 is outside the model, which spans 0 to 0.195"),
        ("sffdtd2d rz=-1", "rz=-1 is outside the model"),
        ("sffdtd2d wav=absent.rsf", "cannot open absent.rsf: No such file"),
        ("sffdtd2d wav=vel.rsf", "the wavelet must be 1-D"),
        ("sfvellayers n1=0", "n1=0"),
        ("sfvellayers d2=0", "d2=0"),
        ("sfvellayers dv=-1", "not positive"),
        ("sfrickerwav freq=0", "freq=0"),
        ("sfrickerwav freq=400", "aliased"),
    ],
)
def test_bad_parameters_are_refused(programs, scratch, line, cause):
    shell(programs, f"{SMALL} > vel.rsf")
    assert cause in refusal(programs, f"{line} < vel.rsf > out.rsf")
    assert not (scratch / "out.rsf@").exists()
