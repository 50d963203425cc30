"""Code from the real nvcc, on mocks of the driver and CUPTI; and on a GPU where there is one."""

import functools
import os
import shutil
import signal
from pathlib import Path

import pytest
from cuda_toolkit import HERE, build_mocks, copy_of_sfprof, find_toolkit

from support.tools import ROOT, SFPROF, report, run, sfprof


class Mocked:
    def __init__(self, toolkit, folder):
        self.toolkit, self.folder = toolkit, folder
        self.driver = build_mocks(toolkit, folder / "mocks")
        self.sfprof = copy_of_sfprof(folder / "mocks", folder)
        self.launches = self.build(HERE / "launches.cu", "-O2")

    @functools.lru_cache(maxsize=None)  # noqa: B019
    def build(self, source, level, *more):
        """With the mock as a library, unless `more` has its source."""
        program = self.folder / f"{source.stem}{level}{len(more)}"
        run(self.toolkit / "bin/nvcc", level, "-g", "-c", source, "-o", f"{program}.o")
        run("g++", f"{program}.o", *(more or [self.driver]), "-pthread", "-o", program)
        return program

    def profile(self, *words, program=None, status=0, **variables):
        command = [self.sfprof, "record", "--", program or self.launches, *words]
        with open("output", "w") as output:
            assert run(*command, status=status, env=variables, stdout=output).stderr == ""
        return report()


@pytest.fixture(scope="module")
def toolkit():
    return find_toolkit()


@pytest.fixture(scope="module")
def mocked(toolkit, tmp_path_factory):
    return Mocked(toolkit, tmp_path_factory.mktemp("mocked"))


@pytest.fixture(scope="module")
def real(toolkit, tmp_path_factory):
    return copy_of_sfprof(toolkit, tmp_path_factory.mktemp("real"))


def ns(seconds):
    return None if seconds is None else round(seconds * 1e9)


def host(result, work):
    return result["functions"][work["function"]]["name"].split("(")[0]


def kernels(result, device=0):
    return {
        (each["name"], host(result, each)): (each["launches"], ns(each["seconds"]))
        for each in result["devices"][device]["kernels"]
    }


def copies(result, device=0):
    return {
        (each["kind"], host(result, each)): (each["count"], each["bytes"], ns(each["seconds"]))
        for each in result["devices"][device]["copies"]
    }


STEP = "step(float*)"
STEPS = {(STEP, "forward"): (1500, 15_000_000), (STEP, "backward"): (1500, 30_000_000)}


@pytest.mark.parametrize("level", ["-O2", "-O0"])
def test_kernels_and_copies_go_under_the_function_that_asked(mocked, level):
    program = mocked.build(HERE / "launches.cu", level)
    result = mocked.profile("migration", program=program, MOCK_GAP="1000")
    assert result["warnings"] == []
    first, second = result["devices"]
    assert [(each["name"], each["process"]) for each in (first, second)] == [
        ("Mock A", 0),
        ("Mock B", 0),
    ]
    assert kernels(result) == STEPS
    assert copies(result) == {
        ("fill", "migration"): (1, 50_000, 5000),
        ("host to device", "migration"): (1, 3_000_000_000, 300_000_000),
        ("device to host", "migration"): (1, 2000, 200),
    }
    assert (ns(first["busy_seconds"]), ns(first["idle_seconds"])) == (345_005_200, 3002 * 1000)
    ((name, _),) = kernels(result, 1)
    assert name.startswith("wave::") and name.endswith("::stencil<4>(float*)")
    assert kernels(result, 1) == {(name, "on_second_device"): (1, 500)}
    assert copies(result, 1) == {("peer to peer", "on_second_device"): (1, 7000, 700)}
    line = first["kernels"][0]["line"]
    assert "backward step" in (HERE / "launches.cu").read_text().splitlines()[line - 1]
    text = sfprof("report").stdout
    assert "busy 0.345 s, idle 0.003 s" in text
    assert f"0.030       1500            {STEP} at launches.cu:{line}  backward" in text


def test_a_runtime_that_is_linked_into_the_program_is_not_the_user(mocked):
    source = ["-x", "c", "-O2", "-rdynamic", HERE / "mock_driver.c"]
    program = mocked.build(HERE / "launches.cu", "-O2", *source)
    assert kernels(mocked.profile("migration", program=program)) == STEPS


