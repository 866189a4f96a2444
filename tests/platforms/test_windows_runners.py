"""Resident processes on Windows give the runs of fresh ones. These run natively or under Wine."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from differential import LIMITS, assert_same_by_every_method, facts, resident_runs, sums
from support import PROGRAMS, build, cpp

from duipai.model import MIB, Limit, Limits, Request
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder
from duipai.runners.methods import Method, methods_for
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import locate
from duipai.toolchains.program import Runtime

pytestmark = [
    pytest.mark.skipif(sys.platform != "win32", reason="it needs Windows"),
    pytest.mark.usefixtures("folder"),
]
STATE = PROGRAMS / "windows" / "state.cpp"
NOT_FOR_WINDOWS = {"mmap-stdin.cpp", "setrlimit-stack.cpp"}
WITH_THREADS = {"thread-join.cpp", "thread-stack.py"}
IDIOMS = [path for path in sorted((PROGRAMS / "idioms").glob("*.*")) if path.name not in NOT_FOR_WINDOWS]
# .ci/windows has cross compilers build the same sources, each into a folder.
CROSS_BUILT = [Path(name) for name in os.environ.get("CROSS_BUILT", "").split(os.pathsep) if name]
COMPILERS = [pytest.param(None, id="own"), *(pytest.param(path, id=path.name) for path in CROSS_BUILT)]


def built(path, cross_built=None):
    if cross_built and path.suffix != ".cpp":
        pytest.skip("it is not C++")
    if path.suffix == ".java" and not shutil.which("javac"):
        pytest.skip("javac is not installed")
    if not cross_built:
        return Builder().build(locate(path))
    program = Builder().build(locate(cross_built / f"{path.stem}.exe"))
    return replace(program, runtime=Runtime.NATIVE, rewindable=True)


def on_ladder(program, requests, limits=LIMITS):
    ladder = Ladder(program, limits)
    with ladder.open() as runner:
        return runner.run(requests), ladder.methods[0]


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("path", IDIOMS, ids=lambda path: path.name)
def test_idiom(path, compiler):
    program = built(path, compiler)
    requests, answers = sums(4 if path.name.startswith(("clock", "chrono", "deep", "thread-")) else 140)
    if path.name in WITH_THREADS:
        runs, method = on_ladder(program, requests)
        assert method is Method.FRESH
    else:
        assert methods_for(program) == [Method.REWIND, Method.FRESH]
        with FreshRunner(program, LIMITS) as fresh:
            truth = fresh.run_one(requests[0])
            runs = resident_runs(fresh, Method.REWIND, requests)
        assert facts([truth]) == facts(runs[:1])
    assert facts(runs) == [(answer, 0, None) for answer in answers]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_no_run_sees_what_another_left(compiler):
    tail = b"\n" + b"7" * 9000
    requests = [Request(b"%c %d%s" % (how, k, tail), 1, (str(k),)) for k, how in enumerate(b"abcefl.mrux")]
    with FreshRunner(built(STATE, compiler), LIMITS) as fresh:
        truth = facts(fresh.run(requests))
        assert facts(resident_runs(fresh, Method.REWIND, requests * 13)) == truth * 13
    assert truth[0][0].endswith(b"first\nsecond\ndestructor\n") and truth[3][1] == -3


@pytest.mark.parametrize("compiler", COMPILERS)
def test_every_clock_follows_the_seed(compiler):
    requests = [Request(seed=seed) for seed in (1, 2, 1)]
    runs = assert_same_by_every_method(built(STATE, compiler), requests, generating=True)
    first, second, again = (run.output.split()[:-1] for run in runs)
    assert first == again and all(ours != theirs for ours, theirs in zip(first, second, strict=True))


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_crash_is_named_by_a_fresh_process_and_costs_only_a_restart(compiler):
    runs, method = on_ladder(built(STATE, compiler), [Request(b"%c 1" % how) for how in b"...C.A."])
    assert [run.crash for run in runs[3:]] == ["STATUS_ACCESS_VIOLATION", None, "STATUS_FATAL_APP_EXIT", None]
    assert method is Method.REWIND


def test_a_call_that_cannot_be_undone_ends_in_fresh_processes():
    runs, method = on_ladder(built(STATE), [Request(b"%c 1" % how) for how in b"...D."])
    assert method is Method.FRESH and facts(runs) == facts(runs[:1]) * 5


def test_a_flood_is_stopped():
    limits = Limits(30, 1024 * MIB, MIB // 8)
    runs, _method = on_ladder(built(STATE), [Request(b"%c 1" % how) for how in b"...F."], limits)
    assert [run.exceeded for run in runs] == [None, None, None, Limit.OUTPUT, None]


def test_a_folder_without_links_ends_in_fresh_processes(monkeypatch):
    def refuse(*_paths):
        raise OSError

    program = build(cpp('freopen("a.in", "r", stdin); putchar(getchar());'))
    monkeypatch.setattr(os, "link", refuse)
    runs, method = on_ladder(program, [Request(b"7")] * 4)
    assert method is Method.FRESH and {run.output for run in runs} == {b"7"}


def test_a_script_keeps_its_line_ends_and_its_exit_code():
    program = build("import sys\nprint(repr(sys.stdin.read()), end='\\r\\n')\nsys.exit(-1)", "a.py")
    assert assert_same_by_every_method(program, [Request(b"a\r\n")] * 2)[0].exit_code == -1
