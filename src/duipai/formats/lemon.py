"""Reads the contest file of LemonLime, which is JSON with the ending `.cdf`."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from duipai.comparing.named import LEMON_LINES, LEMON_TOKENS, lemon_reals
from duipai.errors import ConfigError
from duipai.folders import Folder, entries_of, is_inside
from duipai.formats.archive import written_in_cache
from duipai.formats.config import Setting, read_config, several_problems, unsupported
from duipai.formats.problem import (
    MOST_TESTS,
    Aggregation,
    Checker,
    Dependence,
    Problem,
    Rules,
    StoredTest,
    Subtask,
)
from duipai.i18n import _, in_a_list, said_of
from duipai.judging.protocols import CheckerProtocol
from duipai.model import MIB, FileIO, Limits

RULES = Rules(whole_points=True, counts_static_memory=True)
_ORDINARY, _WITH_GRADER = 0, 2
# LemonLime's own names for the settings of g++, such as "C++14 O2".
_STOCK_CONFIGURATION = re.compile(r"C\+\+(\d\d)(?: (O[23]))?")
_BINARY_MAGIC = bytes.fromhex("20111127")
DEPENDENCY_ENDING = "_lemon_SUbtaskDEPENDENCE_fLAg"  # after the number of a test case, among the inputs
_DEPENDENCY = re.compile(rf"(\d+){DEPENDENCY_ENDING}")
_CHECKER_MODES = {4: CheckerProtocol.LEMON, 5: CheckerProtocol.TESTLIB}


class Task(NamedTuple):
    """Holds one problem of a contest, and where a contestant's source for it lies."""

    title: str
    source_name: str  # of a contestant's file, without its ending
    problem: Problem
    in_subfolder: bool | None = None  # of that name; None if either place will do


class Contest(NamedTuple):
    """Holds the tasks that every contestant is judged on."""

    title: str
    tasks: tuple[Task, ...]


@dataclass(frozen=True)
class _Part(Setting):
    """Holds a JSON value. The file is one long line, so errors place it by its whole path of keys."""

    value: object

    def placed(self, message: str) -> str:
        return said_of(self.file, message)

    def at(self, key: str, default: object = None) -> _Part:
        path = f"{self.key}.{key}".lstrip(".")
        value = self.value.get(key, default) if isinstance(self.value, dict) else None
        if value is None:
            raise self.error(_("{key} is missing.").format(key=path), _save_again())
        return self._part(path, value)

    def items(self) -> list[_Part]:
        if not isinstance(self.value, list):
            raise self.error(_("{key} must be a list.").format(key=self.key), _save_again())
        return [self._part(f"{self.key}[{k}]", item) for k, item in enumerate(self.value)]

    def is_true(self) -> bool:
        return self.choice({"true": True, "false": False})

    def _part(self, key: str, value: object) -> _Part:
        text = "..." if isinstance(value, dict | list) else str(value).strip()
        return _Part(self.file, 1, key, text, value)


def cdf_in(folder: Path) -> Path | None:
    """Return the folder's contest file, if it has one."""
    found = [path for path in entries_of(folder) if path.suffix.lower() == ".cdf"]
    if len(found) > 1:
        message = _("There are several contest files: {names}.")
        names = in_a_list(path.name for path in found)
        raise ConfigError(message.format(names=names), _("Move all but one out of the folder."))
    return next(iter(found), None)


def read_task(path: Path, solution: Path | None) -> Problem | None:
    """Read one task, given a contest's file, its folder or a folder under its `data/`."""
    data = next((folder for folder in (path, path.parent) if folder.name.lower() == "data"), None)
    cdf = path if path.is_file() else cdf_in(data.parent if data else path)
    if not cdf:
        return None
    data, root = Folder(cdf.parent).resolve("data"), _Part(cdf.name, 1, "", "", _parsed(cdf))
    place = path if is_inside(path, data) else data
    tasks = {
        task.at("sourceFileName").text.casefold(): task
        for task in root.at("tasks").items()
        for case in task.at("testCases").items()[:1]
        for answer in case.at("outputFiles").items()[:1]
        if is_inside(Folder(data).resolve(answer.text), place)
    }
    if solution and (named := tasks.get(solution.stem.casefold())):
        return _task(named, Folder(data)).problem
    if len(tasks) > 1:
        raise several_problems(cdf, list(tasks))
    return next((_task(task, Folder(data)).problem for task in tasks.values()), None)


def read_cdf(path: Path, data: Path) -> Contest:
    root = _Part(path.name, 1, "", "", _parsed(path))
    tasks = tuple(_task(part, Folder(data)) for part in root.at("tasks").items())
    if not tasks:
        raise root.error(_("The contest has no tasks."), _("Add them in LemonLime, or remove the file."))
    return Contest(root.at("contestTitle", "").text or path.stem, tasks)


