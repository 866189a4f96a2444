from pathlib import Path

import pytest
from support import (
    GENERATOR,
    PRINT_SUM,
    READ_SUM,
    REFERENCE,
    SPIN,
    WRONG_SOMETIMES,
    cpp,
    duipai_json,
    run_duipai,
    write,
)

import duipai

pytestmark = pytest.mark.usefixtures("folder")

SIZED = cpp('int n = atoi(argv[2]); printf("%d\\n", n); while (n--) printf("%d ", rand() % 1000); puts("");')
OFF_BY_ONE = cpp(READ_SUM + "s++;" + PRINT_SUM)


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
    assert stored().keys() == {"1.in", "1.ans", "edge.in", "edge.ans"}


def test_force_discards_only_what_make_wrote():
    lay_out()
    duipai.make(tests=4)
    second = stored()["2.in"]
    write({"tests/20.in": "mine", "tests/20.out": "mine too", "tests/2.ans": "edited"})
    [note] = duipai.make(tests=3, force=True, seed=1).notes
    assert "2, 20." in note
    rescued = {path.name: path.read_bytes() for path in Path("replaced-tests/1").iterdir()}
    assert rescued == {"2.in": second, "2.ans": b"edited", "20.in": b"mine", "20.out": b"mine too"}
    assert not duipai.make(tests=1, force=True).notes
    write({"tests/20.in": "another"})
    duipai.make(tests=1, force=True)
    assert [path.read_text() for path in sorted(Path().glob("replaced-tests/*/20.in"))] == ["mine", "another"]
    assert len(duipai_json("judge", "std.cpp", status=0)["tests"]) == 1


@pytest.mark.parametrize("others", [{}, {"sol.cpp": OFF_BY_ONE}])
def test_std_answers_what_is_too_large_for_the_brute_force(others):
    subtasks = "[[subtasks]]\nscore = 30\nsize = 2\n[[subtasks]]\nscore = 70\nsize = 50"
    slow = cpp(READ_SUM + "if (ftell(stdin) > 50) " + SPIN + PRINT_SUM)
    lay_out({"gen.cpp": SIZED, "brute.cpp": slow, "duipai.toml": 'time-limit = "0.2s"\n' + subtasks} | others)
    result = duipai.make(tests=2)
    assert (result.setup.programs["reference"], result.setup.programs["solution"]) == (
        "brute.cpp",
        "std.cpp",
    )
    assert [test.verdicts["brute.cpp"] for test in result.tests] == ["AC", "TLE"]
    assert "answers: 2-1" in result.notes[1]
    assert [each.score for each in duipai.export("hydro").judged] == [100, 30]


@pytest.mark.parametrize(("name", "options"), [("std.cpp", {}), ("std.cpp", {"ref": "brute.cpp"})])
def test_a_disagreement_stops_until_one_program_is_trusted(name, options):
    lay_out({"std.cpp": None, "brute.cpp": OFF_BY_ONE} | {name: REFERENCE})
    with pytest.raises(duipai.DuipaiError, match=f"(?s)disagrees.*--ref {name}"):
        duipai.make(tests=1, **options)
    assert not Path("tests").exists()
    duipai.make(tests=1, ref=name)
    assert int(stored()["1.ans"]) == sum(map(int, stored()["1.in"].split()[1:]))


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"gen.cpp": cpp('printf("1 %d\\n", rand() % 3);')}, "no new input for test 4"),
        ({"valid.cpp": cpp(READ_SUM + "return s > 5000;")}, "(?s)validator valid.cpp rejects.*with seed"),
        ({"std.cpp": cpp("abort();")}, "reference std.cpp failed"),
        ({"samples/1.in": "2 1 2", "samples/1.ans": "4"}, "std.cpp, .* fails the sample samples/1.in"),
        ({"samples/1.in": "5000" + " 1" * 5000, "samples/1.ans": "4"}, "fails the sample"),
        ({"checker.cpp": cpp("")}, "accepts any output"),
        ({"std.cpp": None, "sol.cpp": REFERENCE, "brute.cpp": cpp("abort();")}, "use --ref sol.cpp"),
        ({"std.cpp": cpp("")}, "Every answer is empty"),
        (
            {"a.cpp": REFERENCE, "duipai.toml": 'wrong = ["a.cpp"]\nfor = "0.2s"'},
            'a.cpp is declared as "wrong"',
        ),
        ({"duipai.toml": "[[subtasks]]\nscore = 90"}, "duipai.toml:1: .* add up to 90"),
        ({"duipai.toml": "[[subtasks]]\nscore = 1\n[[subtasks]]\nscor = 99"}, "(?s)Subtask 2: .*mean score"),
        ({"duipai.toml": '[[subtasks]]\nscore = 100\nwrong = "a"'}, "Move it above"),
        ({"duipai.toml": "[[subtasks]]\nscore = 100\nneeds = 1"}, "only need earlier"),
        (
            {"std.cpp": cpp(READ_SUM + "s = int(s) * 99999999;" + PRINT_SUM)},
            r"(?s)undefined.*std\.cpp:\d+  Signed",
        ),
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
    lay_out(
        {"a.cpp": WRONG_SOMETIMES, "brute.cpp": OFF_BY_ONE, "duipai.toml": 'wrong = ["a.cpp", "brute.cpp"]'}
    )
    report = run_duipai("make", "-n", 2).stdout
    rows = [line.split()[3:] for line in report.splitlines() if line.startswith("  ") and line[2].isdigit()]
    assert rows == [["AC", "AC", "WA"], ["AC", "AC", "WA"], ["AC", "WA", "WA"]]
    assert "Test 3 was added to defeat a.cpp." in report
    assert int(stored()["3.ans"]) % 97 == 0


