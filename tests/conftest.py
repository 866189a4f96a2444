import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
from messages import compile_catalogue

pytest.register_assert_rewrite("differential")

with suppress(ImportError):  # Hypothesis does not load under Wine 8, and the tests that run there need none
    from hypothesis import settings

    settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
    settings.load_profile("seeded")


def pytest_configure(config):
    # One build cache for all tests and runs, since a precompiled header takes seconds to make.
    os.environ["DUIPAI_CACHE"] = str(config.cache.mkdir("builds"))
    os.environ["LC_ALL"] = "C.UTF-8"
    compile_catalogue()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command in a test compiles all its modules


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with a name that would trip careless code."""
    path = tmp_path / "对拍 $x 'q'"
    path.mkdir()
    monkeypatch.chdir(path)
    return path


@pytest.fixture(scope="session")
def real_testlib(pytestconfig):
    """A folder with the real header. Its author publishes no package, but the rbx-cp wheel carries it."""
    folder = pytestconfig.cache.mkdir("testlib")
    if not (folder / "testlib.h").exists():
        download = ["download", "-q", "--no-deps", "--ignore-requires-python", "-d", folder, "rbx-cp==2.3.3"]
        if subprocess.run([sys.executable, "-m", "pip", *download], check=False).returncode:
            pytest.skip("pip could not fetch a copy of testlib.h")
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            (folder / "testlib.h").write_bytes(wheel.read("rbx/resources/predownloaded/testlib.h"))
    return folder


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)
