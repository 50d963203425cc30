"""GNU gprof is the oracle, on generated programs with real arcs and seeded samples.

SFPROF_GPROF_SEEDS=N runs N seeds."""

import os
import re
from pathlib import Path
from random import Random

import pytest
from generated_programs import generate
from gmon_files import blank, functions, read_gmon
from gprof_text import assert_agree, drawn_arcs, gnu, ours

from support.tools import run

BUILDS = [
    ("gcc",),
    ("g++",),
    ("gcc", "-m32"),
    ("clang", "-no-pie"),
    ("gcc", "-m32", "-no-pie"),
    ("gcc", "-O1", "-fno-inline", "-fno-ipa-pure-const", "-fno-ipa-modref", "-mfentry"),
]


def option_sets(random, names):
    a, b, c = (random.choice(names) for _ in range(3))
    return [
        [],
        ["-p"],
        ["-B", "-w", str(random.randint(1, 200))],
        ["-P", "-L"],
        ["-Q", "--no-demangle"],
        ["-a"],
        ["-T"],
        ["--inline-file-names"],
        ["-l"],
        ["-C"],
        ["-C", "-l", f"-Z{a}"],
        ["-A"],
        ["-A", "-m", "5", "-t", "3"],
        [f"-A{a}", f"-A{b}"],
        [f"-J{a}", "-p"],
        ["-i"],
        [f"-p{a}", f"-p{b}", "-q"],
        [f"-P{a}", "-q"],
        [f"-q{a}"],
        [f"-q{a}", f"-Q{b}", f"-Q{c}"],
        ["-f", a, "-e", b],
        ["-n", a],
        ["-N", a, "-N", b],
        ["-F", a, "-E", b],
        ["-k", f"main/{a}"],
        ["-k", f"{b}/{c}"],
        ["a.out", "gmon.out", "second.out", "gmon.out"],
    ]


def scatter(random, path, symbols):
    gmon = read_gmon(pointer="I" if Path("a.out").read_bytes()[4] == 1 else "Q")
    histogram = blank(gmon)
    for _, address, size in symbols:
        for _ in range(random.choice([0, 1, 4])):
            histogram.add(address + random.randrange(size), random.randint(1, 3000))
    gmon.write(path)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SFPROF_GPROF_SEEDS", "12"))))
def test_every_table_agrees(seed):
    random = Random(seed)
    compiler, *flags = BUILDS[seed % len(BUILDS)]
    sources, names = generate(random, cplusplus=compiler == "g++")
    run(compiler, "-g", "-pg", *flags, *sources)
    run("./a.out")
    pattern = re.compile(rf"main$|(_ZN.*)?({'|'.join(names)})(E|$)")
    symbols = [symbol for symbol in functions("a.out") if pattern.match(symbol[0])]
    scatter(random, "second.out", symbols)
    scatter(random, "gmon.out", symbols)

    for options in option_sets(random, [name for name, _, _ in symbols]):
        assert_agree(*options)
    assert_agree(f"-p{sources[0]}", f"-q{sources[0]}:main")
    arcs = drawn_arcs(ours())
    assert arcs
    assert arcs == drawn_arcs(gnu())
