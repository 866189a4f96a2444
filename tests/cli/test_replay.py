"""The command that a report offers shows the same failure."""

import shlex
from pathlib import Path

import pytest
from support import PRINT_SUM, READ_SUM, cpp, lay_out, run_duipai

SOLUTIONS = {
    "files": 'freopen("sum.in", "r", stdin); freopen("sum.out", "w", stdout);' + READ_SUM + "s++;",
    "flaky": READ_SUM + "srand(time(0)); s += rand();",
}


@pytest.mark.parametrize("kind", SOLUTIONS)
def test_replay_prints_the_saved_output_and_touches_no_file(folder, kind):
    lay_out({"sol.cpp": cpp(SOLUTIONS[kind] + PRINT_SUM), "sum.in": "1 5", "sum.out": "mine"})
    report = run_duipai("--no-audit", "--no-shrink").stdout
    _duipai, *arguments, _from, given = shlex.split(report.partition("Replay:")[2].replace("\\", "/"))
    with open(given, "rb") as stdin:
        assert run_duipai(*arguments, stdin=stdin).stdout == Path("failures/1.actual").read_text()
    assert Path("sum.out").read_text() == "mine"
