"""The manual agrees with the product."""

import re
import shutil

import pytest

from support.tools import ROOT, report, run, sfprof

DOCS = ROOT / "docs"


@pytest.mark.parametrize("command", ["record", "report", "top", "flags", "plan"])
def test_every_option_and_format_is_in_the_reference_and_the_man_page(command):
    usage = sfprof(command, "--help").stdout
    names = set(re.findall(r"--[a-z][a-z-]+", usage) + re.findall(r"(?m)^  ([a-z]+)  ", usage))
    page = run("man", "--warnings", "--nh", "-l", DOCS / "sfprof.1", env={"LC_ALL": "C"})
    assert page.stderr == ""
    for text in (page.stdout, (DOCS / "commands.md").read_text()):
        assert names and {name for name in names if name not in text} == set()


def test_every_command_and_option_is_in_the_man_page():
    page = run("man", "--nh", "-l", DOCS / "sfprof.1", env={"LC_ALL": "C"}).stdout
    commands = re.findall(r"(?m)^  ([a-z]+) ", sfprof("--help").stdout)
    assert commands and [name for name in commands if f"sfprof {name} " not in page] == []
    for command in set(commands) - {"gprof"}:  # whose options are those of gprof(1)
        section = re.search(rf"(?ms)^   {command}$(.*?)^ {{0,3}}\S", page)[1]
        options = re.findall(r"--[a-z][a-z-]+", sfprof(command, "--help").stdout)
        assert (command, [name for name in options if name not in section]) == (command, [])


def fields(value):
    if isinstance(value, list):
        return {name for item in value for name in fields(item)}
    return set(value) | fields(list(value.values())) if isinstance(value, dict) else set()


def test_every_json_field_is_specified():
    shutil.copytree(ROOT / "tests" / "analyzer" / "format-1" / "recording", "sfprof.data")
    text = (DOCS / "formats.md").read_text()
    assert {name for name in fields(report()) if not re.search(rf"\b{name}\b", text)} == set()


def test_links_lead_to_files():
    pages = [ROOT / "README.md", *DOCS.glob("*.md")]
    local = re.compile(r"\]\((?!https:)([^)#]+)")
    links = [(page, link) for page in pages for link in local.findall(page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
