"""Other builds of a program, by the commands of the project or of a source tree."""

import concurrent.futures
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from support.package import Package
from support.scons import contents, edit, scons, write
from support.tools import run

# Answers the calls in calls.json, from an action that runs after the project's own programs.
CALLER = """
import json, subprocess
from sfprof.rebuild.builds import Builds, Recipe
from sfprof.rebuild.cache import BuildFailure

def answer(program, flags=None, compiler="", train=None):
    if flags is None:
        facts = builds.facts(program)
        return facts and [facts.family, sorted(facts.languages), facts.installed]
    try:
        run = train and (lambda path, folder: subprocess.call([path] if train == "run" else "true"))
        return builds.build(program, Recipe(flags, compiler), run)
    except BuildFailure as failure:
        return "failed: %s" % failure

def act(target, source, env):
    answers = [answer(*call) for call in json.load(open("calls.json"))]
    open(str(target[0]), "w").write(json.dumps(answers))

builds = Builds(ARGUMENTS.get("tree"))
AlwaysBuild(Command("answers.json", Glob("*.exe"), act))
"""


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return Package(tmp_path_factory.mktemp("package"))


def ask(package, *calls, tree="", project="", folder=".", **variables):
    write(project + CALLER, name=f"{folder}/SConstruct")
    Path(folder, "calls.json").write_text(json.dumps(calls))
    words = [] if tree is None else [f"tree={tree or package.tree}"]
    ask.said = scons("-C", folder, *words, env={**package.variables, **variables}).stderr
    return json.loads(Path(folder, "answers.json").read_text())


def printed(program, **options):
    return int(run(program, **options).stdout)


def test_flags_reach_every_language_and_library_and_nothing_else_changes(package):
    before = package.state()
    programs = [package.program(n) for n in ("sfstatic", "sfshared", "sfcxx", "sffortran")]
    built = ask(package, *([each, "-DOFFSET=1"] for each in programs))
    assert list(map(os.path.basename, built)) == list(map(os.path.basename, programs))
    originals = {"LD_LIBRARY_PATH": str(package.prefix / "lib")}
    assert [printed(each, env=originals) for each in built] == [100] * 4
    assert package.state() == before


def test_facts(package):
    programs = [*map(package.program, ("sfstatic", "sfcxx", "sffortran")), shutil.which("cat")]
    assert ask(package, *([each] for each in programs)) == [
        ["gcc", ["c"], True],
        ["gcc", ["c", "c++"], True],
        ["gcc", ["c", "fortran"], True],
        None,
    ]


def test_only_the_members_that_are_linked_are_compiled(package):
    program = package.program("sfstatic")
    calls = ([program, flags] for flags in ("-DBREAK_SPARE", "-DUSE_SPARE"))
    assert list(map(printed, ask(package, *calls))) == [90, 1090]


@pytest.mark.parametrize("compiler", ["", "clang"])
def test_link_time_optimisation_crosses_a_static_library(package, compiler):
    program = package.program("sfcxx")
    plain, whole = ask(package, [program, "", compiler], [program, "-flto", compiler])
    assert " scale\n" in run("nm", plain).stdout
    assert " scale\n" not in run("nm", whole).stdout
    assert printed(whole) == 90
    assert (b"clang version" in Path(whole).read_bytes()) == bool(compiler)


@pytest.mark.parametrize("name, compiler", [("sffortran", ""), ("sfcxx", "clang")])
def test_a_trained_build_uses_its_profile(package, name, compiler):
    def is_set_apart():
        """Clang has a section for a function that never ran, and GCC for one that ran often."""
        kind, function = ("unlikely", "unscale") if compiler else ("hot", "scale")
        return re.search(rf"\.text\.{kind}\S*\s+0x.*\n.* {function}\n", Path("map").read_text())

    call = [package.program(name), "-Wl,-Map," + os.path.abspath("map"), compiler]
    ask(package, call)
    assert not is_set_apart()
    (built,) = ask(package, [*call, "run"])
    assert is_set_apart() and printed(built) == 90


def test_a_trained_build_outlasts_its_training_and_the_next(package):
    call = [package.program("sfshared"), "-DOFFSET=1", "", "run"]
    (first,) = ask(package, call)
    made = os.stat(first).st_ino
    ask(package, call, folder="other")
    assert os.stat(first).st_ino == made and printed(first) == 100
    assert not list((package.cache / "sfprof/builds/work").iterdir())


def test_a_training_that_runs_nothing_fails(package):
    (answer,) = ask(package, [package.program("sfstatic"), "", "", "skip"])
    assert answer.startswith("failed: sfstatic wrote no profile")


