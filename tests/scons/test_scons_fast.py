"""scons fast=1, and the plan that tune=1 prints for it."""

import json
import os
from pathlib import Path

import pytest

from support.scons import dates, edit, error_line, needs_madagascar, remade, samples, scons, write
from support.tools import run
from support.tuning import afresh, arguments, needs_two_cores, on_two_cores, project, tune, tuned


def dropped(done):
    return [line for line in done.stderr.splitlines() if "is dropped" in line]


def rewrite(result):
    Path("profile/tune.json").write_text(json.dumps(result))


def test_choices_apply_outside_signatures_and_only_while_they_fit():
    project("knob('a', '200 flags'); knob('b', '200 flags', 'a')")
    result = tune()
    before = dates()
    for words in (["fast=1"], [], ["fast=1", "-j2"]):
        scons(*words)
    assert not remade(before)
    assert {each["tuned"] for each in afresh("fast=1")[1].values()} == {"1"}
    scons("-q")
    assert {each["tuned"] for each in afresh()[1].values()} == {"0"}
    assert afresh("fast=1", "profile=1")[1]["a"]["tuned"] == "1"

    (choice,) = result["choices"]
    assert "knob.c" in run("readelf", "--debug-dump=decodedline", choice["build"]).stdout
    assert "sse2" in choice["needs"]
    for change, cause in (({"needs": ["avx9000"]}, "lacks avx9000"), ({"build": "/no"}, "is gone")):
        rewrite({**result, "choices": [{**choice, **change}]})
        done, said = afresh("fast=1")
        (line,) = dropped(done)
        assert cause in line and said["b"]["tuned"] == "0"

    # A command that may reach other hosts decides on each.
    write('#!/bin/sh\nexec "$@"', name="srun")
    os.chmod("srun", 0o755)
    edit("'./knob.exe", "'./srun ./knob.exe")
    rewrite({**result, "choices": [{**choice, "same_commands_only": True}]})
    assert "command has changed" in dropped(afresh("fast=1")[0])[0]
    choice["same_commands_only"] = False
    rewrite({**result, "choices": [{**choice, "needs": ["sse2", "avx9000"]}]})
    done, said = afresh("fast=1")
    assert "its processor lacks avx9000" in done.stderr and said["a"]["tuned"] == "0"
    rewrite(result)
    assert afresh("fast=1")[1]["a"]["tuned"] == "1"

    edit("{1, 2}", "{3, 4}", "knob.c")
    done, said = afresh("fast=1")
    (line,) = dropped(done)
    assert "knob.exe has changed" in line and said["a"]["tuned"] == "0"


@needs_two_cores
def test_each_flow_gets_the_threads_that_fit_and_the_longest_starts_first():
    project("""
        knob('model', '300 scales')
        for shot in range(2):
            knob('shot%d' % shot, '120 scales', 'model')
        knob('long', '900 scales', 'model')
        knob('sum', '1800 reduces', 'model')
        knob('stack', '300 scales', 'shot0 shot1 long sum')
        """)
    scons("knob.exe")  # or the time of compiling would count against what -j2 gains
    result = tune()
    assert arguments(result) == ["fast=1", "-j2"]
    data = {path: samples(path) for path in Path().glob("*.rsf")}
    done, said = afresh(*arguments(result))
    assert {path: samples(path) for path in data} == data
    assert (said["model"]["threads"], said["stack"]["threads"]) == ("2", "2")
    assert (said["long"]["threads"], said["shot0"]["threads"]) == ("1", "1")
    assert said["sum"] == {"tuned": "0", "threads": "2", "policy": "passive"}
    started = [line.split()[-1] for line in done.stdout.splitlines() if line.startswith("./knob")]
    assert set(started[1:3]) == {"long.rsf", "sum.rsf"}

    # It never raises -j.
    assert list(afresh("fast=1")[1]) == ["model", "shot0", "shot1", "long", "sum", "stack"]

    edit("900 scales", "900 scales > /dev/null && false")
    assert "long.rsf" in error_line(on_two_cores("fast=1", "-j2", status=2))


