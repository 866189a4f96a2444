"""Writes a LemonLime contest of one task, which can be opened or imported into another contest."""

import json
from collections.abc import Iterator, Sequence
from itertools import count
from math import ceil
from pathlib import Path

from duipai.authoring.embed import encoded
from duipai.authoring.judges import cpp_judge, hydro_judge
from duipai.authoring.material import Material
from duipai.authoring.package import BUNDLED, LIKE_TESTLIB, Package, Target, files_of, whole_points
from duipai.comparing.named import LEMON_LINES, LEMON_TOKENS
from duipai.data import Data
from duipai.formats.lemon import DEPENDENCY_ENDING
from duipai.formats.problem import FULL_SCORE, StoredTest, Subtask
from duipai.i18n import _
from duipai.judging.protocols import CheckerProtocol
from duipai.model import MIB

_BY_LINES, _BY_TOKENS, _LEMON_CHECKER, _TESTLIB_CHECKER = 0, 1, 4, 5


def _package(material: Material) -> Package:
    given, written = material.files.input_name, material.files.output_name
    name = Path(given).stem if given else material.name
    files: dict[str, Data] = {}
    mode, notes = _comparison_mode(material), []
    if mode in (_LEMON_CHECKER, _TESTLIB_CHECKER):
        is_own = mode == _LEMON_CHECKER
        source = (
            encoded(cpp_judge(material, with_testlib=True))
            if is_own
            else hydro_judge(material, with_testlib=True)
        )
        files[f"data/{name}/checker.cpp"] = source
        notes.append(_("LemonLime builds no checker: compile checker.cpp to checker.exe beside it."))
    task = {  # LemonLime refuses a task that lacks any of these keys
        "problemTitle": name,
        "sourceFileName": name,
        "inputFileName": given or f"{name}.in",
        "outputFileName": written or f"{name}.out",
        "standardInputCheck": not given,
        "standardOutputCheck": not written,
        "taskType": 0,
        "subFolderCheck": False,
        "comparisonMode": mode,
        "diffArguments": "--ignore-space-change --text --brief",
        "realPrecision": 3,
        "specialJudge": f"{name}/checker.exe" if files else "",
        "compilerConfiguration": {},
        "answerFileExtension": "out",
        "testCases": list(_cases(material.problem.subtasks, name, files)),
    }
    contest = {"version": "1.0", "contestTitle": name, "tasks": [task], "contestants": []}
    return Package({f"{name}.cdf": json.dumps(contest, ensure_ascii=False).encode(), **files}, notes)


def _comparison_mode(material: Material) -> int:
    if material.compares_as(LEMON_TOKENS):
        return _BY_TOKENS
    if material.compares_as(LEMON_LINES):
        return _BY_LINES
    checker = material.problem.checker
    return _LEMON_CHECKER if checker and checker.protocol is CheckerProtocol.LEMON else _TESTLIB_CHECKER


def _cases(subtasks: Sequence[Subtask], name: str, files: dict[str, Data]) -> Iterator[dict[str, object]]:
    """Yield LemonLime's test cases, each of which takes the lowest score of its tests. Adds their files."""
    groups: list[tuple[Subtask, float, Sequence[StoredTest]]] = []
    for subtask in subtasks:
        if subtask.aggregation in BUNDLED:
            groups.append((subtask, subtask.points, subtask.tests))
        else:
            groups += ((subtask, test.points, [test]) for test in subtask.tests)
    numbers = count(1)
    for (subtask, _points, tests), score in zip(
        groups, whole_points([group[1] for group in groups], max(FULL_SCORE, len(groups))), strict=True
    ):
        stems = [f"{name}/{name}{next(numbers)}" for _test in tests]
        for stem, test in zip(stems, tests, strict=True):
            files |= files_of(test, f"data/{stem}.in", f"data/{stem}.ans")
        needs = [
            f"{k}{DEPENDENCY_ENDING}" for k, group in enumerate(groups, 1) if group[0].name in subtask.needs
        ]
        yield {
            "fullScore": score,
            "timeLimit": max(1, round(1000 * max(test.limits.cpu_seconds for test in tests))),
            "memoryLimit": ceil(max(test.limits.memory_bytes for test in tests) / MIB),
            "inputFiles": [*(f"{stem}.in" for stem in stems), *needs],
            "outputFiles": [f"{stem}.ans" for stem in stems],
        }


TARGET = Target(
    "LemonLime",
    _package,
    LIKE_TESTLIB | {CheckerProtocol.LEMON},
    has_dependencies=True,
    has_limits_per_test=True,
    has_files=True,
)
