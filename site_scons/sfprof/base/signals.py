"""The signals by which a user or a batch system stops a build."""

import contextlib
import signal
import threading
from typing import Any, Callable, Iterator

STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
INTERRUPTED = "interrupted; the project is unchanged"

# Once the user has interrupted one stage of the work, no later stage runs Flows.
signalled = threading.Event()


def was_stopped(status: int) -> bool:
    """Takes a command's status, as Python gives a death by a signal or as a shell does."""
    return -status in STOPPING or status - 128 in STOPPING


@contextlib.contextmanager
def stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """Calls `stop` on a signal. As in SCons, what is running is waited for: Ctrl-C has reached it
    too. Only for the main thread."""

    def handle(*_: Any) -> None:
        signalled.set()
        stop()

    caught = [number for number in STOPPING if signal.getsignal(number) != signal.SIG_IGN]
    before = [signal.signal(number, handle) for number in caught]
    try:
        yield
    finally:
        for number, handler in zip(caught, before):
            signal.signal(number, handler)