@needs_two_cores
def test_flows_that_share_a_file_without_saying_so_keep_their_order():
    write("#!/bin/sh\necho $1 > scratch; sleep 0.2; cat scratch; rm scratch", name="via.sh")
    os.chmod("via.sh", 0o755)
    write("""
        from sfprof.proj import *
        for shot in range(5):
            Flow('shot%d.txt' % shot, None, './via.sh %d' % shot)
        Flow('early.txt', None, 'sleep 0.5 && /bin/echo early')
        Flow('late.txt', None, '/bin/cat early.txt && sleep 0.6 && /bin/cat early.txt')
        """)
    result = tune()
    assert arguments(result) == ["fast=1", "-j2"]
    for path in Path().glob("*.txt"):
        path.unlink()
    scons("fast=1", "-j4")
    assert [Path(f"shot{n}.txt").read_text() for n in range(5)] == [f"{n}\n" for n in range(5)]
    assert Path("late.txt").read_text() == "early\n"


def test_without_tuning_it_says_so_and_builds():
    project("knob('a', '1')")
    done, said = afresh("fast=1")
    assert "run `scons tune=1` first" in done.stderr and said["a"]["threads"] == "2"


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2}', '{"format": 1, "choices": [{}]}'])
def test_a_damaged_file_is_named(text):
    project("knob('a', '1')")
    write(text, name="profile/tune.json")
    assert "cannot read profile/tune.json" in error_line(scons("fast=1", status=2))


SPLIT = """
from rsf.proj import *
Flow('in', None, 'math n1=50 n2=8 output="sin(x1+x2)"')
Flow('out', 'in2', './slow.sh %s', %s)
Flow('first', None, './slow.sh none')
Flow('second', None, './slow.sh none')
Flow('in2', 'in first second', 'window')
End()
"""
# It takes a tenth of a second for each trace.
SLOW = """#!/bin/sh
[ $1 = none ] && { sleep 0.3; exec RSF/sfspike n1=2; }
RSF/sfdd form=native --out=stdout > in.$$
sleep 0.$(RSF/sfget n2 parform=n < in.$$)
RSF/sfsmooth $1 < in.$$; rm in.$$
"""


@needs_madagascar
@needs_two_cores
@pytest.mark.parametrize(
    ("axis", "command"), [("rect1=3", ["-j2"]), ("rect2=3", ["-j2", "whole=1"])]
)
def test_j_cuts_a_flow_only_if_its_data_stay(axis, command):
    split_project(axis, "split=[2, 8]")
    result = tune(madagascar=True)
    assert arguments(result) == ["fast=1", *command]
    data = samples("out.rsf")
    if "whole=1" in command:
        assert "Cutting out.rsf into pieces" in Path("profile/tune.txt").read_text()
        scons("-q", *arguments(result), madagascar=True)
    afresh(*arguments(result), madagascar=True)
    assert samples("out.rsf") == data
    assert Path("out__0.rsf").exists() == ("whole=1" not in command)


@needs_madagascar
@needs_two_cores
@pytest.mark.parametrize(("axis", "edits"), [("rect1=3", ["split=[2, 8, [0]]"]), ("rect2=3", [])])
def test_a_split_is_printed_as_an_edit_and_never_applied(axis, edits):
    split_project(axis, "")
    assert [each["edit"] for each in tune(madagascar=True)["edits"]] == edits
    afresh(*arguments(tuned()), madagascar=True)
    assert not Path("out__0.rsf").exists()


def split_project(axis, keywords):
    write(SPLIT % (axis, keywords))
    write(SLOW.replace("RSF", f"{os.environ['RSFROOT']}/bin"), name="slow.sh")
    os.chmod("slow.sh", 0o755)
