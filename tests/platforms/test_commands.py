"""The commands from end to end, as this system runs them."""

from pathlib import Path

import pytest
from support import PRINT_SUM, READ_SUM, cpp, duipai_json, lay_out, write

pytestmark = pytest.mark.usefixtures("folder")

WRONG_ON_LARGE = cpp(READ_SUM + "s += s > 3000;" + PRINT_SUM)
INTERACTOR = cpp(
    'srand(time(0)); int n = rand() % 1000, reply; printf("%d\\n", n); fflush(stdout);'
    'if (scanf("%d", &reply) != 1 || reply != 2 * n) return fputs("wrong answer not the double", stderr), 1;'
)


def test_a_search_passes_on_new_inputs():
    lay_out()
    result = duipai_json("-n", 12, "--seed", 1, status=0)
    assert (result["verdict"], result["tests"], result["distinct"]) == ("AC", 12, 12)


def test_a_search_finds_a_failure_and_shrinks_it():
    lay_out({"sol.cpp": WRONG_ON_LARGE})
    failure = duipai_json("--seed", 1, "--no-audit", status=1)["failure"]
    small, original = (Path(failure[key]).read_bytes() for key in ("input", "original"))
    count, *values = map(int, small.split())
    assert len(small) < len(original) and count == len(values) and sum(values) > 3000
    assert b"\r" not in small + original


def test_an_interactive_problem():
    write({"interactor.cpp": INTERACTOR, "sol.py": "print(2 * int(input()))"})
    assert duipai_json("-n", 4, "--seed", 1, status=0)["distinct"] == 4
    write({"sol.py": "print(3 * int(input()) + 1)"})
    assert duipai_json("-n", 4, "--seed", 1, status=1)["verdict"] == "WA"
