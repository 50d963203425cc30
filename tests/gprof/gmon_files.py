"""gmon.out files, read and written apart from the product's own code."""

import struct
from dataclasses import dataclass, field
from pathlib import Path

from support.tools import run


@dataclass
class Histogram:
    low: int
    high: int
    bins: list
    rate: int = 100

    def add(self, address, samples):
        self.bins[(address - self.low) * len(self.bins) // (self.high - self.low)] += samples


@dataclass
class Gmon:
    histograms: list = field(default_factory=list)
    arcs: list = field(default_factory=list)  # (from, to, count)
    blocks: list = field(default_factory=list)  # (address, count)
    pointer: str = "Q"
    order: str = "<"

    def pack(self, layout, *values):
        return struct.pack(self.order + layout.replace("P", self.pointer), *values)

    def encode(self):
        parts = [self.pack("4sI12x", b"gmon", 1)]
        for each in self.histograms:
            count = len(each.bins)
            parts.append(self.pack("BPPII", 0, each.low, each.high, count, each.rate))
            parts.append(self.pack(f"15sc{count}H", b"seconds", b"s", *each.bins))
        parts += [self.pack("BPPI", 1, *arc) for arc in self.arcs]
        if self.blocks:
            parts.append(self.pack("BI", 2, len(self.blocks)))
            parts += [self.pack("PP", *block) for block in self.blocks]
        return b"".join(parts)

    def write(self, path="gmon.out"):
        Path(path).write_bytes(self.encode())


def read_gmon(path="gmon.out", pointer="Q"):
    data = Path(path).read_bytes()
    gmon = Gmon(pointer=pointer)
    at = 20

    def take(layout):
        nonlocal at
        layout = "<" + layout.replace("P", pointer)
        at += struct.calcsize(layout)
        return struct.unpack_from(layout, data, at - struct.calcsize(layout))

    while at < len(data):
        if take("B") == (0,):
            low, high, count, rate = take("PPII16x")
            gmon.histograms.append(Histogram(low, high, list(take(f"{count}H")), rate))
        else:
            gmon.arcs.append(take("PPI"))
    return gmon


def blank(gmon):
    """Gives a run an empty histogram whose bins are exactly 4 bytes wide. With glibc's, which
    are not, GNU gprof's times are a little off and could not be compared digit by digit."""
    [old] = gmon.histograms
    count = (old.high - old.low + 3) // 4
    gmon.histograms = [Histogram(old.low, old.low + 4 * count, [0] * count)]
    return gmon.histograms[0]


def functions(executable):
    """The sized functions, as (name, address, size)."""
    rows = [line.split() for line in run("nm", "-S", executable).stdout.splitlines()]
    sized = [row for row in rows if len(row) == 4 and row[2] in "TtW"]
    return [(name, int(address, 16), int(size, 16)) for address, size, _, name in sized]


def run_with_samples(executable, samples, *arguments):
    """Runs a program for its arcs, and puts known samples in the middle of each function."""
    run(executable, *arguments)
    gmon = read_gmon()
    histogram = blank(gmon)
    for name, address, size in functions(executable):
        histogram.add(address + size // 2, samples.get(name, 0))
    gmon.write()
    return gmon
