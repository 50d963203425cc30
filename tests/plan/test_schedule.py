"""sfprof schedule, on schedules whose length is known."""

import json

import pytest

from support.tools import sfprof


def flow(seconds, cpu=None, needs=()):
    return {"seconds": seconds, "cpu_seconds": seconds if cpu is None else cpu, "needs": [*needs]}


@pytest.mark.parametrize(
    ("jobs", "cores", "flows", "expected"),
    [
        (2, 2, [], 0),
        (2, 2, [flow(1), flow(1), flow(2)], 3),  # in the order given
        (2, 2, [flow(2), flow(1), flow(1)], 2),
        (2, 2, [flow(1, needs=[2]), flow(5), flow(1)], 5),
        (4, 2, [flow(1)] * 4, 2),
        (4, 0, [flow(1)] * 4, 1),
        (2, 2, [flow(1, cpu=2), flow(3, cpu=6)], 4),
        (3, 1, [flow(1), flow(1), flow(5, cpu=0)], 5),  # sleeping is not slowed
        (64, 64, [flow(0)] * 3 + [flow(1)] * 129, 3),
    ],
)
def test_length(jobs, cores, flows, expected):
    given = {"jobs": jobs, "cores": cores, "start_seconds": 7, "flow_seconds": 0, "flows": flows}
    result = json.loads(sfprof("schedule", input=json.dumps(given)).stdout)
    assert result == {"seconds": pytest.approx(7 + expected, abs=1e-4)}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"jobs": 0}, "jobs from 1"),
        ({"flows": [flow(-1)]}, "flows[0]: a time is negative"),
        ({"flows": [flow(1, needs=[1])]}, "needs[0] is not a Flow's index"),
        ({"flows": [flow(1, needs=[1]), flow(1, needs=[0])]}, "in a circle"),
        ({"flows": [{}]}, "seconds"),
    ],
)
def test_bad_input(change, cause):
    done = sfprof(
        "schedule", input=json.dumps({"jobs": 1, "cores": 1, "flows": [], **change}), status=2
    )
    assert cause in done.stderr and done.stdout == ""
