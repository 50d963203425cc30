"""Every test runs in a scratch folder of its own."""

import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path
