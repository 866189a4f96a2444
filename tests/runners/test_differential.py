"""Speed never changes an answer: every program gives the same runs by every method."""

import random
import shutil
from contextlib import closing

import pytest
from support import PRINT_SUM, PROGRAMS, READ_SUM, build, cpp, linux_only, needs

from duipai.model import MIB, Limits, Request
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder
from duipai.runners.methods import Method, methods_for
from duipai.runners.resident import ResidentRunner
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import locate

pytestmark = [linux_only, pytest.mark.usefixtures("folder")]
LIMITS = Limits(5, 1024 * MIB)


def built(path):
    if path.suffix == ".java" and not shutil.which("javac"):
        pytest.skip("javac is not installed")
    return Builder().build(locate(path))


def sums(count):
    draw = random.Random(1)
    rows = [[draw.randint(1, 1000) for _ in range(draw.randint(1, 20))] for _ in range(count)]
    requests = [Request(f"{len(row)}\n{' '.join(map(str, row))}\n".encode(), k) for k, row in enumerate(rows)]
    return requests, [b"%d\n" % sum(row) for row in rows]


def facts(runs):
    return [(run.output, run.exit_code, run.crash) for run in runs]


def resident_runs(fresh, method, requests):
    """Runs by this method alone, with none of the ladder's checks to hide a fault."""
    runs = []
    with closing(ResidentRunner(fresh, method)) as resident:
        while len(runs) < len(requests):
            batch = resident.run(requests[len(runs) :])
            assert None not in batch, f"the {method} process left a run to a fresh one"
            runs += batch or [fresh.run_one(requests[len(runs)])]
            assert batch or runs[-1].crash, f"the {method} process died on a run that does not crash"
    return runs


def assert_same_by_every_method(program, requests, generating=False):
    with FreshRunner(program, LIMITS, generating=generating) as fresh:
        truth = fresh.run(requests)
        assert methods_for(program) != [Method.FRESH]
        for method in methods_for(program)[:-1]:
            assert facts(resident_runs(fresh, method, requests)) == facts(truth), method
    return truth


@pytest.mark.parametrize("path", sorted((PROGRAMS / "idioms").glob("*.*")), ids=lambda path: path.name)
def test_idiom(path):
    program = built(path)
    requests, answers = sums(600)
    truth = assert_same_by_every_method(program, requests[:4])
    assert [run.output for run in truth] == answers[:4]
    # Leaks show only after hundreds of runs.
    if methods_for(program)[0] is Method.REWIND and not path.name.startswith(("clock", "chrono", "deep")):
        with FreshRunner(program, LIMITS) as fresh:
            fresh.run_one(requests[0])
            assert [run.output for run in resident_runs(fresh, Method.REWIND, requests)] == answers


@pytest.mark.parametrize("case", sorted((PROGRAMS / "cases").iterdir()), ids=lambda path: path.name)
def test_case(case):
    generator, *others = (built(next(case.glob(f"{stem}.*"))) for stem in ("gen", "brute", "sol"))
    drawn = assert_same_by_every_method(
        generator, [Request(b"", k, (str(k),)) for k in range(1, 11)], generating=True
    )
    assert len({run.output for run in drawn}) == 10
    for program in others:
        assert_same_by_every_method(program, [Request(run.output, 1) for run in drawn])


def test_unknown_imports_are_never_rewound():
    assert methods_for(build(cpp(READ_SUM + PRINT_SUM)))[0] is Method.REWIND
    assert methods_for(build(cpp('return chdir("/");', "#include <unistd.h>")))[0] is Method.FORK
    assert methods_for(build("import heapq", "a.py"))[0] is Method.REWIND
    assert methods_for(build("import decimal", "a.py"))[0] is Method.FORK


def test_pages_that_a_run_first_touches_late_are_still_undone():
    body = 'int k; scanf("%d", &k); printf("%d %d\\n", zeros[k * 1024]++, ones[k * 1024]++);'
    program = build(cpp(body, "int zeros[1 << 22], ones[1 << 20] = {1};"))
    draw = random.Random(2)
    pages = [draw.randrange(1024) for _ in range(3000)]
    with FreshRunner(program, LIMITS) as fresh:
        runs = resident_runs(fresh, Method.REWIND, [Request(b"%d" % page) for page in pages])
    assert [run.output for run in runs] == [b"0 %d\n" % (page == 0) for page in pages]


def test_python_state_is_undone():
    source = (
        "import sys, math\nprint(sys.getrecursionlimit(), hasattr(math, 'seen'), math.pi)\n"
        "sys.setrecursionlimit(10**6); math.seen = math.pi = 3; sys.stdout = sys.stderr\n"
    )
    assert_same_by_every_method(build(source, "a.py"), [Request()] * 3)


def test_a_program_that_disagrees_drops_to_the_next_method():
    # It leaves a file behind, which a fresh folder never shows it.
    body = 'FILE *file = fopen("x", "a"); printf("%ld\\n", ftell(file)); fputs("more", file);'
    ladder = Ladder(build(cpp(body)), LIMITS)
    with ladder.open() as runner:
        assert {run.output for run in runner.run([Request()] * 20)} == {b"0\n"}
    assert ladder.methods == [Method.FRESH]


def test_a_crash_costs_a_restart_but_not_the_method():
    ladder = Ladder(build(cpp("if (getchar() == '!') abort();")), LIMITS)
    with ladder.open() as runner:
        runs = runner.run([Request(data) for data in (b".", b".", b".", b"!", b"!", b".")])
    assert [run.crash for run in runs] == [None, None, None, "SIGABRT", "SIGABRT", None]
    assert ladder.methods[0] is Method.REWIND


@pytest.mark.parametrize(
    "ending",
    [
        'puts("b");',
        'write(1, "b\\n", 2);',
        'std::ios::sync_with_stdio(false); std::cout << "b" << std::endl;',
        'puts("b"); fflush(stdout); _exit(0);',
        'system("echo b");',
    ],
)
def test_deferred_flushes_change_no_output(ending):
    program = build(cpp('puts("a"); fflush(stdout);' + ending, "#include <iostream>\n#include <unistd.h>"))
    assert program.may_defer_flushes == (ending == 'puts("b");')
    assert assert_same_by_every_method(program.untimed(), [Request()] * 2)[0].output == b"a\nb\n"


def test_a_c_program_may_have_its_own_read_write_and_access():
    source = """#include <stdio.h>
    int read(void) { int x = 0; scanf("%d", &x); return x; }
    void write(int x) { printf("%d\\n", x); }
    void access(int *x) { *x = read(); }
    int main(void) { int x; freopen("lct.in", "r", stdin); access(&x); write(x); }"""
    runs = assert_same_by_every_method(build(source, "lct.c"), [Request(b"7"), Request(b"8")])
    assert [run.output for run in runs] == [b"7\n", b"8\n"]


@needs("javac")
def test_java_does_not_wait_for_a_daemon():
    source = """class Main { public static void main(String[] x) {
        new java.util.Timer(true); System.out.println(1); } }"""
    assert_same_by_every_method(build(source, "Main.java"), [Request()] * 2)


@pytest.mark.parametrize(
    ("source", "method"),
    [
        ("from collections import Counter\nCounter.seen = 1", Method.FORK),
        ("import collections as c\nC = c.Counter\nC.seen = 1", Method.FORK),
        ("import sys\nsys.stdin = sys.stdin.buffer\nclass Node: pass\nNode.count = 0", Method.REWIND),
    ],
)
def test_python_that_patches_a_library_is_never_rewound(source, method):
    assert methods_for(build(source, "a.py"))[0] is method
