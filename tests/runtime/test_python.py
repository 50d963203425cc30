"""Python's functions and lines are rows, between the native frames."""

import os
import shutil
from pathlib import Path

import pytest
from runtime_checks import PROGRAMS, seconds, total

from support.tools import ROOT, conda_prefix, profile, record, report, run, sfprof

SCRIPT = PROGRAMS / "script.py"
SYSTEM = "/usr/bin/python3"
# With the system's, these cover each form of frame and of line table. The variable names others.
VERSIONS = os.environ.get("SFPROF_TEST_PYTHONS", "3.6 3.10 3.14").split()


@pytest.fixture(scope="module", params=["system", *VERSIONS])
def python(request):
    if request.param == "system":
        return SYSTEM
    return (
        conda_prefix("old" if request.param == "3.6" else f"python{request.param}") / "bin/python"
    )


def line_of(comment):
    lines = SCRIPT.read_text().splitlines()
    return next(number for number, text in enumerate(lines, 1) if text.endswith(f"# {comment}"))


def line(result, comment):
    (found,) = [
        row
        for row in result["lines"]
        if (row["file"], row["line"]) == (str(SCRIPT), line_of(comment))
    ]
    return found


def test_the_offsets_are_those_of_the_headers(python):
    folder = run(python, "-c", "import sysconfig; print(sysconfig.get_path('include'))").stdout
    flags = [f"-I{folder.strip()}", f"-I{ROOT}/runtime", "-w"]
    run("gcc", *flags, PROGRAMS / "python_layout.c", "-o", "layout")
    run("./layout")


def test_functions_and_lines(python, built):
    library = built("callback.c", "-shared", "-fPIC", "-fopenmp", counted=False)
    result = profile(python, SCRIPT, "kinds", library, env={"OMP_WAIT_POLICY": "passive"})
    spin = result.function("spin")
    assert (spin["file"], spin["line"], spin["self_seconds"]) == (str(SCRIPT), 7, seconds(0.7))
    assert line(result, "the shorter")["total_seconds"] == seconds(0.1)
    assert line(result, "the longer")["total_seconds"] == seconds(0.2)
    for name in ["größe", "light", "descend", "called_back"]:
        assert total(result, name) == seconds(0.1)
    assert total(result, "native") == seconds(0.2)
    assert result.function("native")["self_seconds"] == seconds(0.1)
    assert total(result, "kinds") == pytest.approx(0.9, abs=0.1)
    assert line(result, "the wait")["wait_seconds"] == pytest.approx(0.2, abs=0.1)
    assert not result.named("_PyEval_EvalFrameDefault")
    assert result["warnings"] == []


def test_children_of_multiprocessing(python):
    assert total(profile(python, SCRIPT, "children"), "light") == seconds(0.2)


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("./one.py", "one.py"),
        ("-u -W ignore -Xutf8 one.py -m two", "one.py"),
        ("--check-hash-based-pycs never -- one.py", "one.py"),
        ("-Bm one", "one"),
        ("-mone two.py", "one"),
        ("-Bc pass one.py", Path(SYSTEM).resolve().name),
        ("- one.py", Path(SYSTEM).resolve().name),
    ],
)
def test_a_program_goes_by_its_script(words, name):
    Path("one.py").touch()
    Path("two.py").touch()
    record("sh", "-c", f"{SYSTEM} {words} </dev/null; {SYSTEM} two.py; true")
    python = Path(SYSTEM).resolve()
    both = report("--program", python.name)["programs"]
    assert {(row["name"], row["path"]) for row in both} == {
        (name, str(python)),
        ("two.py", str(python)),
    }
    assert [row["program"] for row in report("--program=two.py")["processes"]] == ["two.py"]


def test_frames_that_come_and_go_do_no_harm(python):
    assert record(python, SCRIPT, "churn").stdout == f"{4 * 4 * 150 * 150}\n"
    names = [row["name"] for row in report()["functions"] if row["module"] == "<string>"]
    assert names
    assert all(name.startswith(("f", "<")) for name in names)


def test_imports_and_start_up(python):
    for name, time in [("slow", 0.1), ("sitecustomize", 0.2)]:
        Path(f"{name}.py").write_text(f"import script\nscript.spin({time})\n")
    variables = {"PYTHONPATH": f"{Path.cwd()}:{PROGRAMS}", "PYTHONDONTWRITEBYTECODE": "1"}
    result = profile(python, SCRIPT, "imports", env=variables)
    assert line(result, "the import")["total_seconds"] == seconds(0.1)
    assert result.callers("<import>")["imports"]["seconds"] == seconds(0.1)
    assert 0.18 < total(result, "<Python start-up and exit>") < result["cpu_seconds"] - 0.08


@pytest.fixture
def numpy():
    if run(SYSTEM, "-c", "import numpy", status=None).returncode:
        pytest.skip("no NumPy")


@pytest.mark.usefixtures("numpy")
def test_the_threads_of_blas_work_for_the_calling_line():
    done = record(SYSTEM, SCRIPT, "products", env={"OPENBLAS_NUM_THREADS": "2"})
    first, second = map(float, done.stdout.split())
    result = report()
    assert line(result, "the first product")["total_seconds"] < 1.1 * first + 0.03
    assert line(result, "the second product")["total_seconds"] > (0.3 + second) / 2 - 0.03


@pytest.mark.usefixtures("numpy")
def test_numpy_works_and_allocates_on_the_calling_line():
    result = profile(SYSTEM, SCRIPT, "arrays", env={"OPENBLAS_NUM_THREADS": "1"})
    assert line(result, "the ufunc")["library_seconds"] > 0.25
    largest = result["allocations"][0]
    assert (largest["file"], largest["line"]) == (str(SCRIPT), line_of("the block"))
    assert largest["peak_bytes"] == 80_000_000


def test_blocks_of_a_loop_keep_their_lines_though_their_native_stacks_are_alike():
    result = profile(SYSTEM, SCRIPT, "temporaries")
    large = {
        row["line"]: row["allocated_bytes"] // 100_001
        for row in result["allocations"]
        if row["file"] == str(SCRIPT)
    }
    wanted = {"the frequent block": 600, "the rare block": 300, "the temporary": 900}
    assert {name: large[line_of(name)] for name in wanted} == wanted


def test_rows_outlive_the_file():
    copy = Path(shutil.copy(SCRIPT, "copy.py"))
    record(SYSTEM, copy, "light")
    assert "step *= step" in sfprof("report", "--format=source").stdout
    copy.write_text(f"# moved\n{copy.read_text()}")
    assert "has changed" in sfprof("report", "--format=source").stdout
    copy.unlink()
    assert total(report(), "light") == seconds(0.1)


def test_a_run_of_an_older_script_is_left_out():
    copy = Path(shutil.copy(SCRIPT, "copy.py"))
    record(SYSTEM, copy, "light")
    copy.write_text(f"# moved\n{copy.read_text()}")
    result = profile(SYSTEM, copy, "light")
    assert total(result, "light") == seconds(0.1)
    assert "older build" in result["warnings"][0]


def test_an_unknown_version_gets_native_frames_and_one_line(built):
    result = profile(built("future_python.c", "-rdynamic", counted=False))
    assert total(result, "evaluate") == seconds(0.1)
    (warning,) = result["warnings"]
    assert warning.startswith("Python 3.99.1 shows as native frames")
