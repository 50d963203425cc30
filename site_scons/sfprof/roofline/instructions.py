"""The linked code of blocks, as objdump shows it, and what each instruction costs."""

import bisect
import os
import re
import struct
import subprocess
from typing import Dict, List, NamedTuple, Optional, Tuple

from ..rebuild import cache
from ..rebuild.cache import BuildFailure
from .probes import TABLE

BlockId = Tuple[int, int]  # the identity of a unit, and a block's number in it

# Floating-point instructions are told apart by the bytes of their vectors; 0 is for one value.
WIDTHS = (0, 16, 32, 64)
_SIZES = {"BYTE": 1, "WORD": 2, "DWORD": 4, "QWORD": 8, "TBYTE": 10, "OWORD": 16}
_SIZES.update(XMMWORD=16, YMMWORD=32, ZMMWORD=64)
_VECTORS = {"xmm": 16, "ymm": 32, "zmm": 64}
_LINE = re.compile(
    r"(?m)^ *([0-9a-f]+):\t((?:(?:rep\w*|lock|[cd]s|data16|notrack|bnd) +)*)(\S+)(.*)"
)
_MEMORY = re.compile(r"(\w+) (?:PTR|BCST) (\w\w:)?\[?([^\],{]*)")
_FLOPS = re.compile(
    r"v?(?:add|sub|mul|div|sqrt|rsqrt|rcp|min|max|hadd|hsub|addsub|(fn?m(?:add|sub)+))\d*([sp])([sd])$"
)
_X87 = re.compile(r"fi?(add|subr?|mul|divr?)p?$|fsqrt")
_UNKNOWN = re.compile(r"v?(p?maskmov|p?compress|p?expand|dpp)|f(sin|cos|ptan|patan|yl2x|2xm1|prem)")
_ONLY_READS = re.compile(r"cmp$|test|bt$|push|call|jmp|i?div|i?mul|f(?!i?st|nst)|v?ldmxcsr")
_ONLY_WRITES = re.compile(r"v|k?mov|set|pextr|extract|f|pop|stmxcsr")


class Access(NamedTuple):
    address: str  # as in rax+rcx*4+0x10
    size: int
    is_store: bool


class Cost(NamedTuple):
    flops: int
    width: int  # of WIDTHS
    bytes: int
    accesses: int
    access: Optional[Access]
    is_known: bool  # not so if it depends on a mask or a count in a register


def cost(prefix: str, name: str, operands: str) -> Cost:
    """Of one instruction in Intel's syntax, where the first operand is the one that is written."""
    vectors = [_VECTORS[each] for each in re.findall(r"\b[xyz]mm", operands)]
    flops, width = int(bool(_X87.match(name))), 0
    kind = _FLOPS.match(name)
    if kind:
        width = vectors[0] if kind.group(2) == "p" else 0
        flops = max(width // (4 if kind.group(3) == "s" else 8), 1) * (2 if kind.group(1) else 1)
    memory = None if name.startswith(("nop", "prefetch")) else _MEMORY.search(operands)
    is_indexed = "gather" in name or "scatter" in name
    is_masked = "{k" in operands and bool(flops or memory) and not is_indexed
    is_known = not (is_masked or _UNKNOWN.match(name) or (memory and "rep" in prefix))
    pushed = int(name in ("push", "pop", "call", "ret", "leave"))
    if not memory or memory.group(2) == "gs:":  # a counter is no part of the program
        return Cost(flops, width, 8 * pushed, pushed, None, is_known)
    size = _SIZES.get(memory.group(1), 0)
    is_store = memory.start() == 0 and not _ONLY_READS.match(name)
    times = 2 if is_store and not _ONLY_WRITES.match(name) else 1
    if is_indexed:
        index = 4 if re.search("(gather|scatter)d", name) else 8
        times = max(vectors) // max(index, size)
    is_plain = not (memory.group(2) or is_indexed or "rip" in memory.group(3))
    access = Access(memory.group(3), size, is_store) if is_plain else None
    return Cost(
        flops, width, size * times + 8 * pushed, times + pushed, access, is_known and size > 0
    )


def _tool(*words: str) -> str:
    try:
        output = subprocess.check_output(
            words, stderr=subprocess.STDOUT, env={**os.environ, "LC_ALL": "C"}
        )
    except (OSError, subprocess.CalledProcessError) as error:
        raise BuildFailure(f"binutils' {words[0]} is needed, and failed: {error}") from None
    return output.decode(errors="replace")


class Binary:
    """A program or library that was built with tables of blocks."""

    def __init__(self, path: str) -> None:
        self._path = path
        with cache.work() as scratch:
            table = os.path.join(scratch, "table")
            open(table, "w").close()
            _tool("objcopy", f"--dump-section={TABLE}={table}", path, os.path.join(scratch, "copy"))
            with open(table, "rb") as stream:
                rows = list(struct.iter_unpack("<4Q", stream.read()))
        # A function that the linker dropped is left at or near address 0.
        self._rows = sorted((a, b, (unit, n)) for unit, n, a, b in rows if 1 < a < b)
        self._starts = [row[0] for row in self._rows]

    def block_at(self, address: int) -> Optional[BlockId]:
        index = bisect.bisect(self._starts, address) - 1
        return self._rows[index][2] if index >= 0 and address < self._rows[index][1] else None

    def costs(self, wanted: List[BlockId]) -> Dict[int, Tuple[BlockId, Cost]]:
        """Of the instructions of some blocks of one function, by address."""
        blocks = set(wanted)
        rows = [row for row in self._rows if row[2] in blocks]
        if not rows:
            return {}
        extent = [f"--start-address={rows[0][0]}", f"--stop-address={rows[-1][1]}"]
        text = _tool("objdump", "-dw", "-Mintel", "--no-show-raw-insn", *extent, self._path)
        found = {}
        for address, prefix, name, operands in _LINE.findall(text):
            block = self.block_at(int(address, 16))
            if block and block in blocks:
                each = cost(prefix, name, operands.partition("#")[0].strip())
                found[int(address, 16)] = (block, each)
        return found
