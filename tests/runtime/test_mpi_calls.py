"""Calls of MPI are counted exactly, under both real libraries, and do the program no harm."""

import os
import sys

import pytest
from mpi_checks import LIBRARIES, launcher, with_each_mpi
from runtime_checks import PROGRAMS

from support.tools import RUNTIME, build, profile, record, report, run, sfprof

# A rank that yields its core on a busy machine may get no sample as it waits.
SPINNING = {"OMPI_MCA_mpi_yield_when_idle": "0"}


def line_of(source, words):
    (number,) = (
        number
        for number, line in enumerate((PROGRAMS / source).read_text().splitlines(), 1)
        if line.endswith(words)
    )
    return number


def calls_in(result, function):
    return {
        call["call"][len("MPI_") :]: call
        for call in result["mpi_calls"]
        if result["functions"][call["function"]]["name"] == function
    }


def figures(call):
    return call["calls"], call["sent_bytes"], call["received_bytes"]


def peers(call):
    return {peer["rank"]: (peer["sent_bytes"], peer["received_bytes"]) for peer in call["peers"]}


class Job:
    """One recorded run of exchanges.c."""

    def __init__(self, mpi, program, folder):
        self.mpi, self.folder = mpi, folder
        record(*launcher(mpi, 3), program, folder=folder, env=SPINNING)
        self.whole = report(folder)
        self.ranks = [report("--rank", rank, folder) for rank in range(3)]

    def by_rank(self, function, name, view=figures):
        found = (calls_in(rank, function).get(name) for rank in self.ranks)
        return [view(call) if call else None for call in found]


@pytest.fixture(scope="module", params=LIBRARIES)
def job(request, built, tmp_path_factory):
    program = built("exchanges.c", compiler=f"mpicc.{request.param}", counted=False)
    return Job(request.param, program, tmp_path_factory.mktemp("job"))


def test_the_line_that_waits_and_the_rank_that_it_waits_for(job):
    call = calls_in(job.whole, "late_sender")["Recv"]
    assert call["line"] == line_of("exchanges.c", "/* the late line */")
    assert (figures(call), peers(call)) == ((2, 0, 120), {1: (0, 40), 2: (0, 80)})
    assert call["seconds"] == pytest.approx(sum(peer["seconds"] for peer in call["peers"]))
    assert 0.05 < call["seconds"] < job.whole["ranks"][0]["wall_seconds"]
    assert call["peers"][0]["rank"] == call["waits_for"]["rank"] == 2
    text = sfprof("report", "--format=flat", "--rank", 0, job.folder).stdout
    after = text.split(f"120  B  MPI_Recv at exchanges.c:{call['line']}  late_sender")[1]
    assert after.splitlines()[1].strip().startswith("waits for rank 2 (")


def test_sampled_time_is_still_named_as_waiting(job):
    assert job.whole.function("<waiting for MPI>")["self_seconds"] > 0
    assert job.whole["ranks"][0]["mpi_wait_seconds"] > 0


def test_nonblocking_messages_count_at_their_start_with_the_size_that_came(job):
    assert job.by_rank("ring", "Isend", peers) == [{1: (80, 0)}, {2: (160, 0)}, {0: (240, 0)}]
    assert job.by_rank("ring", "Irecv", peers) == [{2: (0, 240)}, {0: (0, 80)}, {1: (0, 160)}]
    assert job.by_rank("ring", "Waitall") == [(1, 0, 0)] * 3
    for rank, call in enumerate(job.by_rank("ring", "Waitall", dict)):
        awaited = {peer["rank"]: peer["seconds"] for peer in call["peers"]}
        assert awaited[(rank + 2) % 3] == call["seconds"]


def test_peers_are_world_ranks(job):
    assert job.by_rank("subcommunicators", "Ssend", peers) == [{2: (12, 0)}, None, {0: (4, 0)}]
    assert job.by_rank("subcommunicators", "Irecv", peers) == [{2: (0, 4)}, None, {0: (0, 12)}]
    assert job.by_rank("subcommunicators", "Wait", peers) == [{2: (0, 0)}, {}, {0: (0, 0)}]
    assert job.by_rank("intercommunicator", "Send", peers) == [{2: (20, 0)}, None, None]
    assert job.by_rank("intercommunicator", "Recv", peers) == [None, None, {0: (0, 20)}]
    assert job.by_rank("intercommunicator", "Allreduce") == [(1, None, None)] * 3


def test_derived_types_and_null_peers(job):
    assert job.by_rank("derived_types", "Sendrecv") == [(1, 48, 0), (1, 48, 48), (1, 0, 48)]
    assert job.by_rank("derived_types", "Sendrecv", peers)[1] == {0: (0, 48), 2: (48, 0)}
    assert job.by_rank("derived_types", "Sendrecv_replace", peers)[0] == {1: (24, 0), 2: (0, 24)}


def test_persistent_requests(job):
    assert job.by_rank("persistent", "Send_init") == [(1, 0, 0)] * 3
    assert job.by_rank("persistent", "Startall") == [(5, 60, 60)] * 3
    assert job.by_rank("persistent", "Startall", peers)[0] == {1: (60, 0), 2: (0, 60)}


