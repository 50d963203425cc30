"""Builds each test program once for each compiler and set of flags."""

import contextlib
import functools
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from runtime_checks import PROGRAMS

from support import tools


@contextlib.contextmanager
def inside(folder):
    before = Path.cwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    @functools.lru_cache(maxsize=None)
    def build(source, *flags, **options):
        with inside(tmp_path_factory.mktemp("built")):
            return tools.build(PROGRAMS / source, "-D_GNU_SOURCE", "-pthread", *flags, **options)

    return build


@pytest.fixture(params=["-O0", "-O2"])
def level(request):
    return request.param


@pytest.fixture(params=["gcc", "clang"])
def compiler(request):
    return request.param


@pytest.fixture
def program(built, compiler, level):
    """Builds a C or C++ source. The test runs with gcc and clang, at -O0 and -O2."""

    def build(source, *flags, **options):
        driver = {"gcc": "g++", "clang": "clang++"}[compiler] if ".cc" in source else compiler
        return built(source, level, *flags, compiler=driver, **options)

    return build


@pytest.fixture
def fortran(built, level):
    return built("fortran.f90", level, "-fno-inline", "-fstack-arrays")


@pytest.fixture
def public():
    """A folder that any user can enter, with a copy of sfprof."""
    with tempfile.TemporaryDirectory() as name:
        for part in ["bin", "lib"]:
            shutil.copytree(tools.BUILD / part, Path(name, part))
        os.chmod(name, 0o777)
        yield Path(name)
