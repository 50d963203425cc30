"""What happened when, and in which thread."""

import json

import pytest
from runtime_checks import process_files, seconds, total, waited

from support.tools import BUILD, ROOT, record, report, run, sfprof

# For the widths of samples and of bins.
SLACK = 0.05


@pytest.fixture(scope="module")
def phases(built, tmp_path_factory):
    """The recording, and the thread, start and end of each phase."""
    folder = tmp_path_factory.mktemp("phases")
    lines = sfprof("record", "-o", folder, "--flow=a", "--", built("phases.c")).stdout.splitlines()
    (path,) = process_files(folder)
    start_ns = int.from_bytes(path.read_bytes()[56:64], "little")  # see docs/formats.md
    origin = report(folder)["processes"][0]["start_seconds"] - start_ns / 1e9
    rows = map(str.split, lines)
    return folder, {name: (tid, origin + float(a), origin + float(b)) for name, tid, a, b in rows}


def busy(result):
    names = ("reading", "helping", "writing")
    return {name for name in names if result.named(name) and total(result, name) > 0.03}


@pytest.mark.parametrize(("name", "cost"), [("reading", 0.4), ("helping", 0.3), ("writing", 0.5)])
def test_a_window_holds_its_phase_alone(phases, name, cost):
    folder, times = phases
    _, start, end = times[name]
    result = report(f"--from={start}", f"--to={end}", folder)
    assert busy(result) == {name} and total(result, name) == seconds(cost)
    assert result["wall_seconds"] == pytest.approx(end - start, abs=SLACK)
    assert result.function(name)["calls"] is None


def test_half_of_a_wait(phases):
    folder, times = phases
    _, start, end = times["resting"]
    assert waited(report(f"--from={(start + end) / 2}", folder), "resting") == seconds(0.3)


def test_one_thread(phases):
    folder, times = phases
    assert busy(report(f"--thread={times['helping'][0]}", folder)) == {"helping"}
    assert busy(report(f"--thread={times['reading'][0]}", folder)) == {"reading", "writing"}


def test_windows_add_up(phases):
    folder, _ = phases
    parts = [report(*words, folder) for words in (["--to=0.7"], ["--from=0.7"])]
    for field in ("cpu_seconds", "wait_seconds"):
        assert sum(part[field] for part in parts) == pytest.approx(report(folder)[field])


def test_the_trace_has_each_phase_at_its_time(phases):
    folder, times = phases
    events = json.loads(sfprof("report", "--format=trace", folder).stdout)["traceEvents"]
    threads = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
    slices = [event for event in events if event["ph"] == "X"]
    # A thread may queue for a core between a phase's edge and its nearest sample.
    slack = SLACK + min(report(folder)["processes"][0]["runnable_seconds"], 0.25)
    for name, (tid, start, end) in times.items():
        own = [event for event in slices if event["name"] == name]
        assert {threads[event["tid"]] for event in own} == {f"thread {tid}"}
        assert min(event["ts"] for event in own) / 1e6 == pytest.approx(start, abs=slack)
        assert max(e["ts"] + e["dur"] for e in own) / 1e6 == pytest.approx(end, abs=slack)
    assert [event["name"] for event in slices if event["cat"] == "flow"] == ["a"]
    for one in slices:  # Perfetto drops a slice that overlaps another and does not nest in it
        for other in (each for each in slices if each["tid"] == one["tid"]):
            assert not one["ts"] < other["ts"] < one["ts"] + one["dur"] < other["ts"] + other["dur"]


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["--from=2", "--to=1"], 2, "not before"),
        (["--from=soon"], 2, "takes seconds"),
        (["--to=nan"], 2, "takes seconds"),
        (["--thread=0"], 2, "from 1"),
        (["--from=1000"], 1, "no process in that stretch"),
        (["--thread=1"], 1, "no process with the thread 1"),
    ],
)
def test_refusals(words, status, cause):
    record("true")
    assert cause in sfprof("report", *words, status=status).stderr


def test_a_month_takes_no_more_room_than_a_few_days(built):
    parts = [
        "base/*",
        "x86_64/calls",
        "record/store",
        "record/tree",
        "record/values",
        "record/slots",
    ]
    objects = [path for part in parts for path in sorted(BUILD.glob(f"runtime/{part}.os"))]
    program = built("days.c", f"-I{ROOT}/runtime", *objects, counted=False)
    sizes = [int(line) for line in run(program).stdout.split()]
    assert len(sizes) == 30 and sizes[-1] <= 1.1 * sizes[2] < 1.2e6
