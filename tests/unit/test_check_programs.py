"""Runs each Check program."""

from pathlib import Path

import pytest

from support.tools import BUILD, run


@pytest.mark.parametrize("name", sorted(p.stem for p in Path(__file__).parent.glob("check_*.c")))
def test_check_program(name):
    assert "100%: Checks:" in run(BUILD / "tests" / "unit" / name).stdout
