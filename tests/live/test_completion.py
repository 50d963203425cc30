"""The completion of bash, which reads the commands' own help."""

import os
import re
from pathlib import Path

import pytest

from support.tools import BUILD, ROOT, run, sfprof

SCRIPT = ROOT / "completion" / "sfprof"

FOR_THE_TOOL = {"--skipped=", "--pack", "--folders="}


def offered(line):
    text = '. "$0"; COMP_LINE=$1 COMP_POINT=${#1}; _sfprof; printf "%s\\n" "${COMPREPLY[@]}"'
    done = run("bash", "-c", text, SCRIPT, line, env={"PATH": f"{BUILD}/bin:/usr/bin:/bin"})
    assert done.stderr == ""
    return set(done.stdout.splitlines()) - {""}


def test_every_command_and_long_option_of_the_source_is_offered():
    source = (ROOT / "analyzer/main.c").read_text()
    commands = set(re.findall(r'\{"(\w+)", command_\w+, "', source))
    assert offered("sfprof ") == commands | {"--help", "--version"} and "top" in commands
    # gprof's long options are synonyms, which its help leaves out.
    for command in commands - {"gprof"}:
        source = (ROOT / f"analyzer/cli/{command.replace('record', 'recorder')}.c").read_text()
        options = re.findall(r'\{"([a-z-]+)", (required|no)_argument', source)
        expected = {f"--{name}{'=' * (kind == 'required')}" for name, kind in options}
        assert offered(f"sfprof {command} -") == expected - FOR_THE_TOOL


@pytest.mark.parametrize("command", ["report", "diff", "plan"])
def test_formats(command):
    formats = offered(f"sfprof {command} -f ")
    assert "json" in formats and formats == offered(f"sfprof {command} --format=")
    for name in formats:
        assert "format" not in sfprof(command, "-f", name, "a", "b", status=None).stderr


def test_folders_files_and_commands():
    os.mkdir("run one")
    Path("run.txt").touch()
    assert offered("sfprof top r") == offered("sfprof record -o run\\ ") == {"run one"}
    assert offered("sfprof report --output=r") == offered("sfprof diff r") == {"run one", "run.txt"}
    assert offered("sfprof record -- sffd") == {"sffdtd2d"}
    assert offered("sfprof record -- cat in=run.") == {"run.txt"}
    assert offered("sfprof plan --cores=") == offered("sfprof nothing x") == set()


def test_at_a_prompt(screen):
    os.mkdir("run one")
    screen.enter(f". '{SCRIPT}'")
    screen.type("sfprof rep\t--for\twork\tr\t")
    screen.shows("sfprof report --format=workflow run\\ one/")
