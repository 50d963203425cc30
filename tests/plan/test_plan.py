"""What scons profile=1 records of a workflow, and what sfprof plan makes of it."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support.packs import read_pack, write_pack
from support.scons import edit, needs_madagascar, scons, workflow, write
from support.tools import ROOT, SFPROF, build, report, run, sfprof

SURVEY = """
from sfprof.proj import *
Flow('stack.txt', 'shot0.txt shot1.txt shot2.txt', '/bin/true')
Flow('model.txt', None, '/bin/sleep 0.1')
project.Command('copy.txt', 'model.txt', 'sleep 0.1; cp $SOURCE $TARGET')
for shot, seconds in enumerate([0.3, 1.2, 0.3]):
    Flow('shot%d.txt' % shot, 'copy.txt', '/bin/sleep %s' % seconds)
"""
PATH = ["model.txt", "copy.txt", "shot1.txt", "stack.txt"]


def plan(*words):
    return json.loads(sfprof("plan", "--format=json", *words).stdout)


def seconds(result):
    return {(each["jobs"], each["threads"]): each["seconds"] for each in result["plans"]}


def by_target():
    return {flow["target"]: flow for flow in workflow()["flows"]}


@pytest.fixture
def survey():
    write(SURVEY)
    return scons("profile=1").stdout


@pytest.mark.parametrize("aside", [False, True])
def test_the_graph_is_recorded_through_other_targets(aside):
    write(SURVEY)
    if aside:
        scons()
    scons("profile=1", "-j3")
    result, flows = workflow(), by_target()
    targets = list(flows)
    needs = {name: sorted(targets[i] for i in flow["needs"]) for name, flow in flows.items()}
    shots = ["shot0.txt", "shot1.txt", "shot2.txt"]
    assert needs == {"model.txt": [], "stack.txt": shots, **{each: ["model.txt"] for each in shots}}
    assert sorted(flows, key=lambda name: flows[name]["order"]) == [
        "model.txt",
        *shots,
        "stack.txt",
    ]
    assert {name for name in flows if flows[name]["critical"]} == set(PATH) - {"copy.txt"}
    assert all(0 < flow["plain_seconds"] < flow["wall_seconds"] for flow in flows.values())
    assert 1.2 < result["elapsed_seconds"] < result["wall_seconds"] - 0.3
    assert result["scons"]["jobs"] == 3
    assert 0 < result["scons"]["flow_seconds"] < result["scons"]["start_seconds"]
    assert ("leave out 1 other command" in str(plan()["assumptions"])) == aside


def test_plans_are_of_the_whole_build_and_come_with_commands(survey):
    result = plan("--cores=4")
    times = seconds(result)
    assert result["critical_path"] == PATH
    assert set(times) == {(1, 1), (1, 4), (2, 2), (4, 1)}
    assert list(times.values()) == sorted(times.values())
    shots = [by_target()[f"shot{shot}.txt"]["alone_seconds"] for shot in (0, 2)]
    assert times[1, 4] - times[4, 1] == pytest.approx(sum(shots), abs=0.05)
    own = workflow()["scons"]
    assert (
        0
        < times[4, 1] - result["critical_seconds"] - own["start_seconds"]
        < 7 * own["flow_seconds"]
    )
    assert "OMP_NUM_THREADS=2 scons -j2" in [each["command"] for each in result["plans"][:2]]
    assert "OMP_NUM_THREADS=1 scons -j4\n" in sfprof("plan", "--cores=4").stdout


def test_the_report_leads_with_the_outlook(survey):
    lead = survey.split("\n\n")[2]
    labels = [line[:15].strip() for line in lead.splitlines() if line[0] != " "]
    assert labels == ["Elapsed", "Critical path", "SCons itself", "Best plan", "To go further"]
    assert " > ".join(PATH) in lead and "scons tune=1" in lead
    assert plan()["plans"][0] == workflow()["best_plan"]
    assert workflow()["best_plan"]["command"] + "\n" in lead


def test_what_one_build_measured_outlasts_the_next_and_idle_days_do_not_count(survey):
    before = workflow()
    scons("profile=1", "-j2")
    assert plan()["critical_path"] == PATH
    assert all(workflow()["scons"][key] == before["scons"][key] for key in ("jobs", "flow_seconds"))
    (path,) = Path("profile/flows/stack.txt.prof").glob("*.sfpack")
    members, day = read_pack(path), 86400 * 10**9
    for name, data in members.items():
        if name.endswith(".sfp"):
            start = int.from_bytes(data[56:64], "little") + day
            members[name] = data[:56] + start.to_bytes(8, "little") + data[64:]
        else:
            record = json.loads(data)
            members[name] = json.dumps({**record, "start_ns": record["start_ns"] + day}).encode()
    write_pack(path, members)
    later = report("profile")
    assert later["flows"][-1]["start_seconds"] > 86400
    assert later["elapsed_seconds"] == pytest.approx(before["elapsed_seconds"])


def test_outdated_and_missing_recordings_are_left_out_and_said_to_be(survey):
    edit("1.2", "0.01")
    scons()
    text = scons("profile=1", "model.txt").stdout
    assert "leave out 1 Flow with no recording" in text
    assert "leave out 1 Flow with no recording" in str(plan()["assumptions"])
    assert "shot1.txt" not in [flow["target"] for flow in report("profile")["flows"]]


def test_times_that_a_failure_cut_short_are_said_to_be(survey):
    assert "too short" not in survey + str(plan()["assumptions"])
    edit("/bin/true", "/bin/false")
    text = scons("profile=1", status=2).stdout
    assert "too short, as 1 Flow failed" in text
    assert "too short, as 1 Flow failed" in str(plan()["assumptions"])


def test_no_plan_exceeds_the_memory():
    write("""
        from sfprof.proj import *
        hold = 'dd if=/dev/zero bs=50M count=1 status=none | sleep 0.3'
        for shot in range(4):
            Flow('s%d.txt' % shot, None, hold, rsfflow=0)
    """)
    scons("profile=1")
    assert all(50e6 < flow["peak_bytes"] < 70e6 for flow in by_target().values())
    assert max(seconds(plan("--cores=4"))) == (4, 1)
    assert max(seconds(plan("--cores=4", "--memory=150MB"))) == (2, 2)
    done = sfprof("plan", "--memory=40M", status=1)
    assert (
        done.stdout == ""
        and "no plan fits in 41.9 MB" in done.stderr
        and ".txt alone" in done.stderr
    )


@pytest.mark.parametrize("threads", ["1", "2"])
def test_threads_scale_by_the_serial_share_until_there_are_trials(threads):
    build(Path(__file__).with_name("shares.c"), "-fopenmp", counted=False)
    write("from sfprof.proj import *; Flow('a.txt', None, './shares 0.4 1.6')")
    scons("profile=1", env={"OMP_NUM_THREADS": threads})
    result = plan("--cores=8")
    assert "1 Flow comes from the serial share" in str(result["assumptions"])
    assert seconds(result)[1, 1] - seconds(result)[1, 8] == pytest.approx(1.4, rel=0.25)
    assert by_target()["a.txt"]["work_seconds"] == pytest.approx(2, rel=0.1)

    scaling = [{"flows": ["a.txt"], "threads": [2, 1], "seconds": [3, 2]}]
    Path("profile/tune.json").write_text(json.dumps({"scaling": scaling}))
    result = plan("--cores=2")
    assert "1 Flow comes from the trials" in str(result["assumptions"])
    assert result["plans"][0]["command"] == "OMP_NUM_THREADS=1 scons -j1"


def test_nodes_come_with_pscons_and_a_slurm_request(survey):
    best = plan("--nodes=3", "--cores=1", "--memory=8G")["plans"][0]
    assert (best["jobs"], best["jobs_per_node"], best["command"]) == (
        3,
        1,
        "OMP_NUM_THREADS=1 pscons",
    )
    assert best["slurm"].startswith(
        "sbatch --nodes=3 --ntasks-per-node=1 --cpus-per-task=1 --mem=5"
    )
    assert best["slurm"].endswith("--time=6 --wrap='OMP_NUM_THREADS=1 pscons'")
    text = sfprof("plan", "--nodes=3", "--cores=1", "--memory=8G").stdout
    assert best["slurm"] in text and "RSF_CLUSTER='HOST1 1 ... HOST3 1'" in text


@needs_madagascar
@pytest.mark.parametrize("jobs", [1, 2])
def test_flows_that_j_alters_are_named(jobs):
    write("""
        from rsf.proj import *
        Flow('a', None, 'spike n1=10 n2=6')
        Flow('b', 'a', 'stack axis=2 norm=n', split=[2, 6], reduce='add')
        End()
    """)
    scons("profile=1", f"-j{jobs}", madagascar=True)
    cut = plan()["cut_by_jobs"]
    assert set(cut) == ({"b.rsf"} if jobs == 1 else {"b.rsf", "b__0.rsf", "b__1.rsf"})
    assert {name for name, flow in by_target().items() if flow["cut_by_jobs"]} == set(cut)
    assert "may change their data" in " ".join(sfprof("plan").stdout.split())


def test_the_machine_is_what_the_job_could_use():
    core = min(os.sched_getaffinity(0))
    variables = {"OMP_WAIT_POLICY": "passive", "SLURM_MEM_PER_NODE": "100", "PRIVATE": "x"}
    run("taskset", "-c", core, SFPROF, "record", "--", "true", env=variables)
    result = report()
    assert (result["machine"]["cores"], result["machine"]["memory_bytes"]) == (1, 100 << 20)
    assert f": {result['machine']['cpu']}" in Path("/proc/cpuinfo").read_text()
    assert (
        result["variables"]["OMP_WAIT_POLICY"] == "passive" and "PRIVATE" not in result["variables"]
    )
    sfprof(
        "record",
        "-o",
        "b",
        "--",
        "true",
        env={"SLURM_CPUS_ON_NODE": "1", "SLURM_MEM_PER_CPU": "50"},
    )
    assert report("b")["machine"] == {**result["machine"], "memory_bytes": 50 << 20}


def test_an_old_recording_has_no_machine_and_no_plan():
    shutil.copytree(ROOT / "tests" / "analyzer" / "format-1" / "recording", "profile")
    result = report("profile")
    assert result["machine"] is None and result["variables"] is None
    assert 0 < result["elapsed_seconds"] <= result["wall_seconds"] + 1e-6
    assert "does not say which Flow needs which" in sfprof("plan", status=1).stderr


@pytest.mark.parametrize("damage", [("[0]", "[9]"), ("}]}", ""), ('"jobs": 1', '"jobs": 0')])
def test_a_damaged_build_file_costs_only_the_plan(survey, damage):
    edit(*damage, name="profile/build.json")
    result = report("profile")
    assert "build.json: damaged" in result["warnings"][0]
    assert [flow["needs"] for flow in result["flows"]] == [None] * 5
    sfprof("plan", status=1)
    scons("profile=1")
    assert plan()["critical_path"]


@pytest.mark.parametrize(
    ("word", "status", "cause"),
    [
        ("--cores=0", 2, "--cores takes a whole number"),
        ("--nodes=x", 2, "--nodes takes a whole number"),
        ("--memory=4 apples", 2, "--memory takes a size"),
        ("--format=csv", 2, "text or json"),
        ("nowhere", 1, "nowhere: No such file or directory; record the workflow"),
    ],
)
def test_misuse(word, status, cause):
    assert cause in sfprof("plan", word, status=status).stderr


@pytest.mark.parametrize(("name", "tree"), [("shares", "DIR"), ("sfshares", "$RSFSRC")])
def test_a_hot_program_without_lines_gets_the_command_that_adds_them(name, tree):
    build(Path(__file__).with_name("shares.c"), "-fopenmp", output=name, counted=False)
    write(f"from sfprof.proj import *; Flow('a.txt', None, './{name} 1 0')")
    scons("profile=1")
    assert workflow().findings("no-lines") == []
    shutil.rmtree("profile")
    build(
        Path(__file__).with_name("shares.c"),
        "-fopenmp",
        "-s",
        "-Wl,--build-id=none",
        output=name,
        counted=False,
    )
    command = f"scons profile=1 source={tree}"
    assert f"    {command}\n" in scons("profile=1").stdout
    assert workflow().findings("no-lines")[0]["command"] == command