def test_every_way_to_complete_a_request(job):
    calls = calls_in(job.ranks[0], "completions")
    assert peers(calls.pop("Irecv")) == {1: (0, 48), 2: (0, 96)}
    ways = ["Waitany", "Testany", "Waitsome", "Testsome", "Testall", "Test"]
    assert {way: set(peers(call)) for way, call in calls.items()} == {way: {1, 2} for way in ways}
    assert job.by_rank("cancelled", "Irecv") == [(1, 0, 0)] * 3


def test_probes(job):
    found = {name: peers(call) for name, call in calls_in(job.ranks[2], "probes").items()}
    sizes = {"Mrecv": 28, "Imrecv": 32}
    sizes.update(dict.fromkeys(["Probe", "Mprobe", "Iprobe", "Improbe", "Wait"], 0))
    assert found == {name: {1: (0, size)} for name, size in sizes.items()}


# The bytes sent and received by each rank. The root is rank 1.
COLLECTIVES = {
    "Bcast": [(0, 40), (40, 0), (0, 40)],
    "Reduce": [(40, 0), (40, 40), (40, 0)],
    "Allreduce": [(40, 40)] * 3,
    "Scan": [(40, 40)] * 3,
    "Exscan": [(40, 0), (40, 40), (40, 40)],
    "Reduce_scatter": [(24, 4), (24, 8), (24, 12)],
    "Reduce_scatter_block": [(120, 40)] * 3,
    "Gather": [(40, 0), (40, 120), (40, 0)],
    "Gatherv": [(4, 0), (8, 24), (12, 0)],
    "Scatter": [(0, 40), (120, 40), (0, 40)],
    "Scatterv": [(0, 4), (24, 8), (0, 12)],
    "Allgather": [(40, 120)] * 3,
    "Allgatherv": [(4, 24), (8, 24), (12, 24)],
    "Alltoall": [(120, 120)] * 3,
    "Alltoallv": [(24, 12), (24, 24), (24, 36)],
    "Alltoallw": [(29, 3), (29, 12), (29, 72)],
    "Ialltoallv": [(24, 12), (24, 24), (24, 36)],
}


def test_collectives(job):
    found = {name: job.by_rank("collectives", name) for name in COLLECTIVES}
    assert found == {name: [(1, *each) for each in sizes] for name, sizes in COLLECTIVES.items()}
    assert job.by_rank("neighbours", "Ineighbor_alltoallv") == [(1, None, None)] * 3
    if job.mpi == "mpich":
        assert job.by_rank("large_counts", "Allgatherv") == found["Allgatherv"]


def test_threads_and_many_stacks(job):
    assert job.by_rank("below_an_array", "Barrier") == [(12000, 0, 0)] * 3
    assert job.by_rank("talk_to_self", "Irecv", peers) == [{i: (0, 6000)} for i in range(3)]
    assert job.by_rank("talk_to_self", "Send") == [(1500, 6000, 0)] * 3


def test_a_failed_call_has_no_size_and_a_jump_keeps_its_function(job):
    assert job.by_rank("mistakes", "Send") == [(1, None, None)] * 3
    assert job.by_rank("ends_in_a_jump", "Barrier") == [(1, 0, 0)] * 3


def test_a_rank_has_the_sum_of_its_calls(job):
    for alone, rank in zip(job.ranks, job.whole["ranks"]):
        for field in ["sent_bytes", "received_bytes"]:
            assert rank[field] == sum(call[field] or 0 for call in alone["mpi_calls"])


@with_each_mpi
@pytest.mark.parametrize("way", ["waitall", "sendrecv"])
def test_the_late_one_of_several_peers_is_named_and_no_other(built, mpi, way):
    program = built("halo.c", compiler=f"mpicc.{mpi}", counted=False)
    record(*launcher(mpi, 5), program, way)
    result = report()
    call = result["mpi_calls"][0]
    assert call["call"].lower() == f"mpi_{way}"
    assert call["waits_for"]["rank"] == call["peers"][0]["rank"] == 3
    assert "waits for rank 3, judged the latest of 5" in sfprof("report").stdout
    awaited = [rank["waits_for"] and rank["waits_for"]["rank"] for rank in result["ranks"]]
    assert [awaited[rank] for rank in (0, 2, 4)] == [None, 3, 3]
    assert report("--rank=2")["mpi_calls"][0]["waits_for"] is None
    assert ", at once\n" in sfprof("report", "--rank=2").stdout


