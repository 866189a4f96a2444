import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # One build cache for all tests and runs, since a precompiled header takes seconds to make.
    os.environ["DUIPAI_CACHE"] = str(config.cache.mkdir("builds"))
    os.environ["LC_ALL"] = "C.UTF-8"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with a name that would trip careless code."""
    path = tmp_path / "对拍 $x 'q'"
    path.mkdir()
    monkeypatch.chdir(path)
    return path
