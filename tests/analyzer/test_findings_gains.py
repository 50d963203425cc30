"""A finding's gain is in elapsed time, and its advice and command fit the user's project."""

import json
import os
import re
from pathlib import Path

import pytest
from sources import message, plain

from support.scons import scons, workflow, write
from support.tools import profile, report
from support.tuning import TWO_CORES, needs_two_cores

ON_TWO_CORES = {"preexec_fn": lambda: os.sched_setaffinity(0, TWO_CORES)}


@needs_two_cores
def test_serial_counts_callees_and_the_recorded_cores():
    (finding,) = profile(plain("nested.c"), 0.2, 0.6, 0.2, **ON_TWO_CORES).findings("serial")
    assert finding["gain_seconds"] == pytest.approx(0.4, abs=0.04)
    assert 5 <= float(re.search(r"at most (\S+) times", finding["message"])[1]) < 9
    assert finding["command"] is None


@needs_two_cores
def test_serial_gives_no_limit_that_rests_on_a_few_samples():
    (finding,) = profile(plain("nested.c"), 0, 0.3, 0).findings("serial")
    assert "at most" not in finding["message"]


def test_serial_is_silent_when_the_cores_are_in_use():
    job = f"{plain('nested.c')} 0 0.27 0 & "
    assert not profile("sh", "-c", 4 * job + "wait", **ON_TWO_CORES).findings("serial")


def test_the_gain_of_threads_is_that_of_one():
    result = profile(plain("teams.c", "-fopenmp", "-O0"), 0, 0.3, 0.3)
    (finding,) = result.findings("unoptimised")
    assert finding["gain_seconds"] == pytest.approx(0.3, abs=0.04)


def test_a_pipe_is_held_up_by_the_program_and_not_by_its_launcher():
    for name in ("first", "second"):
        plain("stage.c", output=name)
    result = profile("sh", "-c", "./first 0.02 source | timeout 60 ./second 0.3 >/dev/null")
    (finding,) = result.findings("pipe-bottleneck")
    assert finding["message"].startswith("second holds up")
    assert "timeout" not in finding["message"]


def test_a_flow_on_the_critical_path_gains_and_gets_the_command():
    plain("nested.c", "-O0")
    write("""
        from sfprof.proj import *
        Flow('a.txt', None, './nested 0 0.3 0')
        Flow('b.txt', 'a.txt', '/bin/sleep 0.2')
    """)
    output = scons("profile=1", "-j2").stdout
    (finding,) = workflow().findings("unoptimised")
    assert finding["gain_seconds"] == pytest.approx(0.3, abs=0.04)
    assert finding["command"] == "scons tune=1 try='-O2'"
    assert f"    {finding['command']}\n" in output


def test_a_flow_beside_a_longer_chain_gains_nothing():
    Path("bin").mkdir()
    plain("nested.c", "-O0", output="bin/sfnested")
    # The chain outlasts the other Flow however busy the machine is.
    Path("await").write_text("until [ -e done ]; do sleep 0.1; done")
    write("""
        from sfprof.proj import *
        Flow('b.txt', None, '/bin/sh await')
        Flow('c.txt', 'b.txt', '/bin/sleep 0.2')
        Flow('a.txt', None, './bin/sfnested 0 0.4 0 && /usr/bin/touch done')
    """)
    scons("profile=1", "-j2")
    (finding,) = workflow().findings("unoptimised")
    assert finding["gain_seconds"] < 0.15
    assert finding["command"] == "scons tune=1 source=$RSFSRC try='-O2'"


@pytest.mark.parametrize("readers", [1, 2])
def test_large_intermediate_only_if_it_is_read_once(readers):
    write(f"""
        from sfprof.proj import *
        Flow('big.bin', None, '/bin/dd if=/dev/zero bs=256 count=300000')
        for reader in range({readers}):
            Flow('%d.txt' % reader, 'big.bin', '/bin/dd bs=256 of=/dev/null')
    """)
    scons("profile=1")
    Path("big.bin").unlink()
    found = [finding["message"] for finding in workflow().findings("large-intermediate")]
    assert len(found) == (readers == 1)
    assert all(text.startswith("77 MB in 1 file") and "0.txt" in text for text in found)


@needs_two_cores
def test_an_installed_program_is_not_taken_for_the_users():
    Path("bin").mkdir()
    result = profile(plain("loops.c", output="bin/sfloops"), "filter")
    assert "sfloops is installed" in result.findings("not-vectorised")[0]["message"]
    assert "split=" in message(result, "serial")


