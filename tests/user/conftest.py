"""The programs of user/, built on our RSF library and on Madagascar's."""

import os
from pathlib import Path

import pytest

from support.tools import ROOT, run

USER = ROOT / "user"
SOURCES = {
    "sffdtd2d": ["Mfdtd2d.c", "fd_kernel.c", "wavelet.c"],
    "sfvellayers": ["Mvellayers.c"],
    "sfrickerwav": ["Mrickerwav.c", "wavelet.c"],
}


@pytest.fixture(autouse=True)
def private_datapath(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.delenv("DATAPATH", raising=False)


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """The folder of the programs, as user/SConscript builds them."""
    folder = tmp_path_factory.mktemp("user")
    (folder / "SConstruct").write_text(
        "import os\n"
        "env = Environment(ENV=os.environ, CFLAGS='-O2 -Wall -Wextra -Werror')\n"
        f"SConscript({str(USER / 'SConscript')!r}, 'env', variant_dir='bin', duplicate=0)\n"
    )
    run("scons", "-Q", "--no-site-dir", "bin", cwd=folder)
    return folder / "bin"


@pytest.fixture(scope="session")
def madagascar():
    if "RSFROOT" not in os.environ:
        pytest.skip("needs Madagascar: set RSFROOT")
    return Path(os.environ["RSFROOT"])


@pytest.fixture(scope="session")
def programs_on_madagascar(madagascar, tmp_path_factory):
    folder = tmp_path_factory.mktemp("user-on-madagascar")
    library = madagascar / "lib"
    flags = ["-O2", "-fopenmp", "-Wall", "-Werror", "-isystem", madagascar / "include"]
    link = [f"-L{library}", f"-Wl,-rpath,{library}", "-ldrsf", "-lm", "-Wl,--allow-shlib-undefined"]
    for name, sources in SOURCES.items():
        run("gcc", *flags, *(USER / source for source in sources), *link, "-o", folder / name)
    return folder
