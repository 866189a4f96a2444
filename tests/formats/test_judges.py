"""Each judge's own configuration gives its own scores, graders and declared solutions."""

import json
import zipfile
from pathlib import Path

import pytest
from support import PROGRAMS, cdf, cdf_case, write

from duipai.errors import ConfigError
from duipai.formats.expectations import ACCEPTED, TIMEOUTS, Expectation, parse_expectation
from duipai.formats.problem import ONLINE_JUDGE
from duipai.formats.recognition import open_problem
from duipai.grading.results import CaseResult
from duipai.grading.score import score
from duipai.model import FileIO, Verdict

pytestmark = pytest.mark.usefixtures("folder")


def pairs(given="{}.in", answer="{}.out", numbers=(1, 2, 3, 4)):
    return {name.format(k): f"{k}\n" for k in numbers for name in (given, answer)}


def read(files, path=".", solution=None):
    write(files)
    with open_problem(Path(path), solution and Path(solution)) as problem:
        return problem


def scored(problem, *shares):
    verdicts = [Verdict.AC if share == 1 else Verdict.WA for share in shares]
    rows = zip(problem.tests, verdicts, shares, strict=True)
    return score(problem, [CaseResult(test.name, verdict, share) for test, verdict, share in rows]).score


def uoj(text):
    conf = "n_tests 4\ninput_pre a\ninput_suf in\noutput_pre a\noutput_suf out\nuse_builtin_checker ncmp\n"
    return pairs("a{}.in", "a{}.out") | pairs("ex_a{}.in", "ex_a{}.out", [1]) | {"problem.conf": conf + text}


def cms(text="", gen=None):
    files = pairs("input/input{}.txt", "output/output{}.txt", range(4))
    files["task.yaml"] = "time_limit: 1\nmemory_limit: 64\nn_input: 4\n" + text
    return files | ({"gen/GEN": gen} if gen else {})


def dmoj(*cases, top=""):
    return pairs() | {"init.yml": top + "test_cases:\n" + "".join(f"- {{{case}}}\n" for case in cases)}


def batch(points, *numbers, more=""):
    return f"{more}points: {points}, batched: [{', '.join(f'{{in: {k}.in, out: {k}.out}}' for k in numbers)}]"


def libreoj(way):
    subtasks = f"[{{score: 40, type: {way}, cases: [1, 2]}}, {{score: 60, type: sum, cases: [3, 4]}}]"
    return pairs() | {"data.yml": f"subtasks: {subtasks}\ninputFile: '#.in'\noutputFile: '#.out'\n"}


def kattis(config=""):
    return pairs("data/secret/g/{}.in", "data/secret/g/{}.ans") | {"problem.yaml": config}


UOJ_SUBTASKS = "n_subtasks 2\nsubtask_end_1 2\nsubtask_score_1 40\nsubtask_dependence_2 1\n"
TEN_EACH = {"data/secret/g/testdata.yaml": "accept_score: 10\non_reject: continue"}
LEMON_CASES = [cdf_case(40, 1, 2), cdf_case(60, 3, 4)]
LEMON_CASES[1]["inputFiles"].append("1_lemon_SUbtaskDEPENDENCE_fLAg")
LEMON = pairs("data/sum/sum{}.in", "data/sum/sum{}.ans") | {"a.cdf": cdf(testCases=LEMON_CASES)}


