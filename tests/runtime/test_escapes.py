"""A program that is not recorded is named, with its time."""

import pytest
from runtime_checks import seconds

from support.tools import profile

WAYS = ["by_exec", "by_fork", "by_vfork", "by_spawn", "by_system", "by_popen"]


def escapes(result):
    return {name: arc["seconds"] for name, arc in result.callers("<unrecorded>").items()}


@pytest.fixture
def starter(built):
    return built("starter.c", counted=False)


@pytest.fixture
def sealed(built):
    return built("starter.c", "-static", output="sealed", counted=False)


@pytest.mark.parametrize("way", WAYS)
def test_a_static_program(starter, sealed, way):
    result = profile(starter, way, sealed)
    assert escapes(result) == {"sealed": seconds(0.2)}
    assert any(text.startswith("sealed was") and "static" in text for text in result["warnings"])


@pytest.mark.parametrize("way", WAYS)
def test_an_emptied_environment(starter, way):
    result = profile(starter, way, starter, "clear")
    assert escapes(result) == {"starter": seconds(0.2)}
    assert any("LD_PRELOAD" in text for text in result["warnings"])
    assert result["cpu_seconds"] == seconds(0.25)


@pytest.mark.parametrize("way", WAYS)
def test_a_recorded_child_is_no_escape(starter, way):
    result = profile(starter, way, starter)
    assert (escapes(result), result["warnings"]) == ({}, [])


def test_each_program_of_a_script_has_its_own_time(starter, sealed):
    result = profile("sh", "-c", f"{sealed} | LD_PRELOAD= {starter}; env -i {starter}; {starter}")
    assert escapes(result) == {"sealed": seconds(0.2), "starter": seconds(0.4)}


def test_the_recorded_child_of_an_escape_is_not_its_time(starter, sealed):
    result = profile("sh", "-c", f"{sealed} by_fork {starter}; true")
    assert escapes(result) == {"sealed": seconds(0.05)}
