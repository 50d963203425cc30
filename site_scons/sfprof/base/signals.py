"""The signals by which a user or a batch system stops a build."""

import signal

STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def was_stopped(status: int) -> bool:
    """Takes a command's status, as Python gives a death by a signal or as a shell does."""
    return -status in STOPPING or status - 128 in STOPPING
