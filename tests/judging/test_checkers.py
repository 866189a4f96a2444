import textwrap
from contextlib import closing

import pytest

from duipai.comparing.named import LINES
from duipai.errors import BrokenProgramError
from duipai.judging.checkers import Case, CheckerProgram, open_checker
from duipai.judging.protocols import CheckerProtocol as Protocol
from duipai.model import Limits
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import locate

PRELUDE = """\
import os, sys
from pathlib import Path
def read(path): return Path(path).read_text()
def say(text, code): sys.stderr.write(text); sys.exit(code)
a = sys.argv
"""
CASE = Case(b"in", b"out", b"ans", points=20, number=7)


@pytest.fixture
def check(tmp_path):
    def results(code, protocol=Protocol.TESTLIB, cases=(CASE,), fast=False, **options):
        (tmp_path / "check.py").write_text(PRELUDE + textwrap.dedent(code), encoding="utf-8")
        checker = CheckerProgram(Builder().build(locate(tmp_path / "check.py")), protocol, **options)
        with closing(open_checker(checker, fast=fast)) as checking:
            return checking.check(cases)

    return results


def test_an_answer_in_utf16_is_not_held_against_the_solution():
    [error] = open_checker(LINES).check([Case(b"", b"1\n", "1\n".encode("utf-16"))])
    assert isinstance(error, BrokenProgramError) and "UTF-16" in error.message


def test_a_comparison_is_a_checker():
    right, wrong = open_checker(LINES).check([Case(b"", b"1 ", b"1\n"), Case(b"", b"2", b"1\n")])
    assert (right.accepted, right.share, wrong.accepted, wrong.share) == (True, 1, False, 0)
    assert wrong.message == wrong.difference.describe()


@pytest.mark.parametrize(
    ("protocol", "code", "message"),
    [
        (Protocol.TESTLIB, "say(' '.join(map(read, a[1:])), 0)", "in out ans"),
        (Protocol.EXIT_CODE, "print(*map(read, a[1:]))", "in out ans"),
        (Protocol.HYDRO_TESTLIB, "say(f'ok {read(a[2])} ' + os.environ['HYDRO_TESTCASE'], 9)", "ok out 7"),
        (Protocol.HUSTOJ, "print(*map(read, a[1:]))", "in ans out"),
        (Protocol.QDUOJ, "print(*map(read, a[1:]))", "in out"),
        (
            Protocol.SYZOJ,
            "print(100); say(' '.join(map(read, ['input', 'user_out', 'answer'])), 0)",
            "in out ans",
        ),
        (
            Protocol.LEMON,
            "Path(a[5]).write_text(a[4]); Path(a[6]).write_text(' '.join([*map(read, a[1:4]), a[4]]))",
            "in out ans 20",
        ),
        (
            Protocol.KATTIS,
            "Path(a[3] + 'judgemessage.txt').write_text(f'{read(a[1])} {read(a[2])} {input()}'); exit(42)",
            "in ans out",
        ),
    ],
)
def test_each_protocol_passes_the_files_in_its_own_order(check, protocol, code, message):
    assert check(code, protocol) == [(True, 1, message, None)]


@pytest.mark.parametrize(
    ("protocol", "code", "accepted", "share"),
    [
        (Protocol.TESTLIB, "say('wrong answer no', 1)", False, 0),
        (Protocol.TESTLIB, "say('wrong output format no', 2)", False, 0),
        (Protocol.TESTLIB, "exit(1)", False, 0),
        (Protocol.TESTLIB, "say('points 0.25 fair', 7)", False, 0.25),
        (Protocol.TESTLIB, "say('points 1.0', 7)", True, 1),
        (Protocol.TESTLIB, "say('partially correct (0) ', 0)", False, 0),
        (Protocol.TESTLIB, "say('debug\\npartially correct (3) ', 3)", False, 0.03),
        (Protocol.HYDRO_TESTLIB, "say('wrong answer no', 0)", False, 0),
        (Protocol.HYDRO_TESTLIB, "say('points 100 ', 7)", True, 1),
        (Protocol.HYDRO_TESTLIB, "say('partially correct (1) ', 1)", False, 1),
        (Protocol.HYDRO_TESTLIB, "say('wrong answer status(1) score(5) kind', 1)", True, 0.25),
        (Protocol.EXIT_CODE, "exit(77)", False, 0),
        (Protocol.SYZOJ, "print(40)", False, 0.4),
        (Protocol.LEMON, "Path(a[5]).write_text('5\\n')", False, 0.25),
        (Protocol.KATTIS, "exit(43)", False, 0),
        (Protocol.KATTIS, "Path(a[3], 'score.txt').write_text('10'); exit(42)", True, 0.5),
        (Protocol.TESTLIB, "print('x' * 3_000_000); say('y' * 3_000_000, 0)", True, 1),
    ],
)
def test_rulings(check, protocol, code, accepted, share):
    [ruling] = check(code, protocol)
    assert (ruling.accepted, ruling.share) == (accepted, share)


