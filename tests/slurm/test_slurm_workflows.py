"""profile=1, tune=1, fast=1, pscons and BATCH in a real Slurm."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from support.scons import (
    SITE,
    contents,
    environment,
    error_line,
    flows,
    needs_madagascar,
    samples,
    scons,
    workflow,
    write,
)
from support.tools import sfprof
from support.tuning import needs_two_cores, project, tuned


def variables(madagascar=False):
    usual = environment(madagascar)
    path = f"{Path.cwd()}/bin:{usual['PATH']}"
    return {**usual, "PATH": path, "SCONSFLAGS": f"-Q --site-dir={SITE}"}


def remove_datasets():
    for path in Path().glob("*.rsf"):
        path.unlink()


def overlap(one, other):
    first, second = sorted([one, other], key=lambda flow: flow["start_seconds"])
    return second["start_seconds"] < first["start_seconds"] + first["wall_seconds"]


def test_a_cancelled_workflow_is_reported_and_goes_on(slurm):
    project("""
        knob('a', '10')
        Flow('b', 'a', 'touch started && until [ -e go ]; do sleep 0.1; done && cat', rsfflow=0)
        """)
    job = slurm.submit("scons profile=1", env=variables())
    slurm.until(Path("started").exists)
    slurm.run("scancel", job)
    assert slurm.ending(job) == "CANCELLED"
    # Without control groups, Slurm does not wait for the children of a script that has ended.
    slurm.until(lambda: "The full report" in slurm.output())
    statuses = {flow["target"]: flow["status"] for flow in workflow()["flows"]}
    assert statuses["a.rsf"] == 0 and statuses["b.rsf"] != 0
    Path("go").touch()
    assert "knob a.rsf" not in slurm.batch("scons profile=1", env=variables())
    assert [flow["status"] for flow in workflow()["flows"]] == [0, 0]


@needs_two_cores
def test_tune_and_fast_keep_to_the_cores_of_the_allocation(slurm):
    project("knob('a', '200 scales'); knob('b', '200 scales')")
    scons("profile=1")
    slurm.batch("scons tune=1 budget=0", "--cpus-per-task=1", env=variables())
    result = tuned()
    assert result["cores"] == 1 and "-j2" not in json.dumps(result)

    for flow in result["flows"]:
        flow["threads"] = [1, 2]
    Path("profile/tune.json").write_text(json.dumps(result))
    for cores in (1, 2):
        remove_datasets()
        said = slurm.batch("scons fast=1", f"--cpus-per-task={cores}", env=variables())
        assert re.findall(r"threads=(\d+)", said) == [str(cores)] * 2


@needs_two_cores
def test_tune_and_fast_keep_to_the_memory_of_the_allocation(slurm):
    """srun puts no word of the memory in the environment."""

    def srun(memory, *words):
        slurm.run("srun", "--cpus-per-task=2", memory, "scons", *words, env=variables())

    project("""
        for one, other in ('ab', 'ba'):
            meet = 'touch %s.up && while [ -e meet -a ! -e %s.up ]; do sleep 0.1; done'
            Flow(one, 'knob.exe', meet % (one, other) + ' && ./knob.exe 500 large', stdin=0)
        """)
    scons("profile=1")
    srun("--mem=180M", "tune=1", "budget=0")
    assert "-j2" not in json.dumps(tuned())
    srun("--mem=1G", "tune=1", "budget=0")
    assert "-j2" in json.dumps(tuned())

    for memory, together in (("--mem-per-cpu=90M", False), ("--mem=1G", True)):
        for path in [*Path().glob("*.up"), *Path().glob("*.rsf")]:
            path.unlink()
        if together:  # then each waits for the other to start
            Path("meet").touch()
        srun(memory, "fast=1", "-j2", "profile=1")
        assert overlap(*workflow()["flows"]) == together


def test_a_flow_that_waits_for_memory_does_not_start_after_scancel(slurm):
    write("""
        from sfprof.proj import *
        project['ENV']['OMP_NUM_THREADS'] = '64'
        for name in 'ab':
            Flow(name, None, 'touch %s.up && sleep 100' % name, rsfflow=0)
        """)
    entry = {"seconds": 1, "reads": [], "writes": [], "peak_bytes": 200 << 20}
    large = [{"target": target, **entry} for target in ("a.rsf", "b.rsf")]
    choices = {"format": 1, "choices": [], "programs": [], "flows": large}
    write(json.dumps(choices), name="profile/tune.json")
    script = "exec env -u OMP_NUM_THREADS scons fast=1 -j2"
    job = slurm.submit(script, "--cpus-per-task=1", "--mem=300M", env=variables())
    slurm.until(lambda: slurm.output().count("sleep 100") == 2 and any(Path().glob("*.up")))
    slurm.run("scancel", job)
    assert slurm.ending(job) == "CANCELLED"
    assert len(list(Path().glob("*.up"))) == 1
    assert "keep 64 threads though this job may use 1 core;" in slurm.output()


@pytest.fixture
def survey(slurm):
    """Madagascar's scripts ask for `python`."""
    write(f"""
        import os
        from rsf.proj import *
        project.PrependENVPath('PATH', os.path.abspath('bin'))
        project['ENV']['CLUSTER'] = {str(slurm.folder)!r}
        for shot in range(int(os.environ.get('SHOTS', 4))):
            Flow('shot%d' % shot, None, 'spike n1=500 n2=500 | smooth rect1=5 repeat=100')
        End()
        """)
    os.mkdir("bin")
    shutil.copy(Path(__file__).with_name("ssh"), "bin")
    os.symlink(sys.executable, "bin/python")


