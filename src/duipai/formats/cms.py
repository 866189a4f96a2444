"""Reads a task of CMS in the Italian layout, which `task.yaml` and `gen/GEN` describe."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from duipai.comparing.comparison import Comparison
from duipai.comparing.whitespace import Spacing
from duipai.errors import ConfigError
from duipai.folders import Folder, entries_of
from duipai.formats.config import Setting, read_config, unsupported
from duipai.formats.expectations import ACCEPTED
from duipai.formats.pairs import unlisted_notes
from duipai.formats.problem import (
    FULL_SCORE,
    MOST_TESTS,
    Aggregation,
    Checker,
    Problem,
    Rules,
    Solution,
    StoredTest,
    Subtask,
    shared_equally,
    subtask_of,
)
from duipai.formats.yaml_config import Node, read_yaml
from duipai.i18n import _
from duipai.judging.protocols import CheckerProtocol
from duipai.model import MIB, FileIO, Limits

RULES = Rules(flags=("-DEVAL",))
_WHITE_DIFF = Comparison("CMS white-diff", Spacing.TOKENS_BY_LINE)
_OLD_KEYS = {"timeout": "time_limit", "memlimit": "memory_limit"}
_WAYS = {"Sum": Aggregation.SUM, "GroupMin": Aggregation.MIN, "GroupMul": Aggregation.PRODUCT}
_SOURCES = (".cpp", ".cc", ".c", ".py", ".pas")
_Tests = Callable[[int], list[StoredTest]]  # returns that many tests, from the first
_Groups = list[tuple[float, int | re.Pattern[str]]]  # points, and a number of tests or a pattern of names


def read_package(path: Path) -> Problem:
    folder, root = Folder(path.parent), read_yaml(path, last_wins=True)
    config = {_OLD_KEYS.get(key, key): node for key, node in root.entries().items()}
    for key in ("output_only", "output_only_testcases", "output_optional_testcases"):
        if key in config and config[key].text.lower() not in ("", "false"):
            raise unsupported(key)
    if manager := _program(folder, "check/manager", "cor/manager", "check/controller", "cor/controller"):
        raise unsupported(manager.relative_to(folder.path).as_posix())
    seconds, memory = ((config.get(key) or root.at(key)).positive() for key in _OLD_KEYS.values())

    def tests(count: int) -> list[StoredTest]:
        def file(side: str, number: int) -> Path:
            return replace(root, text=f"{side}/{side}{number}.txt").file_in(folder)

        limits = Limits(seconds, int(memory * MIB))
        return [StoredTest(f"{k:03}", file("input", k), file("output", k), limits) for k in range(count)]

    checker = _program(folder, "check/checker", "cor/correttore")
    reference = _program(folder, "sol/solution", "sol/soluzione")
    beside = entries_of(folder.resolve("sol"))
    graders = [file for file in beside if file.stem in ("grader", "stub") and file.suffix]
    subtasks = _subtasks(root, config, folder.file("gen/GEN"), tests)
    return Problem(
        "CMS",
        folder.path,
        subtasks,
        RULES,
        _WHITE_DIFF,
        Checker(checker, CheckerProtocol.CMS) if checker else None,
        files=FileIO(_file_name(config, "infile", "input.txt"), _file_name(config, "outfile", "output.txt")),
        grader=(*graders, *(file for file in beside if graders and file.suffix == ".h")),
        notes=unlisted_notes("CMS", folder.path, subtasks),
        solutions=(Solution(reference.name, reference, reference.stem, (ACCEPTED,)),) if reference else (),
    )


def _program(folder: Folder, *names: str) -> Path | None:
    """Find a program's source, which builds on any machine, or else its executable."""
    return next(filter(None, (folder.file(name + end) for name in names for end in (*_SOURCES, ""))), None)


def _file_name(config: Mapping[str, Node], key: str, default: str) -> str | None:
    if key not in config:
        return default
    return config[key].file_name() if config[key].text else None


def _subtasks(root: Node, config: Mapping[str, Node], gen: Path | None, tests: _Tests) -> tuple[Subtask, ...]:
    if config.keys() >= {"score_type", "score_type_parameters", "n_input"}:
        way, parameters = config["score_type"].choice(_WAYS), config["score_type_parameters"]
        every = tests(config["n_input"].integer(1, MOST_TESTS))
        if way is Aggregation.SUM:
            return shared_equally(every, parameters.number() * len(every))
        return _grouped([_pair(group) for group in parameters.items()], every, way)
    groups, count = _read_gen(gen) if gen else ([], root.at("n_input").integer(1, MOST_TESTS))
    if groups:
        return _grouped(groups, tests(count), Aggregation.MIN)
    return shared_equally(
        tests(count), config["total_value"].number() if "total_value" in config else FULL_SCORE
    )


def _pair(group: Node) -> tuple[float, int | re.Pattern[str]]:
    """Read a subtask's points, and its number of tests or the pattern of their names."""
    try:
        points, members = group.items()[:2]
        is_count = members.text.isdigit() and not members.is_quoted
        return points.number(), members.integer() if is_count else re.compile(members.text)
    except ValueError, re.error:
        raise group.invalid(_("Write each subtask as [points, number of tests].")) from None


def _grouped(groups: _Groups, tests: list[StoredTest], way: Aggregation) -> tuple[Subtask, ...]:
    subtasks, start = [], 0
    for number, (points, members) in enumerate(groups, 1):
        if isinstance(members, int):
            own, start = tests[start : start + members], start + members
        else:
            own = [test for test in tests if members.match(test.name)]
        if not own:
            message = _("Subtask {name} has no tests.").format(name=number)
            raise ConfigError(message, _("Add its tests, or remove it from the configuration."))
        subtasks.append(subtask_of(str(number), points, own, way))
    return tuple(subtasks)


def _read_gen(path: Path) -> tuple[_Groups, int]:
    """Return the points and number of tests after each `#ST:` line, and the number of all tests."""
    points, counts = [], [0]
    for number, line in enumerate(read_config(path).splitlines(), 1):
        test, _mark, comment = map(str.strip, line.partition("#"))
        if comment.startswith("ST:"):
            stated = Setting("gen/GEN", number, "ST", comment.removeprefix("ST:").strip())
            if counts[0]:
                message = _("There are tests before the first subtask.")
                raise stated.error(message, _("Move this line above them."))
            points.append(stated.number())
            counts.append(0)
        counts[-1] += bool(test or comment.startswith("COPY:"))
    return list(zip(points, counts[1:], strict=True)), sum(counts)