def test_an_installed_program_that_mostly_moves_data_is_not_told_to_split():
    Path("bin").mkdir()
    program = plain("wasteful.c", "-lm", output="bin/sfwasteful")
    result = profile(program, "fresh")
    assert not result.findings("serial")
    assert "allocate once" not in result.findings("page-faults")[0]["message"]


def with_roofline(share_of_bandwidth):
    """The stencil of loops.c, as if it had been counted."""
    ceilings = {
        "threads": 1,
        "accesses_per_second": 1e12,
        "arithmetic": [
            {"vector_bytes": size, "operations_per_second": 1e12, "flops_per_second": 1e12}
            for size in (0, 16)
        ],
        "levels": [
            {"name": "L1", "bytes": 32768, "bytes_per_second": 1e12},
            {"name": "memory", "bytes": 0, "bytes_per_second": 1e10},
        ],
    }
    kernel = {"function": "stencil", "module": "loops", "line": 13, "seconds": 1, "samples": 200}
    kernel.update(flops=1e9, bytes=1e10, accesses=1e9, operations=[1e9, 0, 0, 0])
    kernel.update(traffic=[share_of_bandwidth * 1e10], ceilings=ceilings)
    held = {"format": 1, "flow": "a", "cpu_seconds": 1, "kernels": [kernel]}
    Path("sfprof.data/roofline.json").write_text(json.dumps(held))
    return report()


def test_the_roofline_caps_what_vectors_gain_and_shows_streaming():
    (alone,) = profile(plain("loops.c"), "stencil").findings("not-vectorised")
    for share in (0.5, 0.8):
        result = with_roofline(share)
        (capped,) = result.findings("not-vectorised")
        assert capped["gain_seconds"] == pytest.approx(
            (1 - share) * alone["gain_seconds"], abs=0.02
        )
        streaming = [finding["message"] for finding in result.findings("memory-bound")]
        assert ["80% of its bandwidth" in text for text in streaming] == [True] * (share == 0.8)


def installed(kind, flags="-O2", output="bin/sfloops"):
    Path("bin").mkdir()
    plain("loops.c", flags, output=output)
    write(f"""
        from sfprof.proj import *
        Flow('a.txt', None, './{output} {kind} | /bin/cat')
    """)
    scons("profile=1")
    return workflow()


def test_an_installed_program_is_offered_another_build_before_its_pipe_is_blamed():
    result = installed("stencil")
    (finding,) = result.findings("untuned")
    assert finding["command"] == "scons tune=1 source=$RSFSRC"
    assert finding["gain_seconds"] == pytest.approx(0.5, abs=0.06)
    (pipe,) = result.findings("pipe-bottleneck")
    kinds = [finding["kind"] for finding in result["findings"]]
    cause = re.search("see the finding '(.*)'", pipe["message"])[1]
    # The two have the same gain unless a sample falls outside the loop.
    assert cause in ("untuned", "not-vectorised")
    assert kinds.index(cause) < kinds.index("pipe-bottleneck")


@pytest.mark.parametrize(
    "case", [("filter",), ("stencil", "-O3"), ("stencil", "-O2", "bin/loops")], ids=str
)
def test_untuned_near_misses(case):
    assert not installed(*case).findings("untuned")


def test_another_build_is_not_offered_once_tuning_has_tried_it_in_vain():
    installed("stencil")
    flags, threads = ({"program": "sfloops", "flags": each} for each in ("-O3", None))
    for choices, rejected, offered in [
        ([threads], [flags, flags], 0),
        ([], [threads, {**flags, "program": "sfother"}], 1),
        ([flags], [flags], 1),
    ]:
        Path("profile/tune.json").write_text(json.dumps({"choices": choices, "rejected": rejected}))
        assert len(report("profile").findings("untuned")) == offered


@needs_two_cores
@pytest.mark.parametrize("chained", [False, True])
def test_short_flows_are_offered_jobs_only_if_they_could_run_side_by_side(chained):
    write(f"""
        from sfprof.proj import *
        for i in range(40):
            source = '%d.txt' % (i - 1) if i and {chained} else None
            Flow('%d.txt' % i, source, '/bin/echo | /bin/cat | /bin/cat')
    """)
    scons("profile=1")
    (finding,) = workflow().findings("short-processes")
    assert finding["command"] == (None if chained else "scons tune=1")
