"""The hot kernels of one command: their time from the timed run, and then their counts."""

import collections
import functools
import os
import re
from typing import Any, Callable, Dict, List, Optional, Tuple

from ..rebuild import cache
from . import counts, loops, probes
from .assembly import Unit
from .builder import Builder
from .instructions import WIDTHS, Binary, BlockId, Cost
from .traffic import Traffic

# A kernel is counted if it has this share of the command's CPU time, and this many samples.
_LEAST_SHARE = 0.005
_LEAST_SAMPLES = 3
# A thread works on a kernel if it does this share of what the busiest one does.
_WORKING_SHARE = 0.05
# The addresses of so many of the busiest threads stand for all.
_THREADS_READ = 4
# Of a kernel's instructions, as they ran, the most whose cost may be unknown.
_MOST_UNKNOWN = 0.001

Sample = Dict[str, Any]  # a row of `sfprof samples`


@functools.lru_cache(maxsize=32)
def _binary(path: str) -> Optional[Binary]:
    """Of a module, if it is one of our builds."""
    return Binary(path) if os.path.realpath(path).startswith(cache.root() + os.sep) else None


class Hot:
    """One kernel in one program or library."""

    def __init__(self, module: str, identity: int, unit: Unit, kernel: loops.Kernel) -> None:
        self.module, self._unit, self._kernel = module, unit, kernel
        self.blocks = [(identity, block.number) for block in kernel.blocks]
        self.samples: List[Sample] = []

    def seconds(self) -> float:
        return float(sum(sample["seconds"] for sample in self.samples))

    def named(self) -> Dict[str, Any]:
        """By the sample nearest to the loop's line, as the loop may have been inlined."""
        file, line = self._kernel.location
        near = [each for each in self.samples if os.path.basename(each["file"] or "") == file]
        best = min(near, key=lambda each: abs(each["line"] - line), default=None)
        best = best or max(self.samples, key=lambda each: each["seconds"])
        return {
            "function": best["function"],
            "module": os.path.basename(self.module),
            "file": best["file"],
            "line": line if near else best["line"],
        }

    def _costs(self, module: str) -> Dict[int, Tuple[BlockId, Cost]]:
        binary = _binary(module)
        return binary.costs(self.blocks) if binary else {}

    def _sets_up(self, block: BlockId, cost: Cost) -> bool:
        """Whether it only saves or restores a register on the way to an innermost loop."""
        innermost = self._kernel.innermost
        if not innermost or block[1] in innermost or not cost.access:
            return False
        slot = re.fullmatch(r"(r[sb]p)([+-]0x\w+)?", cost.access.address)
        entry = self._unit.functions[self._kernel.blocks[0].function][0]
        has_frame = any(each.operands.strip() == "%rsp, %rbp" for each in entry.instructions)
        return bool(slot and (has_frame or slot.group(1) == "rsp"))

    def _runs(self, thread: counts.Thread, counters: Dict[BlockId, int]) -> Dict[BlockId, float]:
        runs = {}
        for name, block in zip(self.blocks, self._kernel.blocks):
            value = thread.counters[counters[name]]
            stepping = probes.induction(self._unit, block) if value else None
            runs[name] = value / stepping[1] if stepping else value
        return runs

    def count(
        self,
        processes: List[counts.Process],
        counters: Dict[BlockId, int],
        capacities: Callable[[int], List[float]],
    ) -> Dict[str, Any]:
        """Its figures, or else the `reason` why it has none. `capacities` takes the threads."""
        runs: Dict[BlockId, float] = collections.defaultdict(float)
        threads, mine = 0, []
        for process in processes:
            modules = [p for p in process.bases if os.path.basename(p) == self.named()["module"]]
            each = [self._runs(thread, counters) for thread in process.threads] if modules else []
            if any(n < 0 or n % 1 for thread in each for n in thread.values()):
                return {"reason": "a thread ended in the middle of it"}
            totals = [sum(thread.values()) for thread in each]
            if any(totals):
                threads = max(threads, sum(n >= _WORKING_SHARE * max(totals) for n in totals))
                mine += [
                    (n, t, modules[0], process.bases[modules[0]])
                    for n, t in zip(totals, process.threads)
                ]
            for name, number in (pair for thread in each for pair in thread.items()):
                runs[name] += number
        if not mine:
            return {"reason": "it did not run in the counting build"}
        placed = self._costs(self.module).values()
        costs = [(int(runs[block]), cost) for block, cost in placed]
        is_opaque = any(b.is_opaque and runs[n] for n, b in zip(self.blocks, self._kernel.blocks))
        unknown = sum(n for n, cost in costs if not cost.is_known)
        if is_opaque or unknown > _MOST_UNKNOWN * sum(n for n, _ in costs):
            return {"reason": "it has masked or repeated instructions, or inline assembly"}
        traffic = Traffic(capacities(threads))
        for _, thread, module, base in sorted(mine, reverse=True)[:_THREADS_READ]:
            loaded = {base + at: cost for at, (_, cost) in self._costs(module).items()}
            traffic.add_thread(thread.bursts(), loaded)
        moved, shares = sum(n * cost.bytes for n, cost in costs), traffic.shares()
        return {
            "threads": threads,
            "flops": float(sum(n * cost.flops for n, cost in costs)),
            "bytes": float(
                moved - sum(runs[b] * c.bytes for b, c in placed if self._sets_up(b, c))
            ),
            "accesses": float(sum(n * cost.accesses for n, cost in costs)),
            "operations": [
                float(sum(n for n, cost in costs if cost.flops and cost.width == width))
                for width in WIDTHS
            ],
            "traffic": shares and [share * moved for share in shares],
        }


def find(builder: Builder, timed: Dict[str, Any]) -> Tuple[List[Hot], List[Tuple[Sample, str]]]:
    """The hot kernels, hottest first; and the other samples, each with why it is not counted."""
    owners: Dict[Tuple[str, BlockId], Hot] = {}
    rest = []
    for sample in timed["samples"]:
        module, binary = sample["module"], _binary(sample["module"])
        block = binary.block_at(sample["address"]) if binary else None
        if not block:
            rest.append((sample, "code that was not built again"))
            continue
        if (module, block) not in owners:
            unit = builder.unit(block[0])
            for kernel in loops.kernels(unit.functions[unit.blocks[block[1]].function]):
                hot = Hot(module, block[0], unit, kernel)
                owners.update(((module, each), hot) for each in hot.blocks)
        owners[module, block].samples.append(sample)
    least = max(_LEAST_SHARE * timed["cpu_seconds"], _LEAST_SAMPLES * timed["sample_seconds"])
    found, blocks = [], 0
    for hot in sorted(dict.fromkeys(owners.values()), key=Hot.seconds, reverse=True):
        if hot.seconds() >= least and blocks + len(hot.blocks) <= counts.COUNTERS:
            found.append(hot)
            blocks += len(hot.blocks)
        else:
            rest += [(sample, "loops too short to time") for sample in hot.samples]
    return found, rest
