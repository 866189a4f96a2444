import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import cdf, cdf_case, write

from duipai.comparing.named import LEMON_LINES, LEMON_TOKENS, lemon_reals
from duipai.errors import ConfigError
from duipai.formats.lemon import read_cdf
from duipai.formats.problem import Aggregation, Checker
from duipai.judging.protocols import CheckerProtocol
from duipai.model import MIB, FileIO, Limits


@pytest.fixture(autouse=True)
def data(folder):
    write({f"data/sum/sum{k}.{ending}": "1\n" for k in (1, 2, 3) for ending in ("in", "ans")})


def read(content):
    write({"c.cdf": content})
    return read_cdf(Path("c.cdf"), Path("data").absolute())


def test_subtasks_limits_and_files():
    second = cdf_case(70, 2, 3, timeLimit=1500, memoryLimit=64)
    second["inputFiles"].append("1_lemon_SUbtaskDEPENDENCE_fLAg")
    contest = read(cdf(testCases=[cdf_case(30, 1), second], standardOutputCheck=True, subFolderCheck=True))
    [(title, source_name, problem, in_subfolder)] = contest.tasks
    assert (contest.title, title, source_name, in_subfolder) == ("模拟赛", "求和", "sum", True)
    assert (problem.files, problem.full_score) == (FileIO("sum.in", None), 100)
    subtask = problem.subtasks[1]
    assert (subtask.aggregation, subtask.needs) == (Aggregation.MIN, (problem.subtasks[0].name,))
    assert [(test.name, test.limits) for test in subtask.tests] == [
        (name, Limits(1.5, 64 * MIB)) for name in ("sum2", "sum3")
    ]


@pytest.mark.parametrize(("mode", "comparison"), [(0, LEMON_LINES), (1, LEMON_TOKENS), (3, lemon_reals(5))])
def test_comparisons(mode, comparison):
    assert read(cdf(comparisonMode=mode, realPrecision=5)).tasks[0].problem.comparison == comparison


def test_a_checkers_source_is_preferred_to_its_executable(folder):
    write({"data/sum/spj.exe": "MZ", "data/sum/spj.cpp": ""})
    problem = read(cdf(comparisonMode=4, specialJudge="SUM\\spj.exe")).tasks[0].problem
    assert problem.checker == Checker(folder / "data/sum/spj.cpp", CheckerProtocol.LEMON)


def test_a_title_of_rare_characters_is_still_utf8():
    assert read(cdf().replace("模拟赛", "廊掂敛壕")).title == "廊掂敛壕"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings(encoding):
    assert read(cdf().replace(",", ",\r\n").encode(encoding)) == read(cdf())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bytes.fromhex("20111127 0000"), "old binary format"),
        ("{", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"tasks": []}', "no tasks"),
        (cdf(taskType=1), "求和, taskType 1"),
        (cdf(comparisonMode=2), "external diff"),
        (cdf(testCases=[]), "from 1 to"),
        (cdf(testCases=[cdf_case(10, 9)]), "sum/sum9.in is missing"),
        (cdf(testCases=[cdf_case(10, 1, timeLimit="soon")]), r"testCases\[0\].timeLimit cannot be"),
        (cdf(testCases=[cdf_case(10, 1, inputFiles=["../c.cdf"])]), "its own folder"),
        (cdf(testCases=[cdf_case(10, 1, inputFiles=["1_lemon_SUbtaskDEPENDENCE_fLAg"])]), "earlier"),
        (cdf(outputFileName="../sum.out"), "without a folder"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_judged_is_named(content, cause):
    with pytest.raises(ConfigError, match=cause):
        read(content)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5), st.lists, max_leaves=3
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([*json.loads(cdf())["tasks"][0], *cdf_case(1, 1)]), VALUES)
def test_any_value_is_read_or_refused(key, value):
    try:
        contest = read(cdf(**{"testCases": [cdf_case(100, 1, **{key: value})], key: value}))
    except ConfigError as error:
        assert "c.cdf" in error.message or "taskType" in error.message
    else:
        assert len(contest.tasks[0].problem.tests) == 1
