"""The CPU time that sfprof's own work takes inside SCons during a build, which plans leave out."""

import contextlib
import time
from typing import Iterator, List

_spent: List[float] = []


@contextlib.contextmanager
def timed() -> Iterator[None]:
    start = time.clock_gettime(time.CLOCK_THREAD_CPUTIME_ID)
    try:
        yield
    finally:
        _spent.append(time.clock_gettime(time.CLOCK_THREAD_CPUTIME_ID) - start)


def seconds() -> float:
    return sum(_spent)
