"""Headless Chromium, and pages opened in it from files."""

import os
import shutil
from pathlib import Path

import pytest
from browser import Page

from support.tools import PASSIVE, build, record, sfprof

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1280,900"""


@pytest.fixture(scope="session")
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver")
    from selenium.webdriver.chrome.service import Service

    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not browser or not driver:
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in FLAGS.split() + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(driver), options=options) as session:
        yield session


@pytest.fixture
def page(chromium):
    """Every test also checks that its page raised no error and asked for nothing outside it."""
    yield Page(chromium)
    chromium.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    chromium.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert chromium.get_log("browser") == []
    assert chromium.execute_script("return performance.getEntriesByType('resource').length") == 0


@pytest.fixture(scope="session")
def stages(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A recording of stages.c. It is unoptimised, so that it has a finding."""
    folder = tmp_path_factory.mktemp("stages")
    program = build(Path(__file__).with_name("stages.c"), "-O0", output=folder / "stages")
    record(program, "n=1", folder=folder / "data")
    return folder / "data"


@pytest.fixture(scope="session")
def survey(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A recording of four Flows, with a pipe, MPI ranks, OpenMP threads and memory."""
    folder = tmp_path_factory.mktemp("survey")
    build(Path(__file__).with_name("stages.c"), output=folder / "stages")
    uneven = Path(__file__).with_name("uneven.c")
    build(uneven, "-fopenmp", compiler="mpicc.mpich", output=folder / "uneven")
    for target, command in [
        ("shot1.rsf", "sleep 0.1 | cat"),
        ("shot2.rsf", "sleep 0.2 | cat"),
        ("image.rsf", "./stages | cat"),
        ("stack.rsf", "mpirun.mpich -np 2 ./uneven"),
    ]:
        words = [f"--flow={target}", f"--flow-command={command}", "--", "sh", "-c", command]
        sfprof("record", *words, cwd=folder, env=PASSIVE)
    return folder / "sfprof.data"
