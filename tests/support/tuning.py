"""Projects of `knob`, a program whose time and output depend on its build in known ways."""

import contextlib
import json
import os
import re
import shlex
import textwrap
from pathlib import Path

import pytest

from support.scons import PROGRAMS, environment, scons, write

needs_two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="only one core")
TWO_CORES = sorted(os.sched_getaffinity(0))[:2]

_HEAD = """
from sfprof.proj import *
Program('knob', 'knob.c')
def knob(target, words, sources=''):
    Flow(target, 'knob.exe ' + sources, './knob.exe %s $TARGET' % words, stdin=0)
"""


def project(flows):
    write(_HEAD + textwrap.dedent(flows), "knob.c")


def on_two_cores(*words, **options):
    return scons(*words, preexec_fn=lambda: os.sched_setaffinity(0, TWO_CORES), **options)


def tuned():
    return json.loads(Path("profile/tune.json").read_text())


@contextlib.contextmanager
def steady_clock():
    """Has every scons use tests/scons/programs/clock.py."""
    home = Path(environment()["HOME"])
    site_init = home / ".scons/site_scons/site_init.py"
    before = site_init.read_text() if site_init.exists() else ""
    clock = f"exec(open({str(PROGRAMS / 'clock.py')!r}).read(), {{}})"
    write(f"{before}\n{clock}\n", name=site_init)
    write("", name=home / "spent")
    yield
    site_init.write_text(before)


def trial_seconds():
    """Those of the last search, by that clock."""
    return sum(map(float, Path(environment()["HOME"], "spent").read_text().split()))


def tune(*words, **options):
    with steady_clock():
        done = on_two_cores("tune=1", *words, **options)
    assert done.stdout.splitlines()[-1].strip() == tuned()["command"]
    return tuned()


def arguments(result):
    """Those that tune=1 has added to the command."""
    words = shlex.split(result["command"])[1:]
    return [word for word in words if word != "-Q" and not word.startswith("--site-dir")]


def afresh(*words, **options):
    """Makes the datasets again, and gives what knob said of each, in the order of ending."""
    for path in Path().glob("*.rsf"):
        path.unlink()
    done = on_two_cores(*words, **options)
    said = re.findall(r"(?m)^knob (\S+)\.rsf: (.*)", done.stderr)
    return done, {name: dict(pair.split("=") for pair in rest.split()) for name, rest in said}
