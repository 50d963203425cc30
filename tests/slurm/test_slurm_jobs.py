"""Programs recorded in the jobs and steps of a real Slurm."""

import json
import os
from pathlib import Path

import pytest

from support.tools import SFPROF, build, report

RECORD = f"{SFPROF} record --"
BOTH_NODES = [(0, "node1"), (1, "node2")]


def shot(mpi=None):
    source = Path(__file__).with_name("shot.c")
    return build(source, "-DWITH_MPI", compiler=f"mpicc.{mpi}") if mpi else build(source)


def ranks(result):
    return [(rank["rank"], rank["host"]) for rank in result["ranks"]]


def ranked_programs(result):
    return {Path(each["program"]).name for each in result["processes"] if each["rank"] is not None}


def both_have_worked():
    return os.path.exists("worked.node1") and os.path.exists("worked.node2")


def test_each_step_is_a_run_whose_tasks_are_ranks(slurm):
    shot()
    steps = [f"srun {RECORD} ./shot 1", f"{RECORD} srun ./shot 1", "srun ./shot 1"]
    assert slurm.batch(" && ".join(steps), "--nodes=2") == ""
    result = report()
    assert (result["runs"], ranks(result), result["warnings"]) == (3, BOTH_NODES, [])
    assert result.function("work")["calls"] == 6
    assert result.function("work")["total_seconds"] == pytest.approx(0.6, rel=0.2)


def test_a_script_and_a_lone_task_are_no_ranks_and_know_their_allocation(slurm):
    shot()
    slurm.batch(f"{RECORD} ./shot 1 && srun {RECORD} ./shot 1", "--cpus-per-task=1", "--mem=300M")
    result = report()
    assert (result["runs"], result["ranks"]) == (2, [])
    assert (result["machine"]["cores"], result["machine"]["memory_bytes"]) == (1, 300 << 20)


def test_an_array_of_shots_shares_a_folder(slurm):
    shot()
    slurm.batch(f"{RECORD} ./shot $SLURM_ARRAY_TASK_ID", "--array=1-3", "--cpus-per-task=2")
    result = report()
    assert (result["runs"], result["ranks"], result.function("work")["calls"]) == (3, [], 6)
    spread = result.function("work")["over_runs"]
    assert [spread["minimum"], spread["maximum"]] == pytest.approx([0.1, 0.3], abs=0.05)


@pytest.mark.parametrize(
    ("mpi", "launcher"),
    [
        ("openmpi", "srun --mpi=pmix"),
        ("openmpi", "mpirun.openmpi -n 2 --map-by node"),
        ("mpich", "srun --mpi=pmi2"),
        ("mpich", "mpirun.mpich -n 2"),
    ],
)
def test_mpi_across_nodes(slurm, mpi, launcher):
    shot(mpi)
    script = f"{launcher} {RECORD} ./shot 1 && {RECORD} {launcher} ./shot 1"
    slurm.run("salloc", "--nodes=2", "sh", "-c", script)
    result = report()
    assert (result["runs"], ranks(result), result["warnings"]) == (2, BOTH_NODES, [])
    assert ranked_programs(result) == {"shot"}
    assert report("--rank=1").function("work")["calls"] == 4
    assert result["ranks"][0]["mpi_seconds"] > 0


def test_missing_ranks_are_named(slurm):
    shot()
    task = f'[ "$SLURM_PROCID" = 1 ] || exec {RECORD} ./shot 1'
    slurm.run("srun", "--nodes=2", "--ntasks=3", "sh", "-c", task)
    (warning,) = report()["warnings"]
    assert "rank" in warning and "3" in warning


def assert_work_survived():
    result = report()
    assert (ranks(result), result.function("work")["calls"]) == (BOTH_NODES, 4)
    assert result.function("work")["total_seconds"] == pytest.approx(0.4, rel=0.2)
    assert not any(process["complete"] for process in result["processes"])


@pytest.mark.parametrize("network_disk", ["0", "1"])
def test_scancel(slurm, network_disk):
    shot()
    script = f"srun {RECORD} ./shot 2 endless"
    job = slurm.submit(script, "--nodes=2", env={"SFPROF_COPY": network_disk})
    slurm.until(both_have_worked)
    slurm.run("scancel", job)
    assert slurm.ending(job) == "CANCELLED"
    assert_work_survived()


def test_a_signal_from_scancel_reaches_a_task_once(slurm):
    task = "trap 'echo got >>signals' USR1; : >ready; until [ -e stop ]; do sleep 0.05; done"
    Path("task").write_text(task)
    job = slurm.submit(f"srun {RECORD} sh task")
    slurm.until(Path("ready").exists)
    slurm.run("scancel", "--signal=USR1", job)
    slurm.until(Path("signals").exists)
    slurm.run("sleep", "0.3")
    Path("stop").touch()
    assert (slurm.ending(job), Path("signals").read_text()) == ("COMPLETED", "got\n")
    (record,) = Path("sfprof.data/runs").iterdir()
    assert json.loads(record.read_text())["status"] == 0


def test_the_time_limit(slurm):
    """No limit is under a minute, so this one is moved. Slurm checks them every 30 s."""
    shot()
    script = f"srun {RECORD} ./shot 2 endless"
    job = slurm.submit(script, "--nodes=2", "--time=5", env={"SFPROF_COPY": "1"})
    slurm.until(both_have_worked)
    slurm.run("scontrol", "update", f"JobId={job}", "EndTime=now")
    assert slurm.ending(job) == "TIMEOUT"
    assert_work_survived()
