"""Running both gprofs, and reading what they print."""

import re
import shutil
from difflib import unified_diff
from pathlib import Path

import pytest

from support.tools import build, run, sfprof

PROGRAMS = Path(__file__).parent / "programs"


def stock(name, *flags, **options):
    """Builds one of programs/ as a.out, with the system's own -pg."""
    return build(PROGRAMS / name, "-O0", "-pg", *flags, output="a.out", counted=False, **options)


def ours(*words, **options):
    done = sfprof("gprof", "-b", *words, **options)
    assert not done.stderr, done.stderr
    return done.stdout


def gnu(*words, **options):
    return run("gprof", "-b", *words, **options).stdout


def renumbered(text):
    """Graph numbers as ranks. GNU gprof also numbers symbols that are not functions, which
    shifts the numbers, and so the padding, of functions that have no time."""
    pattern = re.compile(r"(?<![\w)])([\[(])(\d+)[\])]")
    ranks = sorted({int(number) for _, number in pattern.findall(text)})
    text = pattern.sub(lambda found: f"{found[1]}{ranks.index(int(found[2]))}|", text)
    return [re.sub(" +", " ", line).strip(" ") for line in text.split("\n")]


def files_sorted(text):
    """GNU gprof annotates files in the order of the symbol table, which the linker hashes."""
    first, *files = re.split(r"^(?:\n?\f\n)?(?=\*\*\* File )", text, flags=re.MULTILINE)
    return first + "".join(sorted(files))


def assert_agree(*words):
    texts = [renumbered(files_sorted(gprof(*words))) for gprof in (gnu, ours)]
    differences = list(unified_diff(*texts, lineterm=""))
    assert not differences, "\n".join([" ".join(words), *differences])


def flat_rows(text):
    """{name: (percent, self seconds, calls or None)}, in the order printed."""
    table = text.split("name    \n")[1].split("\f")[0].split("\n\n")[0]
    pattern = r"^ *([\d.]+) +[\d.]+ +([\d.]+)(?: +(\d+) +[\d.]+ +[\d.]+)?  +(\S.*)$"
    rows = re.findall(pattern, table, re.MULTILINE)
    assert len(rows) == len(table.splitlines()), table
    found = {name: (float(p), float(s), int(c) if c else None) for p, s, c, name in rows}
    assert len(found) == len(rows), table
    return found


def entry(text, name):
    """A function's entry in the call graph: its callers' lines, its own, and those below,
    with single spaces and without their numbers."""
    for block in re.split(r"^-{47}$|^index % time.*$", text, flags=re.MULTILINE):
        lines = [" ".join(line.split()) for line in block.strip("\n").splitlines()]
        for at, line in enumerate(lines):
            if re.fullmatch(rf"\[\d+\] [\d.+ ]+ {re.escape(name)} \[\d+\]", line):
                lines = [re.sub(r"^\[\d+\] | [\[(]\d+[\])]$", "", each) for each in lines]
                return lines[:at], lines[at], lines[at + 1 :]
    raise AssertionError(f"no entry for {name} in {text}")


def drawn_arcs(text):
    """What gprof2dot makes of a call graph: {(caller, callee): calls}."""
    if not shutil.which("gprof2dot"):
        pytest.skip("needs gprof2dot")
    done = run("gprof2dot", "-n0", "-e0", input=text)
    assert not done.stderr, done.stderr
    names = dict(re.findall(r'^\s*(\d+) \[.* label="(.*?)\\n', done.stdout, re.MULTILINE))
    edges = re.findall(r'^\s*(\d+) -> (\d+) .* label="(?:.*?\\n)?(\d+)×', done.stdout, re.MULTILINE)
    return {(names[caller], names[callee]): int(calls) for caller, callee, calls in edges}
