"""Ranks and jobs are recognised under real launchers."""

import signal

import pytest
from mpi_checks import LIBRARIES, launcher
from runtime_checks import calls, running, seconds, total

from support.tools import SFPROF, record, report, run

RECORD = [SFPROF, "record", "--"]


@pytest.fixture(params=LIBRARIES)
def mpi(request):
    return request.param


@pytest.fixture(params=["ranks.c", "ranks.f"])
def ranks(request, built, mpi):
    wrapper = {"ranks.c": "mpicc", "ranks.f": "mpif77"}[request.param]
    return built(request.param, "-fno-inline", compiler=f"{wrapper}.{mpi}")


@pytest.mark.parametrize("where", ["outside", "inside", "by hand"])
def test_ranks_of_one_job(mpi, ranks, where):
    run(*RECORD * (where == "outside"), *launcher(mpi, 2), *RECORD * (where == "inside"), ranks)
    result = report()
    assert result["runs"] == 1
    assert [rank["rank"] for rank in result["ranks"]] == [0, 1]
    assert calls(result, "work") == 4
    spread = result.function("work")["over_ranks"]
    assert (spread["minimum"], spread["maximum"]) == (seconds(0.1), seconds(0.3))
    assert result["ranks"][0]["mpi_seconds"] > 0
    assert calls(report("--rank", "1"), "work") == 3


def test_two_jobs_are_two_runs(built, mpi):
    for _ in range(2):
        run(*launcher(mpi, 2), built("time.c"), "brief")
    result = report()
    assert (result["runs"], len(result["ranks"]), calls(result, "brief")) == (2, 2, 4)


def test_mpi_abort(mpi, ranks):
    record(*launcher(mpi, 2), ranks, "abort", status=7)
    assert total(report(), "work") == seconds(0.4)


def test_endless_fortran_is_read_live_and_after_ctrl_c(built, mpi):
    program = built("ranks.f", "-fno-inline", compiler=f"mpif77.{mpi}")
    with running(*launcher(mpi, 2), program, "endless") as process:
        try:
            assert calls(report("--rank", "1"), "work") == 3
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(60)
    result = report()
    assert calls(result, "work") >= 5
    assert not any(process["complete"] for process in result["processes"])


STEP = {"SLURM_JOB_ID": "8", "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "2"}


@pytest.mark.parametrize(
    ("rank", "job", "other_job"),
    [
        ("SLURM_PROCID", STEP, {**STEP, "SLURM_STEP_ID": "1"}),
        ("PMI_RANK", {"I_MPI_HYDRA_UUID": "a"}, {"I_MPI_HYDRA_UUID": "b"}),
        ("PALS_RANKID", {"PALS_APID": "a"}, {"PALS_APID": "b"}),
        ("ALPS_APP_PE", {"ALPS_APP_ID": "1"}, {"ALPS_APP_ID": "2"}),
        ("FLUX_TASK_RANK", {"FLUX_JOB_ID": "a"}, {"FLUX_JOB_ID": "b"}),
        ("PMIX_RANK", {"PMIX_NAMESPACE": "a"}, {"PMIX_NAMESPACE": "b"}),
    ],
)
def test_other_launchers_by_their_variables(built, rank, job, other_job):
    for variables in [job, other_job]:
        for number in "01":
            run(built("time.c"), "brief", env={**variables, rank: number})
    processes = report()["processes"]
    assert [(one["run"], one["rank"]) for one in processes] == [(0, 0), (0, 1), (1, 0), (1, 1)]


def test_a_batch_script_is_no_rank(built):
    run(built("time.c"), "brief", env={"SLURM_JOB_ID": "8", "SLURM_PROCID": "0"})
    assert report()["processes"][0]["rank"] is None


@pytest.mark.parametrize(("task", "rank"), [("$$", None), ("$$; exec", 0)])
def test_the_shell_of_srun_pty_is_no_rank_but_a_step_started_from_it_is(built, task, rank):
    variables = {**STEP, "SLURM_PROCID": "0", "SLURM_PTY_PORT": "4000", "PMI_RANK": "0"}
    script = f"export SLURM_TASK_PID={task}" + (" " if rank == 0 else "; ") + '"$0" brief; true'
    run("bash", "-c", script, built("time.c"), env={**variables, "PMI_JOBID": "8.0"})
    assert report()["processes"][0]["rank"] == rank


def test_ranks_that_are_not_recorded_are_said_to_be_missing(built):
    for rank, warned in [("0", True), ("1", False)]:
        run(built("time.c"), "brief", env={**STEP, "SLURM_PROCID": rank})
        assert any("1 of an MPI job's 2 ranks" in each for each in report()["warnings"]) == warned