def test_work_that_overlaps_is_busy_once(mocked):
    """The second stream falls behind, so records come out of order."""
    (device,) = mocked.profile("time_loop", 3000, 1000, -20_000, MOCK_GAP="1000")["devices"]
    busy = {slot for i in range(3000) for slot in (2 * i + 1, 3 * i + 1, 3 * i + 2)}
    assert ns(device["busy_seconds"]) == 1000 * len(busy)
    assert ns(device["idle_seconds"]) == 1000 * (max(busy) - len(busy))


def test_idle_time_is_exact_over_more_work_than_is_remembered(mocked):
    (device,) = mocked.profile("time_loop", 100_000, 30, 0, MOCK_GAP="20")["devices"]
    assert (ns(device["busy_seconds"]), ns(device["idle_seconds"])) == (3_000_000, 99_999 * 20)


def test_idle_time_is_not_given_if_work_came_too_late_to_place(mocked):
    (device,) = mocked.profile("time_loop", 50_000, 1, -100_000, MOCK_GAP="20")["devices"]
    assert (device["idle_seconds"], device["copies"][0]["count"]) == (None, 50_000)


@pytest.mark.parametrize(("case", "launches"), [("resets", 2), ("pauses", 1), ("forks", 1)])
def test_resets_pauses_and_forks(mocked, case, launches):
    result = mocked.profile(case)
    assert (len(result["devices"]), result["warnings"]) == (1, [])
    assert kernels(result) == {(STEP, "forward"): (launches, launches * 10_000)}


def test_filters_give_exact_figures_or_none(mocked):
    """On the mock's clock a copy of 0.3 s comes first, then the kernels, and then a small copy."""
    whole = mocked.profile("migration")
    own = report("--thread", whole["processes"][0]["pid"])
    assert (len(own["devices"]), kernels(own)) == (1, STEPS)
    assert own["devices"][0]["idle_seconds"] is None
    assert report("--to=1000")["devices"] == whole["devices"]
    shutil.rmtree("sfprof.data")
    mocked.profile("time_loop", 1000, 1_000_000_000, 0)
    assert kernels(report("--to=500")) == {(STEP, "time_loop"): (None, None)}


@pytest.mark.parametrize(
    ("kind", "loop", "gap", "found"),
    [
        ("copies-in-loop", (1000, 700_000, 3_000_000), 0, True),
        ("copies-in-loop", (1000, 850_000, 1_500_000), 0, False),  # 15% of the time
        ("copies-in-loop", (99, 7_000_000, 30_000_000), 0, False),  # too few for a loop
        ("copies-in-loop", (1000, 700_000, -3_000_000), 0, False),  # beside the kernels
        ("tiny-kernels", (200_000, 3000, 0), 4000, True),
        ("tiny-kernels", (200_000, 3000, 0), 1000, False),  # the device is seldom idle
        ("tiny-kernels", (200_000, 11_000, 0), 9000, False),  # they are not tiny
        ("tiny-kernels", (200_000, 3000, 0), 100_000, False),  # the host is slow for other reasons
    ],
)
def test_findings_and_their_near_misses(mocked, kind, loop, gap, found):
    result = mocked.profile("time_loop", *loop, MOCK_GAP=str(gap))
    assert [host(result, each) for each in result.findings(kind)] == ["time_loop"] * found


@pytest.mark.parametrize(
    ("case", "fault", "warning"),
    [
        ("is_killed", "", "its latest work on the GPU is missing"),
        ("migration", "drop", "CUPTI dropped"),
        ("migration", "unfinished", "had not ended"),
    ],
)
def test_missing_work_is_said_and_leaves_no_count_exact(mocked, case, fault, warning):
    status = -signal.SIGKILL if case == "is_killed" else 0
    result = mocked.profile(case, status=status, MOCK_FAULT=fault)
    assert any(warning in each for each in result["warnings"])
    assert [launches for launches, _ in kernels(result).values()] == [None, None]
    assert result["devices"][0]["idle_seconds"] is None


