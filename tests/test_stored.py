"""What users stored with a release opens in every later one. Add to these files, and never change them."""

import pytest
from support import write

import duipai
from duipai.search.results import Origin

pytestmark = pytest.mark.usefixtures("folder")

PROGRAMS = {
    "brute.py": "for _ in range(int(input())):\n    input()\n    print(sum(map(int, input().split())))\n",
    "mine.py": "for _ in range(int(input())):\n    input()\n    print(sum(set(map(int, input().split()))))\n",
}
VERSION_1 = {
    "input.shape": "# Sums.\nT: 1..3\nrepeat T:\n    n: 1..20\n    a[n]: 1..1000\nwhere sum(n) <= 40\n",
    "duipai.toml": """
        sol = "mine.py"
        checker = "tokens"
        time-limit = "1.5s"
        memory-limit = "256m"
        no-audit = true
        wrong = ["mine.py"]

        [languages.python]
        flags = ["-O"]

        [[subtasks]]
        score = 100
        tests = 2
        max = { n = 5 }
        """,
    "failures/1.in": "1\n2\n1 1\n",
    "failures/1.in.original": "3\n3\n9 9 2\n6\n3 3 9 1 9 4\n1\n7\n",
    "failures/1.ans": "2\n",
    "failures/1.actual": "1\n",
    "failures/1.json": """{"version": 1, "seed": 500, "verdict": "WA", "flaky": false,
        "validity": "validated", "validator": "input.shape"}""",
}


def test_version_1_is_replayed_under_its_settings(folder):
    write(PROGRAMS | VERSION_1)
    result = duipai.stress()
    failure, limits = result.failure, result.setup.limits
    assert (failure.origin, failure.seed, failure.input) == (Origin.SAVED, 500, b"1\n2\n1 1\n")
    assert (result.setup.comparison, limits.cpu_seconds, limits.memory_bytes) == ("tokens", 1.5, 256 << 20)
    assert all((folder / name).read_text(encoding="utf-8") == text for name, text in VERSION_1.items())


def test_version_1_still_makes_tests():
    write(PROGRAMS | VERSION_1)
    assert [test.name for test in duipai.make().tests][:2] == ["1-1", "1-2"]


# Written by a search, a search with a broken reference, and `make` of commit 429a33f.
VERSION_1_LATER = {
    "gen.py": "import random\nn = random.randint(4, 6)\nprint(n)\n"
    "print(*(random.randint(1, 9) for _ in range(n)))\n",
    "brute.py": "input()\nprint(sum(map(int, input().split())))\n",
    "sol.py": "input()\nprint(sum(set(map(int, input().split()))))\n",
    "failures/1.in": "3\n1 1 1\n",
    "failures/1.in.original": "6\n3 6 7 3 1 2\n",
    "failures/1.ans": "3\n",
    "failures/1.actual": "1\n",
    "failures/1.json": r"""{"version": 1, "seed": 1, "verdict": "WA", "flaky": false, "drawn": true,
        "validity": "inferred", "shape": "n: 3..6\na[n]: 1..9\n"}""",
    "failures/2.in": "5\n2 6 9 8 5\n",
    "failures/2.json": '{"version": 1, "seed": 5, "culprit": "reference"}',
    "tests/1.in": "6\n4 5 2 6 7 9\n",
    "tests/1.ans": "33\n",
    ".made-tests": "c81b9792df55e941 1.ans\n22e44b365a4efe0e 1.in\n",
}


def test_a_folder_of_the_second_release_opens_whole(folder):
    write(VERSION_1_LATER)
    failure = duipai.stress().failure
    assert (failure.origin, failure.seed, failure.saved.input.name) == (Origin.SAVED, 1, "1.in")
    assert all((folder / name).read_text(encoding="utf-8") == text for name, text in VERSION_1_LATER.items())
    assert duipai.judge("brute.py").score == 100
    duipai.make(tests=1, seed=9, force=True)
    assert not (folder / "replaced-tests").exists()
