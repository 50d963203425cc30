"""RSF files and shell lines, for the tests of user/."""

import os
import re
from array import array
from pathlib import Path

from support.tools import run

HEADER_END = b"\f\f\x04"


def shell(programs, line, **options):
    """Runs a line with the programs of one folder first on PATH."""
    env = {"PATH": f"{programs}:{os.environ['PATH']}", **options.pop("env", {})}
    return run("bash", "-o", "pipefail", "-c", line, env=env, **options)


def refusal(programs, line):
    """The one line with which a command fails."""
    (message,) = shell(programs, line, status=1).stderr.splitlines()
    return message


def read(path):
    """A dataset's header and its native floats."""
    text, _, data = Path(path).read_bytes().partition(HEADER_END)
    words = re.findall(r'(\w+)=("[^"]*"|\S*)', text.decode())
    header = {key: value.strip('"') for key, value in words}
    return header, array("f", data if header["in"] == "stdin" else Path(header["in"]).read_bytes())


def traces(path):
    header, values = read(path)
    length = int(header["n1"])
    return [values[start : start + length] for start in range(0, len(values), length)]
