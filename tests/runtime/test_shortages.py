"""A shortage neither harms the program nor ends its recording, and what it costs is said."""

import json
import os
import shutil
from pathlib import Path

import pytest
from runtime_checks import AS_USER, COPIED, calls, seconds, total

from support.tools import SFPROF, Report, on_small_disk, record, report, run, sfprof


@pytest.mark.parametrize("env", [{}, COPIED])
def test_no_descriptors(built, env):
    assert record(built("shortages.c"), "descriptors", env=env).stderr == ""
    result = report()
    assert (calls(result, "counted"), result["warnings"]) == (2 * 1024, [])
    assert total(result, "work") == seconds(0.3)


def test_no_memory_for_a_while(built):
    record(built("shortages.c"), "memory")
    result = report()
    assert total(result, "work") == seconds(0.3)
    assert (calls(result, "later"), result.function("later")["calls_at_least"]) == (None, 100)


def report_on_small_disk(script, program, env=None):
    recording = f'cd disk && "$0" record -- sh -c \'{script}\' "$1"'
    last = 'rm -f filler; "$0" report --format=json'
    done = on_small_disk(f"{recording}; {last}", SFPROF, program, env=env)
    return Report(json.loads(done.stdout))


@pytest.mark.parametrize("env", [{}, COPIED])
def test_a_disk_that_is_full_for_a_while_costs_nothing(built, env):
    result = report_on_small_disk('"$0" disk_full_for_a_while', built("shortages.c"), env)
    assert (calls(result, "counted"), result["warnings"]) == (1025, [])
    assert total(result, "work") == seconds(0.3)


@pytest.mark.parametrize(
    ("rest", "env"),
    [
        ('"$0" disk_stays_full; rm filler', {}),
        ('"$0" disk_stays_full; rm filler', COPIED),
        ('cat /dev/zero > filler; "$0" descriptors; rm filler', {}),
        ('cat /dev/zero > filler; "$0" descriptors; rm filler', COPIED),
        ("cat /dev/zero > filler; exit 0", {}),
    ],
    ids=["cut short", "stale copy", "lost", "never copied", "the record cannot end"],
)
def test_no_count_is_exact_after_a_loss(built, rest, env):
    script = f'"$0" disk_full_for_a_while; {rest}'
    result = report_on_small_disk(script, built("shortages.c"), env)
    assert calls(result, "counted") is None
    assert result.function("counted")["calls_at_least"] >= 1025
    assert {each["calls"] for each in result["arcs"] + result["lines"]} == {None}
    assert any("disk" in warning for warning in result["warnings"])


@pytest.mark.skipif(not AS_USER, reason="needs a user with no other processes")
def test_the_watcher_gives_way_to_the_limit_on_processes(built, public):
    program = shutil.copy(built("shortages.c"), public)
    stranger = ["setpriv", "--reuid=54321", "--regid=54321", "--clear-groups"]
    command = [public / "bin/sfprof", "record", "--", program, "tasks"]
    run(*stranger, "prlimit", "--nproc=40", *command, cwd=public)
    result = report(public / "sfprof.data")
    assert calls(result, "counted") == 30
    assert result["waits_missing"] and "ulimit -u" in result["warnings"][0]


def test_waiting_that_cannot_be_seen_is_said_not_to_be_measured(built, public):
    program = shutil.copy(built("defaults.c"), public)
    run(*AS_USER, public / "bin/sfprof", "record", "--", program, "secretive", cwd=public)
    text = sfprof("report", public / "sfprof.data").stdout
    assert "waiting not measured" in text and "Yama" in text and "0.00 s waiting" not in text


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&-", ">&- 2>&-", "<&- >&- 2>&-"])
def test_record_with_closed_streams(closed):
    look = "for n in 0 1 2; do test -e /proc/$$/fd/$n || closed=$closed$n; done; touch got$closed"
    run(
        "sh",
        "-c",
        f'exec "$0" record -- sh -c "$1; exit 3" {closed}',
        SFPROF,
        look,
        status=3,
        timeout=30,
    )
    numbers = "".join({"<": "0", ">": "1", "2": "2"}[word[0]] for word in closed.split())
    assert Path(f"got{numbers}").exists()
    assert report()["warnings"] == []


@pytest.mark.parametrize("limit", range(4, 9))
def test_record_with_few_descriptors(limit):
    command = [SFPROF, "record", "--", "sh", "-c", "exit 3"]
    run("prlimit", f"--nofile={limit}", *command, status=3, timeout=30)


def test_record_keeps_the_status_when_names_cannot_be_stored(built):
    os.mkdir("broken")
    for version in range(3, 8):
        Path(f"broken/libcapstone.so.{version}").touch()
    done = record(built("endings.c"), "exited", status=3, env={"LD_LIBRARY_PATH": "broken"})
    assert "names were not stored" in done.stderr
    assert calls(report(), "counted") == 1000


def test_record_says_that_its_folder_was_removed():
    done = record("rm", "-r", "sfprof.data")
    assert "removed" in done.stderr and "static" not in done.stderr
    assert not Path("sfprof.data").exists()
