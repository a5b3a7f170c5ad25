import os

import pytest


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty folder as the working one, with nothing in the environment that Kala reads."""
    monkeypatch.chdir(tmp_path)
    for name in set(os.environ) - {"PATH", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path
