"""A compiler's assembly for x86-64, in AT&T syntax, as basic blocks."""

import collections
import re
from typing import Dict, List, NamedTuple, Set, Tuple

Location = Tuple[str, int]  # a source file and line

_LABEL = re.compile(r'([\w.$]+|"[^"]+"):')
# The others that start with .L only serve debug information.
_CODE_LABEL = re.compile(r"\.L\d+$|\.LBB\d+_\d+$|(?!\.L)")
_PREFIX = re.compile(r"(?:(?:rep[nez]*|lock|notrack|bnd|data16|rex64)\b[\s;]*)*")
_FILE = re.compile(r'\.file\s+(\d+)\s+"(.*?)"(?:\s+"(.*?)")?')
# Inline assembly that does not simply run from its top to its bottom.
_CONTROL = re.compile(r"(?:^|;)\s*(?:j\w+\s|loop|(?!\.L[A-Z])[\w.$]+:)")
INLINE = "asm"


class Instruction(NamedTuple):
    row: int  # the index of its line in the file
    name: str  # INLINE for a piece of inline assembly
    operands: str
    location: Location
    is_bare: bool  # no prefix or data comes just before it


class Block:
    def __init__(self, number: int, function: str) -> None:
        self.number = number
        self.function = function  # its symbol, less .cold
        self.instructions: List[Instruction] = []
        self.last_line = 0
        self.successors: List[int] = []
        self.is_opaque = False  # its instructions may run more or less often than it does


class Unit:
    """One source file's assembly."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.blocks: List[Block] = []
        self.functions: Dict[str, List[Block]] = collections.defaultdict(list)
        self._labels: Dict[str, int] = {}
        self._read(text)
        for blocks in self.functions.values():
            self._connect(blocks)

    def _read(self, text: str) -> None:
        symbols = set(re.findall(r"(?m)^\s*\.type\s+(\S+?),\s*@function", text))
        targets = set(re.findall(r"(?m)^\s+j\w+\s+(\.L\w+)", text))
        files = {n: (name or first).split("/")[-1] for n, first, name in _FILE.findall(text)}
        function, location = "", ("", 0)
        is_open, is_bare, is_inline = False, True, False
        for index, whole in enumerate(self.lines):
            line = whole.strip()
            label = _LABEL.match(line)
            if line == "#NO_APP":
                is_inline = False
                if is_open:
                    self.blocks[-1].last_line = index
                continue
            is_inline = is_inline or line == "#APP"
            if line.startswith(".loc") and line[4:5].isspace():
                words = line.split()
                location = (files.get(words[1], ""), int(words[2]))
            elif is_inline and line != "#APP":
                if function and self.blocks and _CONTROL.search(line):
                    self.blocks[-1].is_opaque = True
            elif label and label.group(1) in symbols:
                function = re.sub(r"\.cold(\.\d+)?$", "", label.group(1))
                is_open = False
            elif label and not label.group(1).isdigit():
                if label.group(1) in targets or _CODE_LABEL.match(label.group(1)):
                    self._labels[label.group(1)] = len(self.blocks)
                    is_open = False
            elif line.startswith("."):
                if line.startswith(".size"):
                    function, is_open = "", False
                is_bare = is_bare and not (is_open and line.startswith((".byte", ".value")))
            elif function and line and (is_inline or line[0] != "#"):
                code = INLINE if is_inline else line[label.end() if label else 0 :].split("#")[0]
                words = _PREFIX.sub("", code.strip(), count=1).split(None, 1)
                name, operands = [*words, "", ""][:2]
                if not is_open:
                    self.blocks.append(Block(len(self.blocks), function))
                    self.functions[function].append(self.blocks[-1])
                block = self.blocks[-1]
                block.instructions.append(Instruction(index, name, operands, location, is_bare))
                block.last_line = index
                is_open, is_bare = not name.startswith(("j", "ret", "ud2")), bool(name)

    def _connect(self, blocks: List[Block]) -> None:
        own = {block.number for block in blocks}
        reached: Set[int] = {blocks[0].number}
        for block in blocks:
            last = block.instructions[-1]
            following = [] if last.name.startswith(("jmp", "ret", "ud2")) else [block.number + 1]
            jumps = [self.target(block)] if last.name.startswith("j") else []
            block.successors = [each for each in following + jumps if each in own]
            reached.update(block.successors)
        for block in blocks:  # the cases of a switch are reached through a table
            last = block.instructions[-1]
            if last.name.startswith("jmp") and last.operands.startswith("*"):
                block.successors = sorted(own - reached)

    def target(self, block: Block) -> int:
        """The block that the last instruction names, or -1."""
        return self._labels.get(block.instructions[-1].operands.strip(), -1)
