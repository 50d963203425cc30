"""Short seeded runs of libFuzzer, under ASan and UBSan, on the readers.

For a long run from a new seed: SFPROF_FUZZ_SECONDS=600 tests/run tests/fuzz
An input that fails is left in the test's folder, as crash-*, leak-*, oom-* or timeout-*.
"""

import gzip
import os
import re
import shutil
import struct
import sys
from pathlib import Path

import pytest

from support.tools import ROOT, build, run, sfprof

SECONDS = int(os.environ.get("SFPROF_FUZZ_SECONDS", "0"))


@pytest.fixture(scope="module", autouse=True)
def fuzzers():
    run("scons", "-Q", "-j2", "-f", "tests/fuzz/SConstruct", cwd=ROOT, timeout=900)


def fuzz(name, seeds, runs, *reached):
    """Runs a fuzzer, and asserts that it found nothing and got as far as some functions."""
    Path("corpus").mkdir()
    for number, seed in enumerate(seeds):
        Path("corpus", str(number)).write_bytes(seed)
    length = [f"-max_total_time={SECONDS}"] if SECONDS else ["-seed=1", f"-runs={runs}"]
    limits = ["-timeout=30", "-malloc_limit_mb=512", "-reduce_inputs=0"]
    limits += ["-close_fd_mask=3", "-print_coverage=1"]
    fuzzer = Path(shutil.copy(ROOT / "build" / "fuzz" / name, ".")).resolve()
    done = run(
        fuzzer, *length, *limits, "corpus", status=None, timeout=SECONDS + 600, errors="replace"
    )
    Path("log").write_text(done.stderr)
    assert done.returncode == 0, done.stderr.split("COVERAGE:")[0][-6000:]
    assert set(reached) <= set(re.findall(r"^COVERED_FUNC: .* (\w+) /", done.stderr, re.MULTILINE))


def test_gmon_reader():
    source = shutil.copy(ROOT / "tests" / "gprof" / "programs" / "cycle.c", ".")
    files = []
    for bits, pointer in (64, "Q"), (32, "I"):
        program = build(source, "-O0", "-pg", f"-m{bits}", output=f"program{bits}", counted=False)
        run(program, "for-some-samples")
        files.append(Path("gmon.out").rename(f"whole{bits}").read_bytes())
        # A small file is quicker to mutate into a histogram or basic blocks of interest.
        histogram = struct.pack(f"<B2{pointer}2I15sc", 0, 0x1100, 0x1400, 8, 100, b"seconds", b"s")
        blocks = struct.pack(f"<BI2{pointer}", 2, 1, 0x1200, 7)
        files.append(files[-1][:20] + histogram + bytes(range(16)) + blocks)
    seeds = [bytes([command]) + file for command in range(8) for file in files]
    fuzz("fuzz_gmon", seeds, 5000, "gmon_write", "table_print_graph", "print_annotated")


def recorded_files():
    """Makes a recording, and gives its files in the order that the fuzzer numbers them."""
    here = Path(__file__).parent
    program = build(shutil.copy(here / "busy.c", "."), "-iquote", here, "-fopenmp", "-lm")
    flow = ["--flow=shot1", "--flow-command=busy | cat"]
    rank = {"OMPI_COMM_WORLD_RANK": "0"}
    script = f"{program} | cat; env -i true; {sys.executable} -S -c 'sum(range(1_000_000))'"
    sfprof("record", "-o", "recording", "--no-names", "--pack", "--", "true")
    sfprof("record", "-o", "recording", *flow, "--", "sh", "-c", script, env=rank)
    patterns = ["*.sfp", "names/*.json.gz", "runs/*.json", "*.sfpack"]
    groups = [sorted(Path("recording").glob(pattern)) for pattern in patterns]
    assert all(groups)
    return [path for group in groups for path in group]


def test_names_reader():
    """Starts from each kind of number in the program's names, set to each extreme."""
    texts = {
        n: gzip.decompress(p.read_bytes())
        for n, p in enumerate(recorded_files())
        if p.suffix == ".gz"
    }
    number, text = next(each for each in texts.items() if b"busy.c" in each[1])
    seeds = [
        bytes([number]) + re.sub(rb'("%s": ?)\d+' % key, rb"\g<1>%d" % value, text, count=count)
        for key in sorted(set(re.findall(rb'"(\w+)": ?\d', text)))
        for value in (0, -1, 2**31, 2**32 - 1, 2**63 - 1)
        for count in (0, 3)
    ]
    fuzz("fuzz_recording", seeds, len(seeds) + 200, "names_unpack", "report_source", "print_row")


def test_recording_reader():
    seeds = []
    for number, path in enumerate(recorded_files()):
        seeds.append(bytes([number]) + path.read_bytes())
        if path.suffix in (".gz", ".sfpack"):
            seeds.append(bytes([number]) + gzip.decompress(path.read_bytes()))
    readers = ["image_parse", "parse_child", "parse_python", "names_unpack", "pack_read"]
    fuzz("fuzz_recording", seeds, 500, *readers, "report_html", "report_gmon")
