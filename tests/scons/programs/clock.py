"""A clock for the trials and the budget of tune=1, which a busy machine does not change.

A test's site_init.py runs it. Each trial still runs, and its outputs are compared. By
this clock it takes as long as its longest sleep, or with CLOCK=cpu its CPU time.
"""

import os
import resource
import tempfile
import threading
import time
import types

from sfprof.isolation import trials
from sfprof.tuning import lab

START_SECONDS = 0.001  # what a command takes that does not sleep
SLEEP = '#!/bin/sh\necho "$1" >> "$SLEPT"; exec /bin/sleep "$1"\n'

real_run = trials.run
one_at_a_time = threading.Lock()
spent = []


def by_sleep(workspace, command, reference, limit, variables=None, **options):
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/slept", "w+") as log:
        with open(f"{folder}/sleep", "w") as script:
            script.write(SLEEP)
        os.chmod(script.name, 0o755)
        path = f"{folder}:{command.env['ENV']['PATH']}"
        variables = {**(variables or {}), "PATH": path, "SLEPT": log.name}
        # Only a command that hangs is to reach its limit.
        is_hanging = "hangs" in command.pieces[0].command
        start = time.monotonic()
        run = real_run(
            workspace, command, reference, limit * is_hanging, variables=variables, **options
        )
        slept = max(map(float, log), default=0)
    # The tool's own timing is right, within the bounds that hold on any machine.
    assert run.failure or slept <= run.seconds <= time.monotonic() - start
    return run, slept


def by_cpu(workspace, command, reference, limit, **options):
    with one_at_a_time:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        run = real_run(workspace, command, reference, 0, **options)
        return run, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def steady_run(*args, **options):
    run, seconds = (by_cpu if os.environ.get("CLOCK") == "cpu" else by_sleep)(*args, **options)
    spent.append(seconds)
    with open(os.path.expanduser("~/spent"), "a") as log:
        print(seconds, file=log)
    return run._replace(seconds=seconds + START_SECONDS)


trials.run = steady_run
lab.time = types.SimpleNamespace(monotonic=lambda: sum(spent), perf_counter=time.perf_counter)
