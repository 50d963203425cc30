"""--format=lines and --format=source."""

import os
import re

import pytest
from sources import PROGRAMS, copied, line_of

from support.tools import PASSIVE, build, record, run, sfprof

HEAVY = line_of("costs.c", "heavy's line")


def annotated():
    return sfprof("report", "--format=source").stdout


def test_lines_come_hottest_first_through_inlining():
    record(build(PROGRAMS / "clones.c", "-fopenmp"), env=PASSIVE)
    rows = re.findall(
        r"(?m)^ +[\d.]+ +([\d.]+) .*(clones\.c:\d+)  (\w+)$", sfprof("report", "-f", "lines").stdout
    )
    times = [float(time) for time, _, _ in rows]
    assert times == sorted(times, reverse=True)
    inlined = f"clones.c:{line_of('clones.c', 'the inlined line')}"
    (found,) = [(float(time), name) for time, place, name in rows if place == inlined]
    assert found == (pytest.approx(0.2, abs=0.03), "inlined")


def test_source_shows_time_on_lines_and_calls_at_call_sites():
    record(build(PROGRAMS / "costs.c"), "callers")
    call = line_of("costs.c", "the frequent call")
    total, calls = re.search(
        rf"(?m)^ +([\d.]+) +(\d+) +{call} +shared\(0.002\)", annotated()
    ).groups()
    assert (float(total), calls) == (pytest.approx(0.21, abs=0.03), "100")


@pytest.mark.parametrize("ending, mark", [(b"\r\n", b""), (b"\n", b"\xef\xbb\xbf"), (b"\r", b"")])
def test_source_saved_on_another_system_lines_up(ending, mark):
    source = copied("costs.c")
    source.write_bytes(mark + source.read_bytes().replace(b"\n", ending))
    record(build(source))
    assert re.search(
        rf"(?m)^ +0\.[78]\d .* {HEAVY} +BURN\(0.8\); /\* heavy's line \*/$", annotated()
    )


def test_source_changed_since_the_run_is_said_to_have_and_not_shown():
    source = copied("costs.c")
    record(build(source))
    stamp = source.stat()
    source.write_text(source.read_text().replace("light", "slight"))
    os.utime(source, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    text = annotated()
    assert f"{source} has changed since the run" in text
    assert "BURN" not in text
    assert re.search(rf"(?m)^ +0\.[78]\d .* {HEAVY} *$", text)


def test_source_changed_between_the_build_and_the_run_is_not_shown():
    source = copied("costs.c")
    program = build(source)
    source.write_text("\n" + source.read_text())
    later = program.stat().st_mtime + 1
    os.utime(source, (later, later))
    record(program)
    assert "has changed since the program was built" in annotated()
    assert "BURN" not in annotated()


def test_source_that_is_gone_is_said_to_be():
    source = copied("costs.c")
    record(build(source))
    source.unlink()
    assert f"the source is gone: {source}" in annotated()


def test_a_program_without_lines_says_how_to_get_them():
    program = build(PROGRAMS / "graph.c")
    run("strip", "--strip-debug", program)
    record(program)
    assert "build the program with -g" in annotated()
    assert "build the program with -g" in sfprof("report", "--format=lines").stdout
