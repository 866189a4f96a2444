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