@pytest.mark.parametrize(
    ("files", "shares", "expected"),
    [
        (uoj(""), (1, 0, 1, 0.5), 62),
        (uoj("point_score_1 40\n"), (1, 0, 1, 1), 80),
        (uoj("n_ex_tests 1\n"), (1, 1, 1, 1, 0), 97),
        (uoj("n_ex_tests 1\n"), (1, 1, 1, 0, 0), 75),
        (uoj("n_subtasks 1\n"), (1, 1, 1, 0.9), 0),
        (uoj(UOJ_SUBTASKS), (1, 1, 1, 0.5), 40),
        (uoj(UOJ_SUBTASKS), (1, 0, 1, 1), 0),
        (uoj(UOJ_SUBTASKS + "subtask_type min\n"), (1, 0.5, 1, 1), 50),
        (cms(), (1, 1, 1, 0), 75),
        (cms(gen="#ST: 30\n1\n#COPY: a\n\n# big\n#ST: 70\n2\n3\n"), (1, 1, 1, 0), 30),
        (cms("score_type: GroupMul\nscore_type_parameters: [[40, 2], [60, '00[23]']]"), (0.5, 0.5, 1, 1), 70),
        (dmoj(batch(30, 1, 2), batch(70, 3, 4)), (1, 1, 1, 0), 30),
        (dmoj(batch(30, 1, 2), batch(70, 3, 4, more="dependencies: [1], ")), (0, 1, 1, 1), 0),
        (dmoj(*(f"in: {k}.in, out: {k}.out, points: {k - 1}" for k in range(1, 5))), (1, 0, 1, 1), 5),
        (dmoj(*(f"in: {k}.in, out: {k}.out, points: {k - 1}" for k in range(1, 5))), (0, 1, 1, 1), 0),
        (libreoj("min"), (0.5, 0.5, 1, 0), 50),
        (libreoj("mul"), (0.5, 0.5, 1, 0), 40),
        (kattis("type: scoring") | TEN_EACH, (1, 1, 1, 0), 30),
        (kattis("type: scoring") | TEN_EACH | {"domjudge-problem.ini": ""}, (1, 1, 1, 1), 10),
        (kattis("type: pass-fail\ntype: scoring") | TEN_EACH, (1, 1, 1, 1), 40),
        (LEMON, (1, 0.5, 1, 1), 80),
        (LEMON, (1, 0, 1, 1), 0),
    ],
    ids=range(22),
)
def test_scores_follow_the_judge(files, shares, expected):
    assert scored(read(files), *shares) == expected


def test_dmoj_pairs_the_files_of_its_archive_even_inside_a_zip():
    with zipfile.ZipFile("d.zip", "w") as inner:
        for name in pairs("a.{}.in", "a.{}.out", ("1-1", "1-2", "2-1")):
            inner.writestr(name, "1")
    with zipfile.ZipFile("p.zip", "w") as outer:
        outer.write("d.zip")
        outer.writestr("init.yml", "archive: d.zip\ntest_cases: {case_points: [30, 70]}")
    assert scored(read({}, "p.zip"), 1, 0, 1) == 70


@pytest.mark.parametrize(
    ("files", "named"),
    [
        (uoj("submit_answer on\n"), "submit_answer"),
        (cms() | {"check/manager.cpp": ""}, "check/manager.cpp"),
        (dmoj(batch(1, 1), top="checker: my.py\n"), "checker: my.py"),
        (dmoj(batch(1, 1), top="generator: g.cpp\n"), "generator"),
        (pairs() | {"data.yml": "interactor: {fileName: a.cpp}"}, "interactor"),
    ],
    ids=range(5),
)
def test_what_is_left_is_refused_by_name(files, named):
    with pytest.raises(ConfigError, match=f"not judged here: {named}"):
        read(files)


def test_a_second_configuration_is_named_and_can_be_chosen():
    assert "data.yml is not read" in read(libreoj("min") | {"config.yaml": ""}).notes[0]
    assert read({}, "data.yml").layout == "LibreOJ"


def test_an_input_that_the_configuration_leaves_out_is_named():
    assert read(dmoj(batch(1, 1, 2, 3))).notes[0].endswith("listing: 4.in.")


def test_a_package_in_a_second_folder_of_tests_is_not_passed_over():
    with pytest.raises(ConfigError, match="both tests and data"):
        read(
            pairs("tests/{}.in", "tests/{}.out")
            | pairs("data/{}.in", "data/{}.out")
            | {"data/config.yaml": ""}
        )


