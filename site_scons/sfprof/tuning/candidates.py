"""What to try for a program, the likeliest gain first. Each builds on the best so far."""

import re
import shutil
from typing import Callable, List, Optional

from ..fast import substitution
from ..fast.choices import Json
from ..rebuild.builds import Facts
from .setting import COMPLEX, FAST_MATH, FUSED, Setting
from .work import Task

# These keep every result of IEEE arithmetic.
_O3 = "-O3 -fno-math-errno -fno-trapping-math"
_NATIVE = f"{_O3} -march=native -ffp-contract=off"
# GCC fuses complex products whatever -ffp-contract says, where the processor can.
_UNFUSED = "-mno-fma -mno-fma4 -mno-avx512f"

_UNROLLED = "-funroll-loops -finline-limit=1000"
_WIDEST = "-mprefer-vector-width=512"

_ONE_BLAS_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OPENBLAS", "MKL", "BLIS")}
# glibc then keeps freed memory, instead of returning it and faulting it in again.
_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(1 << 30), "MALLOC_MMAP_THRESHOLD_": str(1 << 25)}
_HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


class Candidates:
    """`attempt` races a setting against `best()`, and gives "faster" or the reason against it."""

    def __init__(
        self,
        program: str,
        task: Task,
        facts: Optional[Facts],
        best: Callable[[], Setting],
        attempt: Callable[[Setting], str],
    ) -> None:
        self._task, self._facts, self._best, self._attempt = task, facts, best, attempt
        self._processes: List[Json] = task.programs[program]
        self._is_hottest = task.hottest() == program
        with open(program, "rb") as stream:
            self._code = stream.read(1 << 26)
        self._basis: Optional[str] = None  # flags that keep the output, whether or not they gain

    def _mentions(self, pattern: bytes) -> bool:
        return bool(re.search(pattern, self._code))

    def _is_threaded(self) -> bool:
        return self._task.has_threads() or self._mentions(b"GOMP_parallel|__kmpc_fork_call")

    def threads(self, cores: int, jobs: int) -> None:
        """`jobs` is how many such Flows could run at once."""
        if not self._is_hottest or not self._is_threaded():
            return
        now = self._task.threads
        counts = {cores, max(cores // 2, 1), max(cores // 4, 1), max(cores // jobs, 1)} - {now}
        for count in sorted(counts, reverse=True):
            self._attempt(self._best()._replace(threads=count))
        # Fewer still, while that helps.
        count = min(counts | {now})
        while count > 1 and self._best().threads == count:
            count //= 2
            self._attempt(self._best()._replace(threads=count))

    def openmp(self) -> None:
        threads = self._best().threads or self._task.threads
        if not self._is_hottest or not self._is_threaded() or threads == 1:
            return
        if self._mentions(rb"lib\w*(blas|lapack|mkl|blis)") or self._code[:2] == b"#!":
            self._attempt(self._best().with_variables(_ONE_BLAS_THREAD))
        if self._mentions(b"GOMP_|__kmpc_"):
            policies = ({"OMP_WAIT_POLICY": each} for each in ("passive", "active"))
            any(self._attempt(self._best().with_variables(each)) == "faster" for each in policies)
            self._attempt(self._best().with_variables({"OMP_PROC_BIND": "true"}))

    def allocator(self) -> None:
        cpu, system = (
            sum(p[key] for p in self._processes) for key in ("cpu_seconds", "system_seconds")
        )
        if system > 0.05 * cpu:
            self._attempt(self._best().with_variables(_KEEP_MEMORY))
        if any(process["peak_bytes"] > 1 << 25 for process in self._processes):
            self._attempt(self._best().with_variables(_HUGE_PAGES))

    def _is_known_compiler(self) -> bool:
        return bool(self._facts and self._facts.family != "other")

    def _flags(self, flags: str) -> str:
        verdict = self._attempt(self._best()._replace(flags=flags, trained=False))
        if verdict == "faster" or (verdict in ("noise", "slower") and self._basis is None):
            self._basis = flags
        return verdict

    def optimisation(self) -> None:
        """All at once, and less only if that fails."""
        if not self._is_known_compiler():
            return
        verdict = self._flags(f"{_NATIVE} -flto")
        if verdict == "output":
            self._flags(f"{_NATIVE} {_UNFUSED} -flto")
        elif verdict == "failed":
            self._flags(_NATIVE)
        for flags in (f"{_O3} -flto", "-flto", ""):
            if self._basis is None:
                self._flags(flags)

    def _built(self) -> Setting:
        best = self._best()
        return best._replace(flags=self._basis) if best.flags is None else best

    def _is_gcc(self) -> bool:
        return bool(self._facts and self._facts.family == "gcc" and not self._best().compiler)

    def clang(self) -> None:
        languages = self._facts.languages if self._facts else frozenset()
        if self._is_gcc() and "fortran" not in languages and shutil.which("clang"):
            kept = re.findall(r"(?<!\S)-[DU]\S+", self._best().flags or "")  # the user's macros
            other = self._best()._replace(flags=" ".join([_NATIVE, *kept]), compiler="clang")
            if self._attempt(other.with_flags("-flto")) == "failed":
                self._attempt(other)

    def unrolling(self) -> None:
        """What GCC leaves off because it as often loses."""
        flags = self._built().flags
        if self._is_gcc() and flags is not None:
            is_wide = "-march=native" in flags and _UNFUSED not in flags
            is_wide = is_wide and "avx512f" in substitution.processor_features()
            self._attempt(self._built().with_flags(_UNROLLED + f" {_WIDEST}" * is_wide))

    def training(self) -> None:
        if self._is_known_compiler() and self._built().flags is not None:
            self._attempt(self._built()._replace(trained=True))

    def plain_o3(self) -> None:
        if self._facts and self._best().flags is None:
            self._flags("-O3")

    def rounding(self) -> None:
        """The cheaper untrained builds show whether there is anything to gain."""
        if not self._is_known_compiler() or self._built().flags is None:
            return
        is_complex = self._is_gcc() and self._mentions(b"__(mul|div)[sd]c3")
        for flags in [COMPLEX] * is_complex + [FUSED, FAST_MATH]:
            base = self._built()._replace(trained=False)
            kept = (base.flags or "").replace(
                f" {_UNFUSED}", "" if flags == FUSED else f" {_UNFUSED}"
            )
            self._attempt(base._replace(flags=kept).with_flags(flags))

    def own(self, asked: List[Setting]) -> None:
        """The user's, on top of the best so far; and alone, where that is what fails."""
        for setting in asked:
            if setting.flags is None or self._facts:
                verdict = self._attempt(self._best().plus(setting))
                if verdict in ("failed", "output"):
                    self._attempt(self._best()._replace(flags=None).plus(setting))
