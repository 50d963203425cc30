"""Holds a Flow back until its memory fits beside that of the Flows that are running."""

import resource
import threading
from typing import Callable, List

from ..base import signals


class Room:
    def __init__(self, memory_bytes: int) -> None:
        own_bytes = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        self._free = memory_bytes - own_bytes
        self._running = 0
        self._stopped: List[int] = []  # the statuses of commands that Ctrl-C or scancel ended
        self._changed = threading.Condition()

    def run(self, size: int, command: Callable[[], int]) -> int:
        """Gives the command's status. One that cannot fit at all runs alone. One that is waiting
        when the build is stopped does not start, and ends as the stopped one did."""
        if not size:
            return command()
        with self._changed:
            before = len(self._stopped)
            while self._running and size > self._free:
                self._changed.wait()
                if len(self._stopped) > before:
                    return self._stopped[-1]
            self._free -= size
            self._running += 1
        status = 0
        try:
            status = command()
            return status
        finally:
            with self._changed:
                self._free += size
                self._running -= 1
                if signals.was_stopped(status):
                    self._stopped.append(status)
                self._changed.notify_all()