@pytest.mark.parametrize(
    ("files", "defines"),
    [
        (uoj(""), True),
        (libreoj("min"), True),
        (pairs() | {"config.yml": "1.in: {score: 5}"}, True),
        (pairs() | {"config.yaml": ""}, False),
        (kattis(), False),
        (LEMON, False),
    ],
    ids=range(6),
)
def test_online_judge_is_defined_where_the_judge_defines_it(files, defines):
    assert (ONLINE_JUDGE in read(files).rules.flags) == defines


def test_hydro_has_its_servers_rates_and_limit_on_files():
    problem = read(pairs(numbers=range(50)) | {"config.yaml": "time_limit_rate: {java: 3}"})
    assert problem.time_factors == {".java": 3, ".kt": 2}
    assert "101 files" in problem.notes[0]


@pytest.mark.parametrize("path", [".", "a.cdf", "data", "data/sum"])
def test_a_lemon_task_is_read_from_its_contest_file(path):
    task = cdf(compilerConfiguration={"g++": "C++14 O2", "gcc": "default"})
    problem = read(LEMON | {"a.cdf": task}, path, "sum.cpp")
    assert (problem.files, problem.rules.cxxflags) == (FileIO("sum.in", "sum.out"), ("-std=c++14", "-O2"))


def test_kattis_constants_reach_validators_and_groups_but_not_tests():
    files = {
        "output_validator/v.py": "{{n}} {{n.word}} {{other}}",
        "data/secret/test_group.yaml": "input_validator_args: {bounds: [--most, {{n}}]}",
    }
    problem = read(kattis("problem_format_version: 2025-09\nconstants: {n: {value: 5, word: five}}") | files)
    assert problem.checker.source.read_text() == "5 five {{other}}"
    assert problem.tests[0].named_validator_arguments == (("bounds", ("--most", "5")),)


def test_kattis_solutions_are_declared_by_folder_rule_and_tag():
    files = {
        "submissions/accepted/a.py": "",
        "submissions/mixed/b.py": "# @EXPECTED_RESULTS@: CORRECT, TIMELIMIT\n",
        "submissions/mixed/c.py": "",
        "submissions/submissions.yaml": "'*/{c,d}.py':\n  secret/g/{1,2}: {permitted: [AC]}\n  score: [1, 2]",
    }
    a, b, c = read(kattis() | files).solutions
    assert (a.name, a.expectations) == ("accepted/a.py", (ACCEPTED,))
    assert b.expectations == (Expectation(overall=TIMEOUTS | {Verdict.AC}),)
    first_two = Expectation(ACCEPTED.permitted, tests=frozenset({"secret/g/1", "secret/g/2"}))
    assert c.expectations == (Expectation(score=(1, 2)), first_two)


def test_polygon_solutions_are_declared_by_their_tags():
    tagged = '<solutions><solution tag="time-limit-exceeded"><source path="slow.py"/></solution></solutions>'
    xml = (PROGRAMS / "polygon.xml").read_text().replace("<assets>", f"<assets>{tagged}")
    [slow] = read({"problem.xml": xml} | dict.fromkeys(["slow.py", "tests/01", "files/gen.py"], "")).solutions
    assert (slow.name, slow.expectations[0].required) == ("slow.py", TIMEOUTS)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Accepted", ACCEPTED),
        ("scores 30", Expectation(score=(30, 30))),
        ("30..60.5", Expectation(score=(30, 60.5))),
        ("passes 1, 2", Expectation(passed_subtasks=frozenset("12"))),
        ("scores 60..30", None),
        ("fine", None),
    ],
)
def test_declarations(text, expected):
    assert parse_expectation(text) == expected


def test_a_configuration_of_an_unknown_layout_is_found():
    files = {"problem.json": json.dumps({"subtasks": []}), "result.json": '{"score": 1}'}
    assert [file.name for file in read(pairs() | files).unread] == ["problem.json"]