@pytest.mark.parametrize(
    ("protocol", "code", "words"),
    [
        (Protocol.TESTLIB, "say('FAIL the answer is worse', 3)", "the answer is worse"),
        (Protocol.TESTLIB, "1 / 0", "ZeroDivisionError"),
        (Protocol.TESTLIB, "say('Runtime error 2 at $00401100', 2)", "uncaught exception"),
        (Protocol.TESTLIB, "os.abort()", "is broken"),
        (Protocol.TESTLIB, "exit(42)", "code 42"),
        (Protocol.TESTLIB, "while True: pass", "CPU time"),
        (Protocol.EXIT_CODE, "say('FAIL bad input', 3)", "FAIL"),
        (Protocol.HYDRO_TESTLIB, "say('FAIL bad input', 3)", "Hydro would hide"),
        (Protocol.HYDRO_TESTLIB, "say('debug\\nok fine', 0)", "Hydro would hide"),
        (Protocol.HUSTOJ, "1 / 0", "Hydro would hide"),
        (Protocol.LEMON, "pass", "no score"),
        (Protocol.SYZOJ, "print('nan')", "no score"),
        (Protocol.KATTIS, "exit(0)", "not 42 or 43"),
    ],
)
def test_a_broken_checker_gives_no_verdict(check, protocol, code, words):
    [error] = check(code, protocol, limits=Limits(cpu_seconds=0.3))
    assert isinstance(error, BrokenProgramError)
    assert "check.py" in error.message and words in str(error)


@pytest.mark.parametrize("fast", [False, True])
def test_a_batch_keeps_its_cases_apart(check, fast):
    numbers = range(12, 3, -1)  # so that a shorter text follows a longer one
    cases = [Case(b"%d" % k, b"%d" % (k + (k == 5)), b"") for k in numbers]
    rulings = check("say(read(a[1]), int(read(a[1]) != read(a[2])))", cases=cases, fast=fast)
    assert [(ruling.message, ruling.accepted) for ruling in rulings] == [(str(k), k != 5) for k in numbers]


def test_stored_files_and_extra_files_reach_the_checker(check, tmp_path):
    for name in ("1.in", "table.txt"):
        (tmp_path / name).write_text(name, encoding="utf-8")
    case = Case(tmp_path / "1.in", b"", b"", arguments=("flag",))
    [ruling] = check(
        "print(read(a[1]), read('table.txt'), a[4])", cases=[case], files=(tmp_path / "table.txt",)
    )
    assert ruling.message == "1.in table.txt flag"


def test_a_checker_that_ignores_the_answer_needs_none(check):
    cases = [Case(b"1", b"1", None), Case(b"1", b"2", None)]
    assert [ruling.accepted for ruling in check("exit(read(a[1]) != read(a[2]))", cases=cases)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    "code",
    [
        "exit(read(a[2]) != read(a[3]))",
        "exit(int(read(a[2])) != int(read(a[3])))",
        "exit(any(x != y for x, y in zip(read(a[2]), read(a[3]))))",
    ],
    ids=["rejects", "crashes", "accepts everything"],
)
def test_a_checker_that_reads_the_answer_asks_for_a_reference(check, code):
    [error] = check(code, cases=[Case(b"1", b"2", None)])
    assert "reads the answer" in str(error)
