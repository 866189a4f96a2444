import hashlib
from contextlib import closing
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from duipai.errors import ConfigError
from duipai.judging.checkers import Case, CheckerProgram, open_checker
from duipai.model import Limits, Request
from duipai.runners.fresh import FreshRunner
from duipai.toolchains import testlib
from duipai.toolchains.builder import Builder, BuildSettings
from duipai.toolchains.locate import locate


def stand_in(version):
    """A header with just enough of testlib's names."""
    return (
        b"#pragma once\n#include <cstdlib>\nstruct { void setSeed(long long) {} } rnd;\n#define V %d\n"
        % version
    )


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The folder that a download comes from, with an empty cache and no copy installed on the machine."""
    served = tmp_path / "served"
    served.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as http:
        Thread(target=http.serve_forever, args=(0.01,)).start()
        addresses = [f"http://127.0.0.1:{http.server_port}/{name}" for name in ("first", "second")]
        monkeypatch.setattr(testlib, "ADDRESSES", addresses)
        monkeypatch.setattr(testlib, "SHA256", hashlib.sha256(stand_in(1)).hexdigest())
        monkeypatch.setenv("DUIPAI_CACHE", str(tmp_path / "cache"))
        on_include_path = testlib._on_include_path

        def unless_installed(*arguments):
            found = on_include_path(*arguments)
            return found if found and found.is_relative_to(tmp_path) else None

        monkeypatch.setattr(testlib, "_on_include_path", unless_installed)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served
        http.shutdown()


def version_seen(folder, opening='#include "testlib.h"', **options):
    (folder / "user.cpp").write_text(f"{opening}\nint main() {{ return V; }}\n", encoding="utf-8")
    with FreshRunner(Builder().build(locate(folder / "user.cpp"), **options), Limits()) as runner:
        return runner.run_one(Request()).exit_code


def test_the_header_is_downloaded_once(server, tmp_path):
    (server / "second").write_bytes(stand_in(1))
    assert version_seen(tmp_path) == 1
    (server / "second").unlink()
    assert version_seen(tmp_path, "#include <cstdio>\n#include <testlib.h>") == 1


def test_another_file_is_refused_and_the_user_is_told_where_to_put_it(server, tmp_path):
    (server / "first").write_bytes(stand_in(2))
    with pytest.raises(ConfigError) as caught:
        version_seen(tmp_path)
    assert str(tmp_path / "testlib.h") in caught.value.hint


def test_the_users_copy_wins_and_its_changes_are_seen(server, tmp_path, monkeypatch):
    for name, version in (("system", 2), ("package", 3)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "testlib.h").write_bytes(stand_in(version))
    monkeypatch.setenv("CPLUS_INCLUDE_PATH", str(tmp_path / "system"))
    assert version_seen(tmp_path) == 2
    assert version_seen(tmp_path, include_folders=[tmp_path / "package"]) == 3
    (tmp_path / "package/testlib.h").write_bytes(stand_in(4))
    assert version_seen(tmp_path, include_folders=[tmp_path / "package"]) == 4


@pytest.fixture(scope="module")
def real_program(real_testlib, tmp_path_factory):
    """Draws a number when it has no arguments, and is a checker otherwise."""
    source = tmp_path_factory.mktemp("testlib") / "real.cpp"
    source.write_text(
        """#include "testlib.h"
        int main(int argc, char **argv) {
            if (argc == 1) { printf("%d", rnd.next(1000)); fflush(stdout); _Exit(0); }
            registerTestlibCmd(argc, argv);
            int wanted = ans.readInt(), found = ouf.readInt();
            if (found == wanted + 1) quitp(0.5, "close");
            if (found == wanted + 2) quitf(_pc(0), "far");
            quitf(found == wanted ? _ok : _wa, "%d", found);
        }""",
        encoding="utf-8",
    )
    return Builder(BuildSettings(cxxflags="-O0")).build(locate(source), include_folders=[real_testlib])


def test_an_unseeded_rnd_follows_the_seed(real_program):
    with FreshRunner(real_program, Limits(), generating=True) as runner:
        unseeded, first, second, again = (runner.run_one(Request(seed=seed)) for seed in (None, 1, 2, 1))
    assert unseeded.output == b"543"
    assert first.output == again.output != second.output


def test_a_real_checker_is_understood(real_program):
    cases = [Case(b"", output, b"5") for output in (b"5", b"6", b"7", b"8", b"5 5", b"")]
    with closing(open_checker(CheckerProgram(real_program), fast=True)) as checker:
        rulings = checker.check(cases)
        bad_answer, no_answer = checker.check([Case(b"", b"5", b"five"), Case(b"", b"5", None)])
    assert [(ruling.accepted, ruling.share) for ruling in rulings] == [
        (True, 1),
        (False, 0.5),
        *[(False, 0)] * 4,
    ]
    assert "FAIL" in str(bad_answer) and "reads the answer" in str(no_answer)