def test_a_tree_is_read_once_and_again_when_it_changes(package):
    tree, call = package.copy(), [package.program("sfstatic"), "-O1"]
    write("", name=tree / "book/SConstruct")
    (first,) = ask(package, call, tree=tree)
    made = os.stat(first).st_mtime_ns
    assert "reading how" in ask.said
    write("a result of another project", name=tree / "book/out.rsf")
    assert ask(package, call, tree=tree, folder="other") == [first]
    assert "reading how" not in ask.said and os.stat(first).st_mtime_ns == made
    edit("2", "3", name=tree / "core/gain.txt")
    assert printed(*ask(package, call, tree=tree)) == 135
    assert printed(first) == 90
    assert not (tree / "build").exists() and not (tree / "settings.log").exists()


def test_a_program_under_another_prefix_is_found_by_name_even_if_stripped(package):
    run("strip", "-o", "sfstatic", package.program("sfstatic"))
    assert printed(*ask(package, [os.path.abspath("sfstatic"), "-DOFFSET=2"])) == 110


def test_two_builds_at_once_share_a_cold_cache(package):
    def build(folder):
        call = [package.program("sfshared"), "-O3"]
        return ask(package, call, folder=folder, XDG_CACHE_HOME=os.path.abspath("cache"))

    with concurrent.futures.ThreadPoolExecutor(2) as both:
        one, other = both.map(build, "ab")
    assert one == other and printed(*one) == 90


def test_a_read_that_is_killed_leaves_nothing_to_mislead_the_next(package):
    tree, call = package.copy(), [package.program("sfstatic"), ""]
    marker = Path("kill").resolve()
    edit(
        "    with open(",
        f"    exec(open('{marker}').read())\n    with open(",
        tree / "core/SConscript",
    )
    marker.write_text("import os; open(str(target[0]), 'w'); os.kill(os.getpid(), 9)")
    assert "SConstruct" in ask(package, call, tree=tree)[0]
    marker.write_text("")
    assert printed(*ask(package, call, tree=tree)) == 90


def test_an_sconstruct_finds_the_mirror_through_its_variables(package):
    tree = package.copy()
    edit('"settings.log"', 'os.environ["PACKAGESRC"] + "/settings.log"', tree / "SConstruct")
    call = [package.program("sfstatic"), ""]
    assert printed(*ask(package, call, tree=tree, PACKAGESRC=str(tree))) == 90
    assert not (tree / "settings.log").exists()


def test_failures_name_their_cause(package):
    program = package.program("sfstatic")
    calls = [["-fno-such"], ["-DUSE_SPARE -DBREAK_SPARE"], ["'"], ["", "nocc"]]
    causes = ["-fno-such", "spare.c was compiled", "not shell words", "nocc is not on the PATH"]
    for answer, cause in zip(ask(package, *([program, *each] for each in calls)), causes):
        assert answer.startswith("failed: ") and cause in answer and "\n" not in answer
    tree = package.copy()
    (tree / "core/gain.txt").unlink()
    assert "could not make build/core/gain.h" in ask(package, [program, ""], tree=tree)[0]


@pytest.mark.parametrize(
    "program",
    [
        "env.Program('p.exe', ['sum.c', 'scale.c'])",
        "env.Program('p.exe', ['sum.c', env.Library('scale.c')], CC='X=1 env gcc')",
        "env.SharedLibrary('scale.c'); env.Program('p.exe', 'sum.c', LIBS='scale', LIBPATH='.')",
        "env.Command('p.exe', ['sum.c', 'scale.c'], '$CC -I. `echo -O1` $SOURCES -o $TARGET')",
    ],
    ids=["objects", "static", "shared", "command"],
)
def test_the_projects_own_programs(package, program):
    for name in ("apps/sum.c", "core/scale.c", "core/scale.h"):
        shutil.copy(package.tree / name, ".")
    write("#define GAIN 2\n", name="gain.h")
    project, path = f"env = Environment()\n{program}\n", os.path.abspath("p.exe")
    assert ask(package, [path], tree=None, project=project) == [["gcc", ["c"], False]]
    before = contents()
    assert printed(*ask(package, [path, "-DOFFSET=1 -MMD"], tree=None, project=project)) == 100
    changed = {name for name, held in contents().items() if before.get(name) != held}
    assert changed == {"SConstruct", "calls.json", "answers.json"}
    edit("2", "3", name="gain.h")
    assert printed(*ask(package, [path, "-DOFFSET=1 -MMD"], tree=None, project=project)) == 145


def test_the_projects_program_takes_an_installed_library_from_the_tree(package):
    shutil.copy(package.tree / "apps/sum.c", ".")
    project = f"Program('p.exe', 'sum.c', LIBS='core', LIBPATH='{package.prefix}/lib')\n"
    call = [os.path.abspath("p.exe"), "-DOFFSET=1"]
    assert printed(*ask(package, call, project=project)) == 100
    assert printed(*ask(package, call, project=project, tree=None)) == 90
