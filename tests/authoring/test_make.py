from pathlib import Path

import pytest
from support import (
    GENERATOR,
    PRINT_SUM,
    READ_SUM,
    REFERENCE,
    WRONG_SOMETIMES,
    cpp,
    duipai_json,
    run_duipai,
    write,
)

import duipai

pytestmark = pytest.mark.usefixtures("folder")

SIZED = cpp('int n = atoi(argv[2]); printf("%d\\n", n); while (n--) printf("%d ", rand() % 1000); puts("");')


def lay_out(changes=None):
    files = {"gen.cpp": GENERATOR, "std.cpp": REFERENCE} | (changes or {})
    write({name: content for name, content in files.items() if content is not None})


def stored():
    return {path.name: path.read_bytes() for path in Path("tests").iterdir()}


def test_tests_are_distinct_answered_and_repeatable():
    lay_out()
    assert len(duipai_json("make", "-n", 6, status=0)["tests"]) == 6
    first = stored()
    assert len({first[f"{k}.in"] for k in range(1, 7)}) == 6
    for k in range(1, 7):
        assert int(first[f"{k}.ans"]) == sum(map(int, first[f"{k}.in"].split()[1:]))
    duipai.make(tests=6, force=True, jobs=1)
    assert stored() == first
    duipai.make(tests=6, force=True, seed=1)
    assert stored()["1.in"] != first["1.in"]


def test_force_replaces_all_numbered_tests_and_nothing_else():
    lay_out({"tests/9.in": "old", "tests/9.out": "old", "tests/edge.in": "mine"})
    assert "--force" in duipai_json("make", status=2)["error"]
    assert stored()["9.in"] == b"old"
    duipai.make(tests=1, force=True)
    assert stored().keys() == {"1.in", "1.ans", "edge.in"}


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"gen.cpp": cpp('printf("1 %d\\n", rand() % 3);')}, "no new input for test 4"),
        ({"valid.cpp": cpp(READ_SUM + "return s > 5000;")}, "(?s)validator valid.cpp rejects.*with seed"),
        ({"std.cpp": cpp("abort();")}, "reference std.cpp failed"),
        ({"std.cpp": cpp("")}, "Every answer is empty"),
        ({"a.cpp": REFERENCE, "duipai.toml": 'wrong = ["a.cpp"]\nfor = "0.2s"'}, "a.cpp is listed as wrong"),
        ({"duipai.toml": "[[subtasks]]\nscore = 90"}, "duipai.toml:1: .* add up to 90"),
        ({"duipai.toml": "[[subtasks]]\nscore = 1\n[[subtasks]]\nscor = 99"}, "(?s)Subtask 2: .*mean score"),
        ({"duipai.toml": '[[subtasks]]\nscore = 100\nwrong = "a"'}, "Move it above"),
        ({"duipai.toml": "tests = 3\n[[subtasks]]\nscore = 100\ntests = 2"}, "cannot share 3 tests"),
    ],
)
def test_a_fault_leaves_the_old_tests(changes, complaint):
    lay_out({"tests/1.in": "old"} | changes)
    with pytest.raises(duipai.DuipaiError, match=complaint):
        duipai.make(force=True)
    assert stored() == {"1.in": b"old"}
    assert not list(Path().glob(".duipai*"))


def test_subtasks_have_their_own_arguments():
    subtasks = '[[subtasks]]\nscore = 30\ntests = 3\nargs = ["2", "4"]\n[[subtasks]]\nscore = 70\nsize = 50'
    lay_out({"gen.cpp": SIZED, "duipai.toml": subtasks})
    duipai.make(tests=4)
    sizes = {name: int(content.split()[0]) for name, content in stored().items() if name.endswith(".in")}
    assert sizes == {"1-1.in": 2, "1-2.in": 4, "1-3.in": 2, "2-1.in": 50}


def test_a_shape_fills_each_subtask():
    subtasks = "[[subtasks]]\nscore = 30\nsize = 5\nmax = { a = 9 }\n[[subtasks]]\nscore = 70"
    lay_out({"gen.cpp": None, "input.shape": "n: 1..300\na[n]: 1..1e6\n", "duipai.toml": subtasks})
    duipai.make()
    small, large = ([list(map(int, stored()[f"{s}-{k}.in"].split())) for k in range(1, 6)] for s in (1, 2))
    assert max(numbers[0] for numbers in small) == 5
    assert max(map(max, small)) <= 9
    assert max(numbers[0] for numbers in large) == 300


def test_a_test_is_added_for_a_wrong_solution_that_passed():
    always = cpp(READ_SUM + "s++;" + PRINT_SUM)
    lay_out({"a.cpp": WRONG_SOMETIMES, "brute.cpp": always, "duipai.toml": 'wrong = ["a.cpp", "brute.cpp"]'})
    report = run_duipai("make", "-n", 2).stdout
    rows = [line.split()[3:] for line in report.splitlines() if line.startswith("  ") and line[2].isdigit()]
    assert rows == [["AC", "AC", "WA"], ["AC", "AC", "WA"], ["AC", "WA", "WA"]]
    assert "Test 3 was added to defeat a.cpp." in report
    assert int(stored()["3.ans"]) % 97 == 0


def test_wrong_solutions_of_one_name_are_each_tried():
    lay_out({"a/x.cpp": REFERENCE, "b/x.cpp": cpp(""), "duipai.toml": 'wrong = ["a/x.cpp", "b/x.cpp"]'})
    with pytest.raises(duipai.DuipaiError, match=r"a/x\.cpp is listed as wrong"):
        duipai.make(tests=1, duration="100ms")