@with_each_mpi
@pytest.mark.parametrize("binding", ["HEADER", "MODULE", "F08"])
def test_fortran_counts_each_call_once_at_its_own_line(built, mpi, binding):
    flags = [f"-D{binding}", "-fallow-argument-mismatch"]
    program = built("exchanges.F90", *flags, compiler=f"mpif90.{mpi}")
    record(*launcher(mpi, 2), program, env=SPINNING)
    result = report()
    expected = {
        "long": ("MPI_Send", 7, 280, 0),
        "short": ("MPI_Send", 7, 28, 0),
        "late": ("MPI_Recv", 7, 0, 280),
        "prompt": ("MPI_Recv", 7, 0, 28),
        "posted": ("MPI_Irecv", 2, 0, 24),
        "started": ("MPI_Isend", 2, 24, 0),
        "waited": ("MPI_Waitall", 2, 0, 0),
        "gathered": ("MPI_Allgather", 2, 40, 80),
    }
    assert {call["line"]: (call["call"], *figures(call)) for call in result["mpi_calls"]} == {
        line_of("exchanges.F90", f"! {name}"): row for name, row in expected.items()
    }
    assert result["ranks"][0]["waits_for"]["rank"] == 1
    assert result["ranks"][0]["mpi_wait_seconds"] > 0


def barriers(result):
    names = [function["name"] for function in result["functions"]]
    return {names[call["function"]]: call["calls"] for call in result["mpi_calls"]}


ALL_BARRIERS = {"early": 1, "always": 2, "in_thread": 1}


@pytest.mark.parametrize(
    "flags", ["-fno-plt -Wl,-z,now", "-no-pie -fno-pie", "-Wl,-z,now,--hash-style=sysv"]
)
def test_ways_of_linking(built, flags):
    run(built("barriers.c", *flags.split(), compiler="mpicc.mpich"))
    assert barriers(report()) == ALL_BARRIERS


def test_filters_give_exact_figures_or_none(built):
    whole = profile(built("barriers.c", compiler="mpicc.mpich"))
    (process,) = whole["processes"]
    low, high = 0, whole["elapsed_seconds"]
    for _ in range(20):  # to find the pause between the two calls of `always`
        middle = (low + high) / 2
        before = barriers(report(f"--to={middle}"))
        if before.get("always", 0) is None:
            break
        low, high = (low, middle) if "always" in before else (middle, high)
    assert before == {"early": 1, "always": None}
    start = f"--from={middle}"
    assert barriers(report(start)) == {"always": None, "in_thread": 1}
    assert "?  MPI_Barrier at barriers.c" in sfprof("report", start).stdout
    assert barriers(report("--thread", process["pid"])) == {"early": 1, "always": 2}


def library(name, *flags):
    source = PROGRAMS / "mpi_neighbours.c"
    return build(source, "-shared", "-fPIC", *flags, output=f"lib{name}.so", counted=False)


@with_each_mpi
@pytest.mark.parametrize("where", ["preloaded", "in the program"])
def test_a_pmpi_tool_sees_every_call_and_each_counts_once(mpi, where):
    tool = ["-DTOOL", PROGRAMS / "mpi_neighbours.c"] * (where == "in the program")
    program = build(PROGRAMS / "barriers.c", *tool, "-pthread", compiler=f"mpicc.{mpi}")
    preload = [] if tool else ["env", f"LD_PRELOAD={RUNTIME}:{library('tool', '-DTOOL')}"]
    assert run(*launcher(mpi, 1), *preload, program).stdout == "tool\n" * 5
    assert sum(call["calls"] for call in report()["mpi_calls"]) == 4


@pytest.mark.parametrize("beside", [[], ["-Wl,--no-as-needed", "-lmpich"]])
def test_serial_stubs_get_their_calls(beside):
    program = build(PROGRAMS / "mpi_neighbours.c", library("stubs", "-DSTUBS"), *beside)
    assert record(program).stdout == "stub 0x123456789a\n"
    assert (report()["mpi_calls"], report()["warnings"]) == ([], [])


def test_an_unknown_mpi_is_left_alone_and_named():
    other = library("other", "-DSTUBS", "-DUNKNOWN", "-Wl,-soname,libother.so")
    program = build(PROGRAMS / "mpi_neighbours.c", other, f"-Wl,-rpath,{os.getcwd()}")
    done = record(program, env={"OMPI_COMM_WORLD_RANK": "0"})
    assert done.stdout == "stub 0x123456789a\n"
    result = report()
    assert any("not counted in libother.so" in warning for warning in result["warnings"])
    assert (result["mpi_calls"], result["ranks"][0]["sent_bytes"]) == ([], None)


def test_a_program_that_looks_for_mpi_finds_none():
    program = build(PROGRAMS / "mpi_neighbours.c", "-DPROBE", "-D_GNU_SOURCE")
    assert record(program).stdout == "0 0\n"


MPI4PY = """
from mpi4py import MPI
world = MPI.COMM_WORLD
if world.rank == 0:
    world.Send(bytes(1000), 1)
else:
    world.Recv(bytearray(2000))
total = world.allreduce(world.rank + 1)
if world.rank == 0:
    print(total)
"""


def test_mpi4py_which_loads_mpi_late():
    if run(sys.executable, "-c", "import mpi4py", status=None).returncode:
        pytest.skip("mpi4py is not installed")
    assert record(*launcher("openmpi", 2), sys.executable, "-c", MPI4PY).stdout == "3\n"
    large = [call for call in report()["mpi_calls"] if max(figures(call)[1:]) >= 1000]
    assert {call["call"] for call in large} == {"MPI_Send", "MPI_Recv"}
