"""Work of known cost, for any Python from 3.6. The first argument names the case to run."""

import sys
import time


def spin(seconds):
    """Reads the CPU clock seldom, for the reason that burn.h gives."""
    until = time.clock_gettime(time.CLOCK_THREAD_CPUTIME_ID) + seconds
    while True:
        left = until - time.clock_gettime(time.CLOCK_THREAD_CPUTIME_ID)
        if left <= 0:
            return
        wall = time.monotonic() + left
        while time.monotonic() < wall:
            for step in range(5000):
                step *= step


def light():
    spin(0.1)


def größe():  # noqa: PLC2401
    spin(0.1)
    yield


def called_back():
    spin(0.1)


def descend(depth):
    return descend(depth - 1) if depth else spin(0.1)


def kinds():
    import ctypes
    import threading

    library = ctypes.CDLL(sys.argv[2])
    spin(0.1)  # the shorter
    spin(0.2)  # the longer
    list(größe())
    library.native(ctypes.CFUNCTYPE(None)(called_back))
    library.in_a_team()
    descend(800 if sys.version_info >= (3, 11) else 400)
    time.sleep(0.2)  # the wait
    thread = threading.Thread(target=light)
    thread.start()
    thread.join()


def children():
    import multiprocessing

    for way in ["fork", "spawn"]:
        child = multiprocessing.get_context(way).Process(target=light)
        child.start()
        child.join()


def imports():
    sys.path.insert(0, ".")
    __import__("slow")  # the import


def arrays():
    import numpy as np

    grid = np.ones(10_000_000)  # the block
    until = time.process_time() + 0.3
    while time.process_time() < until:
        np.sin(grid, out=grid)  # the ufunc


def temporary():
    return bytearray(100_000)  # the temporary


def temporaries():
    for turn in range(900):
        if turn % 3:
            bytearray(100_000)  # the frequent block
        else:
            bytearray(100_000)  # the rare block
        temporary()


def multiply(matrix, seconds):
    """Prints the CPU time of all threads."""
    start, until = time.process_time(), time.thread_time() + seconds
    while time.thread_time() < until:
        matrix @ matrix
    print(time.process_time() - start)


def products():
    import numpy as np

    matrix = np.ones((600, 600))
    time.sleep(0.3)
    multiply(matrix, 0.1)  # the first product
    multiply(matrix, 0.3)  # the second product


def churn():
    """Frames, code and threads come and go under the sampler."""
    import threading

    def calls():
        for number in range(150):
            names = {}
            exec(f"def f{number}(n): return n and sum(f{number}(n - 1) for _ in [0]) + 1", names)
            totals.append(names[f"f{number}"](150))

    totals = []
    for _ in range(4):
        threads = [threading.Thread(target=calls) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    print(sum(totals))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
