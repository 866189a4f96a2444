"""Writes Hydro's test data, which is a flat zip with `config.yaml`."""

import shlex
from collections.abc import Mapping, Sequence
from itertools import count
from math import ceil

from duipai.authoring.embed import encoded
from duipai.authoring.judges import cpp_judge, hydro_judge, judge_source
from duipai.authoring.material import Material
from duipai.authoring.package import BUNDLED, LIKE_TESTLIB, Package, Target, as_yaml, files_of, whole_points
from duipai.comparing.named import HYDRO_DEFAULT, LINES, STOCK_CHECKERS, TOKENS
from duipai.data import Data
from duipai.errors import ConfigError
from duipai.formats.hydro import rate_keys, server_refusal
from duipai.formats.problem import FULL_SCORE, Aggregation, Subtask
from duipai.i18n import _
from duipai.judging.protocols import CheckerProtocol, InteractorProtocol
from duipai.model import MIB, FileIO, Limits

_SERVER_MOST_MIB = 512
# Hydro calls these checkers in their own way, under these same names.
_OTHER_CHECKERS = frozenset(map(CheckerProtocol, ("lemon", "syzoj", "hustoj", "qduoj", "kattis")))


def _package(material: Material) -> Package:
    notes, limits = [], material.limits
    if not material.is_converted and (refusal := server_refusal(material.tests)):
        raise ConfigError(refusal, _("Use fewer tests or a lower time limit."))
    if material.is_converted and limits.memory_bytes > _SERVER_MOST_MIB * MIB:
        limits = Limits(limits.cpu_seconds, _SERVER_MOST_MIB * MIB)
        note = _("The memory limit was lowered to {size} MiB, the most that a stock Hydro server allows.")
        notes.append(note.format(size=_SERVER_MOST_MIB))
    files: dict[str, Data] = {}
    cases, numbers = [], count(1)
    for subtask in material.problem.subtasks:
        own = []
        for test, number in zip(subtask.tests, numbers, strict=False):
            files |= files_of(test, f"{number}.in", f"{number}.ans")
            differing = _limit_keys(test.limits).items() - _limit_keys(material.limits).items()
            own.append({"input": f"{number}.in", "output": f"{number}.ans", **dict(sorted(differing))})
        cases.append(own)
    (judging, programs), (grading, graders) = _judging(material), _grading(material)
    text = config(
        {**judging, **grading, **rate_keys(material.problem)}, limits, material.problem.subtasks, cases
    )
    return Package({"config.yaml": text, **programs, **graders, **files}, notes, cpp14_judge="Hydro")


def config(
    keys: Mapping[str, object],
    limits: Limits,
    subtasks: Sequence[Subtask],
    cases: Sequence[Sequence[Mapping[str, object]]],
) -> bytes:
    """Return the text of `config.yaml`, with these cases in place of each subtask's tests."""
    if limits.memory_bytes > _SERVER_MOST_MIB * MIB:
        message = _("A stock Hydro server allows at most {size} MiB of memory.").format(size=_SERVER_MOST_MIB)
        raise ConfigError(message, _("Lower the memory limit."))
    ids = {subtask.name: number for number, subtask in enumerate(subtasks, 1)}
    entries: list[dict[str, object]] = []
    scores = whole_points([each.points for each in subtasks])
    for subtask, score, own in zip(subtasks, scores, cases, strict=True):
        if not score and 0 < sum(scores) < FULL_SCORE:  # Hydro would give it what is left of 100
            raise TARGET.refusal(_("a subtask worth 0 in a problem worth less than 100"))
        points = [test.points for test in subtask.tests]
        if subtask.aggregation is Aggregation.SUM and len(set(points)) > 1:
            own = [
                {**case, "score": each} for case, each in zip(own, whole_points(points, score), strict=True)
            ]
        way = "min" if subtask.aggregation in BUNDLED else subtask.aggregation.value
        way = way if score else "sum"  # Hydro never runs any other kind that is worth 0
        needed = [ids[name] for name in subtask.needs if name in ids]
        needs = {"if": needed} if needed else {}
        entries.append({"id": len(entries) + 1, "score": score, "type": way, **needs, "cases": list(own)})
    return as_yaml({**keys, **_limit_keys(limits), "subtasks": entries})


def _limit_keys(limits: Limits) -> dict[str, str]:
    milliseconds = max(1, round(limits.cpu_seconds * 1000))
    return {"time": f"{milliseconds}ms", "memory": f"{ceil(limits.memory_bytes / MIB)}m"}


def _judging(material: Material) -> tuple[dict[str, str], dict[str, Data]]:
    """Return the keys that say how a solution is run and judged, and the programs that they name."""
    if material.problem.interactor:
        name, content = _program(material, "interactor")
        return {"type": "interactive", "interactor": name}, {name: content}
    keys, checker = {"type": "default", **_file_keys(material.files)}, material.problem.checker
    if material.compares_as(LINES, HYDRO_DEFAULT):
        return keys, {}
    protocol = checker.protocol if checker else None
    keys["checker_type"] = protocol.value if protocol in _OTHER_CHECKERS else "testlib"
    if not checker and material.comparison.name in STOCK_CHECKERS:
        return keys | {"checker": material.comparison.name}, {}
    if material.compares_as(TOKENS):
        return keys | {"checker": "wcmp"}, {}
    name, content = _program(material, "checker", is_adapted=protocol not in _OTHER_CHECKERS)
    return keys | {"checker": name}, {name: content}


def _program(material: Material, stem: str, *, is_adapted: bool = True) -> tuple[str, Data]:
    source = judge_source(material)
    if source and source.path.suffix.lower() == ".py" and not source.arguments:
        return f"{stem}.py", source.path
    content = hydro_judge(material) if is_adapted else encoded(cpp_judge(material, with_testlib=False))
    return f"{stem}.cc", content


def _grading(material: Material) -> tuple[dict[str, object], dict[str, Data]]:
    """Return the files that a solution is built with, and the key that names them."""
    problem = material.problem
    files: dict[str, Data] = {path.name: path for path in (*problem.solution_files, *problem.grader)}
    if sources := [path.name for path in problem.grader if path.suffix in (".cpp", ".cc")]:
        files["compile.sh"] = (
            f"g++ foo.cc {shlex.join([*sources, *problem.rules.flags])} -o foo -O2 -std=c++17\n".encode()
        )
    return {"user_extra_files": list(files)} if files else {}, files


def _file_keys(files: FileIO) -> dict[str, str]:
    if files == FileIO():
        return {}
    stem = (files.input_name or "").removesuffix(".in")
    if files != FileIO(f"{stem}.in", f"{stem}.out"):
        raise ConfigError(
            _("Hydro needs both files to have one name, with the endings .in and .out."),
            _("Name them like this: --input-file sum.in --output-file sum.out"),
        )
    return {"filename": stem}


TARGET = Target(
    "Hydro",
    _package,
    LIKE_TESTLIB | _OTHER_CHECKERS,
    frozenset({InteractorProtocol.TESTLIB, InteractorProtocol.HYDRO}),
    BUNDLED | {Aggregation.SUM, Aggregation.MAX},
    has_dependencies=True,
    has_limits_per_test=True,
    has_files=True,
    has_graders=True,
    has_limits_per_language=True,
)
