"""`verify` holds each solution to what is declared about it."""

import shutil
from pathlib import Path

import pytest
from support import duipai_json, needs, run_duipai, write

import duipai
from duipai.errors import ConfigError
from duipai.formats.expectations import Expectation, parse_expectation
from duipai.formats.problem import Aggregation, Problem, StoredTest, subtask_of
from duipai.grading.declared import differences
from duipai.grading.results import CaseResult
from duipai.grading.score import score
from duipai.grading.time_limits import Bound, TimeLimits, limits_for, narrowest
from duipai.model import Verdict

pytestmark = pytest.mark.usefixtures("folder")

ECHO, ONE = "print(input())", "print(1)"
SLOW_ON_2 = "k = input()\nwhile k == '2': pass\nprint(k)"
SUBTASKS = "[[subtasks]]\nscore = 30\n[[subtasks]]\nscore = 70\n"
TESTS = {f"tests/{k}-1.{ending}": f"{k}\n" for k in (1, 2) for ending in ("in", "ans")}
PROBLEM = Problem(
    "",
    Path(),
    tuple(
        subtask_of(k, points, [StoredTest(k, b"", b"")], Aggregation.MIN)
        for k, points in (("1", 30), ("2", 70))
    ),
)


def results(verdicts, times=(0, 0)):
    rows = zip(PROBLEM.tests, verdicts.split(), times, strict=True)
    return [CaseResult(test.name, Verdict(word), word == "AC", time) for test, word, time in rows]


@pytest.mark.parametrize(
    ("declared", "verdicts", "said"),
    [
        ("accepted", "AC AC", ""),
        ("accepted", "AC TLE", "It gets TLE on 2."),
        ("brute", "AC TLE", ""),
        ("brute", "WA TLE", "It gets WA on 1."),
        ("wrong", "AC RE", ""),
        ("wrong", "AC AC", "It fails no test."),
        ("slow", "AC WA", "It gets WA on 2. It never gets TLE/ILE."),
        ("scores 30", "AC WA", ""),
        ("scores 30", "WA AC", "It scores 70, and should score 30."),
        ("passes 1", "AC WA", ""),
        ("passes 1", "WA AC", "It also passes subtask 2. It does not pass subtask 1."),
    ],
)
def test_differences(declared, verdicts, said):
    assert " ".join(differences([parse_expectation(declared)], score(PROBLEM, results(verdicts)))) == said


def test_a_claim_about_some_tests_is_held_to_those():
    claim = Expectation(frozenset({Verdict.AC}), score=(30, 30), tests=frozenset("1"))
    assert not differences([claim], score(PROBLEM, results("AC WA")))


def test_time_limits_follow_from_the_declared_results():
    def limits(declared, verdicts, times):
        return limits_for(declared, [parse_expectation(declared)], PROBLEM, results(verdicts, times), 2)

    fast, partial = limits("accepted", "AC AC", (0.1, 0.5)), limits("scores 30", "AC AC", (0.3, 1.5))
    assert narrowest([fast, partial]) == TimeLimits(Bound(0.5, "accepted"), Bound(1.5, "scores 30"))
    assert limits("slow", "AC TLE", (0.1, 6)).most == Bound(6, "slow", is_exact=False)
    assert narrowest([limits("accepted", "AC AC", (0.1, 3)), partial]).is_empty
    assert narrowest([fast, limits("wrong", "AC AC", (0.1, 0.52))]).is_empty
    assert limits("accepted", "AC WA", (0.1, 0.1)) == TimeLimits()


def test_a_setters_folder():
    declared = (
        'time-limit = "0.5s"\n[solutions]\n"wrong/*" = "wrong"\n"wrong/one.py" = 70\nslow.py = "passes 1"\n'
    )
    write(
        TESTS | {"duipai.toml": declared + SUBTASKS, "std.py": ECHO, "validator.py": "assert input() == '1'"}
    )
    write({"slow.py": SLOW_ON_2, "wrong/one.py": ONE, "wrong/crash.py": "1 / 0", "solutions/b.py": ECHO})
    result = duipai_json("verify", "--html", "-j", 1, status=1)
    assert {row["name"]: (row["declared"], row["score"], row["agrees"]) for row in result["solutions"]} == {
        "std.py": ("accepted", 100, True),
        "slow.py": ("passes 1", 30, True),
        "wrong/crash.py": ("wrong", 0, True),
        "wrong/one.py": ("scores 70", 30, False),
        "solutions/b.py": (None, 100, None),
    }
    assert result["time_limits"]["most"] == {"ms": 1500, "solution": "slow.py", "exact": False}
    assert [test["valid"] for test in result["validation"]["tests"]] == [True, False]
    assert "It scores 30, and should score 70." in Path(result["page"]).read_text("utf-8")


def test_a_setters_grader_is_linked_and_a_brute_force_may_be_slow():
    grader = '#include <stdio.h>\nint f(int);\nint main() { int k; scanf("%d", &k); printf("%d\\n", f(k)); }'
    write(TESTS | {"grader.c": grader, "std.c": "int f(int k) { return k; }", "brute.py": SLOW_ON_2})
    result = duipai.verify(time_limit="0.3s", jobs=1)
    assert [(row.name, row.declared, row.agrees) for row in result.solutions] == [
        ("std.c", "accepted", True),
        ("brute.py", "brute", True),
    ]


@needs("javac")
def test_a_folder_of_java_sources_is_built_whole():
    write({"data/secret/1.in": "", "data/secret/1.ans": "2", ".timelimit": "10"})
    main = "class Main { public static void main(String[] a) { System.out.println(two.K); } }"
    write(
        {
            "submissions/accepted/a/Main.java": main,
            "submissions/accepted/a/b.java": "class two { static int K = 2; }",
        }
    )
    assert duipai.verify(jobs=1).solutions[0].result.verdict == "AC"


def test_a_zipped_kattis_package():
    write({"p/data/secret/1.in": "2", "p/data/secret/1.ans": "2", "p/.timelimit": "5"})
    submissions = {"accepted/a.py": ECHO, "wrong_answer/b/main.py": ONE, "accepted/c.unknown": ""}
    write({f"p/submissions/{name}": text for name, text in submissions.items()})
    shutil.make_archive("p", "zip", "p")
    done = run_duipai("verify", "p.zip", "-j", 1)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "2 of 3. Not judged: 1." in done.stdout


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", "no solutions to verify"),
        ('[solutions]\n"gone.py" = "wrong"', "gone.py is missing"),
        ('[solutions]\n"a.py" = "acepted"', "Did you mean accepted"),
        ('[solutions]\n"../a.py" = "wrong"', "its own folder"),
    ],
)
def test_errors(settings, message):
    write(TESTS | {"duipai.toml": settings})
    with pytest.raises(ConfigError, match=message):
        duipai.verify()