def test_wrong_solutions_of_one_name_are_each_tried():
    lay_out({"a/x.cpp": REFERENCE, "b/x.cpp": cpp(""), "duipai.toml": 'wrong = ["a/x.cpp", "b/x.cpp"]'})
    with pytest.raises(duipai.DuipaiError, match=r"a/x\.cpp is declared as"):
        duipai.make(tests=1, duration="100ms")


TWO_SUBTASKS = (
    '[[subtasks]]\nscore = 30\ntests = 1\nargs = "2"\n[[subtasks]]\nscore = 70\ntests = 1\nargs = "9"\n'
)


def test_each_subtask_takes_its_generators_in_turn():
    subtasks = '[[subtasks]]\nscore = 30\ntests = 2\ngen = ["gen_a.cpp {seed} 2", "gen_b.py"]\n'
    subtasks += '[[subtasks]]\nscore = 70\ntests = 1\ngen = "gen_a.cpp {seed} 7"\nneeds = [1]'
    lay_out({"gen.cpp": None, "gen_a.cpp": SIZED, "gen_b.py": "print(1, 0)", "duipai.toml": subtasks})
    duipai.make()
    assert [int(stored()[f"{name}.in"].split()[0]) for name in ("1-1", "1-2", "2-1")] == [2, 1, 7]
    write({"no_zero.cpp": cpp(READ_SUM + "s += !s;" + PRINT_SUM)})
    assert duipai.judge("no_zero.cpp").score == 0


def test_the_setters_inputs_get_answers_that_follow_the_reference():
    lay_out({"tests/edge.in": "1 77\r\n", "tests/kept.in": "1 5", "tests/kept.out": "5"})
    assert [test.name for test in duipai.make(tests=1).tests] == ["1", "edge", "kept"]
    assert (stored()["edge.ans"], stored()["edge.in"], "kept.ans" in stored()) == (
        b"77\n",
        b"1 77\r\n",
        False,
    )
    write({"std.cpp": cpp(READ_SUM + "s += s == 77;" + PRINT_SUM)})
    duipai.make(tests=1, force=True)
    assert stored()["edge.ans"] == b"78\n"


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        (
            {"valid.py": "import sys; assert int(input()) < 5 or sys.argv[1:] == ['--group', '2']"},
            "valid.py rejects",
        ),
        ({"input.shape": "n: 1..9\na[n]: 0..999"}, "does not fit input.shape"),
    ],
)
def test_an_input_is_held_to_its_subtask(files, complaint):
    caps = TWO_SUBTASKS.replace("tests = 1", "tests = 1\nmax = { n = 4 }", "input.shape" in files)
    lay_out({"gen.cpp": SIZED, "duipai.toml": caps} | files)
    duipai.make()
    write({"tests/1-big.in": "5\n1 1 1 1 1\n", "tests/1-big.ans": "5\n"})
    assert [test.name for test in duipai.validate().tests if test.objection] == ["1-big"]
    with pytest.raises(duipai.DuipaiError, match=f"(?s){complaint}.*test 1-big"):
        duipai.make(force=True)


@pytest.mark.parametrize(("declared", "score"), [("wrong", 0), ("passes 1", 30), ("scores 70", 70)])
def test_a_wrong_solution_loses_each_subtask_that_it_is_not_declared_to_win(declared, score):
    settings = f'[solutions]\n"a.cpp" = "{declared}"\n{TWO_SUBTASKS}'
    lay_out({"gen.cpp": SIZED, "a.cpp": WRONG_SOMETIMES, "duipai.toml": settings})
    assert not duipai.make().notes
    assert duipai.judge("a.cpp").score == score


def test_a_subtask_that_cannot_defeat_a_wrong_solution_is_named():
    wrong = cpp(READ_SUM + "s += s > 2000;" + PRINT_SUM)
    lay_out({"gen.cpp": SIZED, "a.cpp": wrong, "duipai.toml": f'wrong = "a.cpp"\n{TWO_SUBTASKS}'})
    assert "a.cpp is not defeated in subtask 1" in duipai.make(duration="200ms").notes[0]


@pytest.mark.parametrize(
    "limits", [{"input.shape": "n: 1..9\na[n]: 0..999"}, {"valid.cpp": cpp(READ_SUM + "return !s;")}]
)
def test_a_legal_input_that_the_generator_never_gives_can_defeat_a_solution(limits):
    generator = cpp(
        'int n = rand() % 4 + 5; printf("%d\\n", n); while (n--) printf("%d ", rand() % 999 + 1);'
    )
    wrong = cpp(READ_SUM + "s += s < 3;" + PRINT_SUM)
    lay_out({"gen.cpp": generator, "a.cpp": wrong, "duipai.toml": 'wrong = "a.cpp"'} | limits)
    assert duipai.make(tests=1, duration="2s").tests[-1].added_for == "a.cpp"
    assert ("valid.cpp" in limits) <= int(stored()["2.ans"]) < 3