def _parsed(path: Path) -> object:
    with path.open("rb") as file:
        if file.read(len(_BINARY_MAGIC)) == _BINARY_MAGIC:
            message = _("{name} is in Lemon's old binary format.").format(name=path.name)
            raise ConfigError(message, _save_again())
    try:
        return json.loads(read_config(path))
    except (ValueError, RecursionError) as error:
        message = _("{name} is not valid JSON: {reason}").format(name=path.name, reason=error)
        raise ConfigError(message, _save_again()) from None


def _save_again() -> str:
    return _("Open the contest in a current LemonLime, and save it.")


def _task(task: _Part, data: Folder) -> Task:
    source_name = task.at("sourceFileName").file_name()
    title = task.at("problemTitle", "").text or source_name
    if (kind := task.at("taskType", 0).integer()) not in (_ORDINARY, _WITH_GRADER):
        raise unsupported(f"{title}, taskType {kind}")
    cxxflags, notes = _compiler_settings(task)
    problem = Problem(
        "LemonLime",
        data.path,
        _subtasks(task.at("testCases"), data),
        replace(RULES, cxxflags=cxxflags),
        files=FileIO(_file_name(task, "Input"), _file_name(task, "Output")),
        grader=_grader(task, data) if kind == _WITH_GRADER else (),
        notes=notes,
    )
    in_subfolder = task.at("subFolderCheck", False).is_true()
    return Task(title, source_name, _with_comparison(problem, task, data), in_subfolder)


def _file_name(task: _Part, direction: str) -> str | None:
    is_standard = task.at(f"standard{direction}Check", False).is_true()
    return None if is_standard else task.at(f"{direction.lower()}FileName").file_name()


def _subtasks(listing: _Part, data: Folder) -> tuple[Subtask, ...]:
    cases = listing.items()
    if not 0 < sum(len(case.at("outputFiles").items()) for case in cases) <= MOST_TESTS:
        message = _("{key} must have from 1 to {most} tests.").format(key=listing.key, most=MOST_TESTS)
        raise listing.error(message, _("Add or remove tests in LemonLime."))
    return tuple(_subtask(case, number, data) for number, case in enumerate(cases, 1))


def _subtask(case: _Part, number: int, data: Folder) -> Subtask:
    inputs, needs = [], []
    for part in case.at("inputFiles").items():
        if found := _DEPENDENCY.fullmatch(part.text):
            if found[1] not in map(str, range(1, number)):
                raise part.invalid(_("A test case can only depend on an earlier one."))
            needs.append(found[1])
        else:
            inputs.append(part.file_in(data))
    answers = [part.file_in(data) for part in case.at("outputFiles").items()]
    if not answers or len(inputs) != len(answers):
        message = _("{key} needs an answer for each input, and at least one.").format(key=case.key)
        raise case.error(message, _save_again())
    points = case.at("fullScore").number()
    limits = Limits(case.at("timeLimit").number(1) / 1000, case.at("memoryLimit").integer(1, 1 << 20) * MIB)
    tests = (
        StoredTest(given.stem, given, answer, limits, points, number)
        for given, answer in zip(inputs, answers, strict=True)
    )
    return Subtask(
        str(number), points, tuple(tests), Aggregation.MIN, tuple(needs), dependence=Dependence.SOME_POINTS
    )


def _with_comparison(problem: Problem, task: _Part, data: Folder) -> Problem:
    mode = task.at("comparisonMode", 1)
    match mode.integer(0, 5):
        case 0:
            return replace(problem, comparison=LEMON_LINES)
        case 1:
            return replace(problem, comparison=LEMON_TOKENS)
        case 2:
            raise mode.invalid(_("An external diff is not run here. Choose another comparison in LemonLime."))
        case 3:
            return replace(problem, comparison=lemon_reals(task.at("realPrecision", 3).integer(0, 18)))
        case number:
            checker = task.at("specialJudge")
            # The file is an executable for the setter's machine; its source builds on any.
            source = replace(checker, text=re.sub(r"(?i)(\.exe)?$", ".cpp", checker.text, count=1))
            path = (source if data.file(source.text) else checker).file_in(data)
            return replace(problem, checker=Checker(path, _CHECKER_MODES[number]))


def _grader(task: _Part, data: Folder) -> tuple[Path, ...]:
    """Return the grader, and its header under the name that a solution includes."""
    header = task.at("interactorName").file_name()
    files = {"__grader.cpp": task.at("grader").file_in(data), header: task.at("interactor").file_in(data)}
    return written_in_cache(files, "grader")


def _compiler_settings(task: _Part) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the flags for C++, and a note on the settings whose names do not show their flags."""
    chosen = task.at("compilerConfiguration", {}).value
    flags: tuple[str, ...] = ()
    unknown = []
    for tool, name in chosen.items() if isinstance(chosen, dict) else ():
        if stock := _STOCK_CONFIGURATION.fullmatch(str(name)):
            flags = (f"-std=c++{stock[1]}", f"-{stock[2] or 'O0'}")
        elif name not in ("default", "disable"):
            unknown.append(f"{tool}: {name}")
    message = _("Its compiler settings ({names}) stay in LemonLime. Give flags with --cxxflags.")
    return flags, (message.format(names=in_a_list(unknown)),) if unknown else ()
