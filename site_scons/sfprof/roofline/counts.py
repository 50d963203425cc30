"""Reads what libsfprof-count.so wrote. analyzer/roofline/counter/counter.c has the layout."""

import glob
import itertools
import os
import struct
from typing import Dict, List, NamedTuple, Tuple

VARIABLE = "SFPROF_COUNTS"
COUNTERS = 1 << 14
_BURST_STEPS = 128
# In the order of the kernel's signal context.
REGISTERS = ["r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "rdi", "rsi", "rbp", "rbx"]
REGISTERS += ["rdx", "rax", "rcx", "rsp", "rip"]

Step = Tuple[int, ...]  # the registers before one instruction


class Thread(NamedTuple):
    counters: Tuple[int, ...]
    path: str

    def bursts(self) -> List[List[Step]]:
        found = []
        with open(self.path, "rb") as stream:
            stream.seek(8 * COUNTERS)
            for _ in range(*struct.unpack("<Q", stream.read(8))):
                data = stream.read(8 * len(REGISTERS) * _BURST_STEPS)
                steps = struct.iter_unpack(f"<{len(REGISTERS)}Q", data)
                found.append(list(itertools.takewhile(lambda step: step[-1], steps)))
        return found


class Process(NamedTuple):
    bases: Dict[str, int]  # where each program and library was loaded, by its real path
    threads: List[Thread]


def _thread(path: str, counters: int) -> Thread:
    with open(path, "rb") as stream:
        return Thread(struct.unpack(f"<{counters}q", stream.read(8 * counters)), path)


def read(folder: str, counters: int) -> List[Process]:
    found = []
    for process in glob.glob(f"{glob.escape(folder)}/process-*"):
        with open(os.path.join(process, "modules"), "rb") as stream:
            rows = [os.fsdecode(row).split(" ", 1) for row in stream.read().split(b"\0")[:-1]]
        paths = glob.glob(f"{glob.escape(process)}/thread-*")
        bases = {os.path.realpath(path): int(base, 16) for base, path in rows}
        found.append(Process(bases, [_thread(path, counters) for path in paths]))
    return found
