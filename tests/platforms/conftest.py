import os
import shutil
import sys

import pytest
from support import write

from duipai.processes import channel, supervise
from duipai.toolchains import native
from duipai.toolchains.builder import Builder, BuildSettings
from duipai.toolchains.locate import locate
from duipai.toolchains.tools import Tool

LIBCXX = BuildSettings("clang++", "-O2 -stdlib=libc++")


@pytest.fixture
def not_linux(monkeypatch):
    """On Linux, take the paths that macOS takes."""
    if sys.platform == "linux":
        monkeypatch.setattr(supervise, "has_pidfd", lambda: False)
        monkeypatch.setattr(native, "CAN_PRELOAD", False)
        monkeypatch.setattr(channel, "IN_MEMORY", False)


@pytest.fixture
def libcxx():
    """The settings for a compiler like Apple's."""
    clang = os.name != "nt" and shutil.which("clang++")
    if not (clang and Tool(clang).accepts(["-stdlib=libc++"], "c++", "#include <map>\nint main() {}")):
        pytest.skip("Clang with libc++ is not installed")
    return LIBCXX


@pytest.fixture(params=["g++", "libc++"] if sys.platform == "linux" else ["g++"])
def linked(request, not_linux, folder):
    """A function that builds a source with the hooks linked in."""
    builder = Builder(request.getfixturevalue("libcxx") if request.param == "libc++" else None)

    def build(source, name="program.cpp"):
        write({name: source})
        return builder.build(locate(name))

    return build
