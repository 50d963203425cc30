"""A real CUDA toolkit, and copies of sfprof that are built with it."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.tools import BUILD, ROOT, run

HERE = Path(__file__).parent
PACKAGES = ["cuda-version=12.4", "cuda-cupti-dev", "cuda-cudart-static", "cuda-nvcc-impl"]


def find_toolkit():
    """One of the system's that has CUPTI, or else one from conda-forge."""
    nvcc = shutil.which("nvcc")
    beside_nvcc = nvcc and Path(nvcc).resolve().parents[1]
    for toolkit in filter(None, [os.environ.get("CUDA_HOME"), beside_nvcc, "/usr/local/cuda"]):
        if header_folder(Path(toolkit), "cupti.h") and Path(toolkit, "bin", "nvcc").exists():
            return Path(toolkit)
    return conda_toolkit()


def conda_toolkit():
    prefix = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "sfprof", "cuda")
    done = prefix / ".packages"
    if not done.exists() or done.read_text() != " ".join(PACKAGES):
        words = ["create", "--quiet", "--yes", "--prefix", prefix, "--channel", "conda-forge"]
        if (
            not shutil.which("micromamba")
            or run("micromamba", *words, *PACKAGES, status=None, timeout=900).returncode
        ):
            pytest.skip("there is no CUDA toolkit, and conda-forge's cannot be installed")
        done.write_text(" ".join(PACKAGES))
    return prefix


def header_folder(toolkit, name):
    parts = ["extras/CUPTI", "targets/x86_64-linux", "."]
    folders = (toolkit / part / "include" for part in parts)
    return next((folder for folder in folders if (folder / name).exists()), None)


def build_mocks(toolkit, folder):
    """Makes `folder` a toolkit of real headers and mock libraries."""
    cupti, cuda = header_folder(toolkit, "cupti.h"), header_folder(toolkit, "cuda.h")
    for part, headers in [("extras/CUPTI", cupti), (".", cuda)]:
        (folder / part).mkdir(parents=True, exist_ok=True)
        (folder / part / "include").symlink_to(headers)
    (folder / "lib").mkdir()
    text = (cupti / "cupti_activity.h").read_text()

    def newest(name):
        versions = re.findall(rf"\}} CUpti_Activity{name}(\d+);", text)
        return f"CUpti_Activity{name}{max(versions, key=int)}"

    shared = ["gcc", "-O2", "-fno-optimize-sibling-calls", "-fPIC", "-pthread", "-D_GNU_SOURCE"]
    driver = folder / "lib" / "libcuda.so.1"
    run(*shared, "-shared", HERE / "mock_driver.c", "-o", driver)
    structs = {"KERNEL": newest("Kernel"), "COPY": newest("Memcpy"), "DEVICE": newest("Device")}
    macros = [f"-D{macro}={struct}" for macro, struct in structs.items()]
    source = [HERE / "mock_cupti.c", "-I", cupti, "-I", cuda, *macros]
    run(*shared, "-shared", *source, driver, "-o", folder / "lib" / "libcupti.so")
    return driver


def copy_of_sfprof(toolkit, folder):
    """Builds only the CUDA library, beside the rest as it is built. Gives the program."""
    for part in ["SConstruct", "analyzer", "cuda", "runtime", "site_scons", "user"]:
        (shutil.copytree if (ROOT / part).is_dir() else shutil.copy)(ROOT / part, folder / part)
    built = folder / "build" / "default"
    run("scons", "-C", folder, f"cuda={toolkit}", built / "lib/sfprof/libsfprof-cuda.so")
    (built / "bin").mkdir()
    for part in ["bin/sfprof", "lib/libsfprof.so"]:
        shutil.copy(BUILD / part, built / part)
    return built / "bin" / "sfprof"