def test_a_cupti_that_refuses_or_is_taken_is_left_alone(mocked):
    cupti = str(mocked.driver.parent / "libcupti.so")
    mocked.profile("resets", MOCK_FAULT="subscribe")
    result = mocked.profile("resets", LD_PRELOAD=cupti)
    assert result["devices"] == []
    causes = [warning.split("was not recorded: ")[1] for warning in result["warnings"]]
    assert causes == ["no privileges", "the program loads CUPTI itself"]


def test_the_variable_is_set_only_where_it_is_free_and_the_library_is_built(mocked):
    def variable(program, **variables):
        script = 'printf %s "${CUDA_INJECTION64_PATH-unset}"'
        return run(program, "record", "sh", "-c", script, env=variables).stdout

    library = variable(mocked.sfprof)
    assert library.endswith("/lib/sfprof/libsfprof-cuda.so")
    assert variable(mocked.sfprof, CUDA_INJECTION64_PATH="theirs.so") == "theirs.so"
    assert variable(mocked.sfprof, CUDA_INJECTION64_PATH="") == ""
    if not (SFPROF.parents[1] / "lib/sfprof/libsfprof-cuda.so").exists():
        assert variable(SFPROF) == "unset"
    assert run(mocked.launches, "resets", env={"CUDA_INJECTION64_PATH": library}).stderr == ""


@pytest.mark.parametrize("eager", [0, 1])
def test_the_example_on_the_mock(mocked, eager):
    model = mocked.build(ROOT / "examples/cuda/model.cu", "-O2")
    result = mocked.profile("n=256", "nt=300", f"eager={eager}", program=model)
    fd_kernel = "fd_kernel(int, float const*, float const*, float*)"
    assert kernels(result)[fd_kernel, "propagate"] == (300, 300 * 256 * 256)
    fetched = (300, 300 * 256 * 256 * 4) if eager else (1, 300 * 256 * 4)
    assert copies(result)["device to host", "propagate"][:2] == fetched


HAS_GPU = os.path.exists("/dev/nvidiactl")
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="there is no GPU")


def test_the_real_cupti_has_every_function_and_does_no_harm_without_a_driver(mocked, real):
    run(real, "record", mocked.launches, "resets")
    result = report()
    assert result["devices"] == []
    assert result["warnings"] or HAS_GPU
    assert all("not recorded: CUPTI_ERROR_" in warning for warning in result["warnings"])


@needs_gpu
def test_on_a_gpu_times_agree_with_cuda_events(toolkit, real):
    run(toolkit / "bin/nvcc", "-O2", "-g", HERE / "events.cu", "-o", "events")
    by_events = [float(word) for word in run(real, "record", "./events").stdout.split()]
    result = report()
    launches, spinning = kernels(result)["spin(long long)", "main"]
    count, size, copying = copies(result)["host to device", "main"]
    assert (launches, count, size, result["warnings"]) == (20, 1, 1 << 29, [])
    assert [spinning / 1e9, copying / 1e9] == pytest.approx(by_events, rel=0.02)


@needs_gpu
def test_on_a_gpu_the_example_shows_its_copies(toolkit, real):
    shutil.copytree(ROOT / "examples" / "cuda", "example")
    make = ["make", "-C", "example", f"SFPROF={real}", f"NVCC={toolkit}/bin/nvcc"]
    assert "copies-in-loop" not in run(*make).stdout
    shot = Path("example/shot.bin").read_bytes()
    assert "copies-in-loop" in run(*make, "ARGUMENTS=eager=1").stdout
    assert Path("example/shot.bin").read_bytes() == shot


@pytest.mark.parametrize("linked_in", [False, True])
def test_the_hosts_waiting_is_named(mocked, linked_in):
    source = ["-x", "c", "-O2", "-rdynamic", HERE / "mock_driver.c"]
    program = mocked.build(HERE / "launches.cu", "-O2", *source) if linked_in else None
    result = mocked.profile("waits", program=program)
    waiting = result.function("<waiting for GPU>")
    assert waiting["self_seconds"] == pytest.approx(0.2, rel=0.2, abs=0.03)
    assert list(result.callers("<waiting for GPU>")) == ["cudaDeviceSynchronize"]
    assert (result.named("spin"), result.findings("serial")) == ([], [])
