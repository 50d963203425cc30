from pathlib import Path

import pytest

from support.scons import SITE, environment
from support.terminal import terminal
from support.tools import build


@pytest.fixture
def steady():
    yield build(Path(__file__).with_name("steady.c"), counted=False)
    Path("stop").touch()


@pytest.fixture
def screen():
    with terminal({**environment(), "SCONSFLAGS": f"-Q --site-dir={SITE}"}) as opened:
        yield opened
