"""Edits assembly: a table of where its blocks lie, and counters of how often some of them run.

A counter is a word at a fixed offset from %gs, which libsfprof-count.so points at each thread's
own file. Programs leave that register alone, and it costs the same in a shared library.
"""

import re
from typing import Dict, List, Optional, Tuple

from .assembly import INLINE, Block, Instruction, Unit

# Named as debug information, so that the linker lets it refer to functions that it drops.
TABLE = ".debug_sfprof"

_SETS_FLAGS = re.compile(r"(cmp|test|add|sub|and|x?or|neg)[bwlq]?$|v?u?comis[sd]$")
_KEEPS_FLAGS = re.compile(r"v|mov|lea|nop|cvt|push[qw]|pop[qw]|\w+[sp][sd]$|pxor")
# Those that change no general register but their last operand.
_WRITES_LAST = re.compile(
    r"(?!v?pcmp.str|movs[bwlq]?$|cmpxchg|mulx|mul[bwlq]?$)"
    r"(v|mov|lea[lq]|cvt|cmp|test|add|sub|and|x?or|neg|inc|dec|sa[lr]|sh[lr]|cmov|set|nop|j|prefetch"
    r"|\w+[sp][sd]$|p(?!ush|op))"
)


def _are_flags_dead(unit: Unit, number: int) -> bool:
    """Whether no instruction reads the flags that a block is entered with."""
    for _ in range(8):
        for each in unit.blocks[number].instructions:
            if _SETS_FLAGS.match(each.name) or each.name.startswith(("call", "ret")):
                return True
            if not _KEEPS_FLAGS.match(each.name) and not each.name.startswith("jmp"):
                return False
        if len(unit.blocks[number].successors) != 1:
            return False
        number = unit.blocks[number].successors[0]
    return False


def _writes(instruction: Instruction, register: str) -> bool:
    core = register[2:].rstrip("x")
    names = rf"%r{core}[dwb]?" if core.isdigit() else rf"%[re]?{core}[xlh]?"
    last = instruction.operands.split(",")[-1].strip()
    return bool(re.fullmatch(names, last)) and not instruction.name.startswith(("cmp", "test"))


def induction(unit: Unit, block: Block) -> Optional[Tuple[str, int]]:
    """For a loop of one block: a register that grows by a constant in each iteration, and that
    constant. Its values on entry and exit count the iterations, at no cost inside the loop."""
    ends = [block.number + 1, block.number]
    if block.successors != ends or not all(_are_flags_dead(unit, each) for each in ends):
        return None
    if not all(_WRITES_LAST.match(each.name) for each in block.instructions):
        return None
    for each in block.instructions:
        text = f"{each.name} {each.operands}".strip()
        step = re.fullmatch(r"(add|sub|inc|dec)q (?:\$(-?\d+), )?(%r\w+)", text)
        if step and sum(_writes(other, step.group(3)) for other in block.instructions) == 1:
            size = int(step.group(2) or 1) * (1 if step.group(1) in ("add", "inc") else -1)
            return (step.group(3), size) if size else None
    return None


def _count(unit: Unit, block: Block, counter: str, lines: List[str]) -> None:
    first, last = block.instructions[0], block.instructions[-1]
    stepping = induction(unit, block)
    if stepping:
        top = f".Lsfprof_top{block.number}"
        lines[first.row] = (
            f"subq {stepping[0]}, {counter}\n.p2align 5\n{top}:\n" + (lines[first.row])
        )
        lines[last.row] = f"{last.name} {top}\naddq {stepping[0]}, {counter}"
        return
    free = [each for each in block.instructions if each.is_bare and _SETS_FLAGS.match(each.name)]
    if free or _are_flags_dead(unit, block.number):
        index, probe = (free or [first])[0].row, f"incq {counter}"
    else:  # keeps the flags, and the 128 bytes below the stack pointer
        steps = f"movq {counter}, %rax\nleaq 1(%rax), %rax\nmovq %rax, {counter}"
        probe = f"leaq -128(%rsp), %rsp\npushq %rax\n{steps}\npopq %rax\nleaq 128(%rsp), %rsp"
        index = first.row
    lines[index] = f"{probe}\n{lines[index]}"


def edited(unit: Unit, identity: int, counters: Dict[int, int]) -> str:
    """`counters` gives some blocks the numbers of their counters. Without any, the code is the
    compiler's own. A row of the table is the identity, a block's number, its start and its end."""
    lines = list(unit.lines)
    for number, counter in counters.items():
        _count(unit, unit.blocks[number], f"%gs:{8 * counter}", lines)
    for block in unit.blocks:
        start, end = f".Lsfprof_start{block.number}", f".Lsfprof_end{block.number}"
        first = block.instructions[0]
        lines[first.row] = f"{start}:\n{lines[first.row]}"
        # GCC may not end inline assembly that ends a function.
        if block.instructions[-1].name != INLINE or block.last_line != block.instructions[-1].row:
            lines[block.last_line] += (
                f'\n{end}:\n.pushsection {TABLE},"?",@progbits\n'
                f".quad {identity}, {block.number}, {start}, {end}\n.popsection"
            )
    return "\n".join(lines)
