"""Prints how often a real-time signal arrives. Those queue, so none is merged with another."""

import signal

AWAITED = {signal.SIGRTMIN + 1}

signal.pthread_sigmask(signal.SIG_BLOCK, AWAITED)
print("ready", flush=True)
signal.sigwait(AWAITED)
count = 1
while signal.sigtimedwait(AWAITED, 0.3):
    count += 1
print(count)
