"""usage: stencil.py SIZE STEPS [numpy]. Smooths a square grid, in lists or in NumPy."""

import importlib
import sys


def in_lists(size: int, steps: int) -> None:
    old = [[float(i * j) for j in range(size)] for i in range(size)]
    new = [row[:] for row in old]
    for _ in range(steps):
        for above, row, below, out in zip(old, old[1:], old[2:], new[1:]):
            for j in range(1, size - 1):
                out[j] = 0.25 * (above[j] + below[j] + row[j - 1] + row[j + 1])
        old, new = new, old


def in_numpy(size: int, steps: int) -> None:
    u = importlib.import_module("numpy").random.rand(size, size)
    for _ in range(steps):
        u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])


(in_numpy if sys.argv[3:] else in_lists)(int(sys.argv[1]), int(sys.argv[2]))