@needs_madagascar
def test_the_request_of_a_plan_runs_under_pscons(slurm, survey):
    scons("profile=1", madagascar=True)
    plain = samples("shot3.rsf")
    remove_datasets()
    plans = json.loads(sfprof("plan", "--nodes=2", "--cores=2", "--format=json").stdout)["plans"]
    (plan,) = (each for each in plans if each["jobs"] == 4)
    _, *options, wrap = shlex.split(plan["slurm"])
    script = wrap[len("--wrap=") :] + " profile=1"
    assert "scons -j 4 " in slurm.batch(script, *options, env=variables(madagascar=True))
    assert samples("shot3.rsf") == plain

    result = workflow()
    hosts = [{result["processes"][i]["host"] for i in f["processes"]} for f in result["flows"]]
    assert sorted(map(sorted, hosts)) == [["node1"], ["node1"], ["node2"], ["node2"]]
    assert {flow["threads"] for flow in result["flows"]} == {1}
    assert f"--mem={result['machine']['memory_bytes'] >> 20}M" in options
    assert all("sfsmooth" in f["command"] and "=/" not in f["command"] for f in result["flows"])

    words = ["tune=1", "CLUSTER=node1 1"]
    done = slurm.run("scons", *words, env=variables(madagascar=True), status=2)
    assert "shot0.rsf goes to another" in error_line(done)


@needs_madagascar
def test_a_flow_in_the_queue_is_recorded_in_place_and_aside(slurm, survey):
    """sfbatch looks for the end of its job every 5 s."""
    settings = {"batch": "slurm", "queue": "main", "mail": "none", "acct": "none", "wall": "5"}
    lines = [f"{key}={value!r}" for key, value in {**settings, "nodes": 1, "ppn": 1}.items()]
    Path("queue").write_text("\n".join(lines))
    given = {**variables(madagascar=True), "SHOTS": "1"}
    before = None
    for _ in ("in place", "aside"):
        shutil.rmtree("profile", ignore_errors=True)
        slurm.run("scons", "BATCH=queue", "profile=1", env=given)
        assert "sfsmooth" in flows()["shot0.rsf"]
        assert {process["host"] for process in workflow()["processes"]} == {"node1"}
        assert before in (None, contents())
        before = contents()
