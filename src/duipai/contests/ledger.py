"""Keeps results in the cache, so that only what changed is judged again: a source, a test or a setting."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

from duipai.contests.marks import Marked, SourceToMark
from duipai.data import digest_of
from duipai.folders import is_inside
from duipai.formats.problem import Problem, StoredTest
from duipai.grading.results import CaseResult
from duipai.i18n import chosen_language
from duipai.judging.checkers import CheckerProgram
from duipai.judging.programs import Programs
from duipai.model import Verdict
from duipai.toolchains.cache import cache_root, draft_entry, key_of
from duipai.toolchains.program import Program


class ResultLedger:
    """Finds the kept results of one task's sources."""

    def __init__(self, problem: Problem, programs: Programs, rejudge: bool) -> None:
        checker = programs.checker if isinstance(programs.checker, CheckerProgram) else None
        self._rejudge, interactor = rejudge, programs.interactor
        self._tests = [(_key_of_test(test, bool(checker or interactor)), test.name) for test in problem.tests]
        files = (*problem.solution_files, *problem.judge_files, *problem.grader)
        self._key = key_of(
            (version("duipai"), chosen_language()),
            (problem.comparison, problem.files, problem.rules, problem.time_factors, problem.memory_factors),
            problem.noi_name,
            checker and (checker.protocol, _identity(checker.program, problem)),
            interactor and (interactor.protocol, _identity(interactor.program, problem)),
            [(path.name, digest_of(path)) for path in files],
        )
        self._sheets: dict[str, ResultSheet] = {}

    def sheet_for(self, entry: SourceToMark, conditions: object) -> ResultSheet:
        """Return the results of a source so far. Equal sources share one sheet."""
        key = key_of(self._key, conditions, entry.name, entry.content)
        if key not in self._sheets:
            self._sheets[key] = ResultSheet(entry, cache_root() / "marks" / key, self._tests, self._rejudge)
        return self._sheets[key]


class ResultSheet:
    """Holds one source's results on a task's tests, which are saved as they come in."""

    def __init__(
        self, entry: SourceToMark, path: Path, tests: Sequence[tuple[str, str]], rejudge: bool
    ) -> None:
        self.entry, self._path, self._tests = entry, path, tests  # each test is a key and a name
        self._known, self.compiler_message, self.remarks = ({}, "", []) if rejudge else _load(path)
        self.fault = ""
        self.is_new = False  # some of it was judged in this run

    @property
    def missing(self) -> list[int]:
        """Return the positions of the tests that are still to be run."""
        if self.compiler_message or self.fault:
            return []
        return [position for position, (key, _name) in enumerate(self._tests) if key not in self._known]

    @property
    def results(self) -> list[CaseResult]:
        return [replace(self._known[key], name=name) for key, name in self._tests]

    def add(self, marked: Marked) -> None:
        self.fault, self.compiler_message, self.is_new = (
            marked.fault,
            marked.compiler_message,
            not marked.fault,
        )
        if not marked.fault:
            self._known |= {self._tests[position][0]: result for position, result in marked.results.items()}
            self.remarks = list(dict.fromkeys([*self.remarks, *marked.remarks]))
            _save(self._path, self._known, self.compiler_message, self.remarks)


def _key_of_test(test: StoredTest, is_told_to_a_program: bool) -> str:
    contents = [None if data is None else digest_of(data) for data in (test.input, test.answer)]
    told = (test.points, test.number, test.checker_arguments) if is_told_to_a_program else None
    return key_of(contents, test.limits, test.comparison, told)


def _identity(program: Program, problem: Problem) -> object:
    if program.results_key:
        return program.results_key
    # We cannot see what a script or a command loads, so all that lies beside it counts, apart from the tests.
    words = (*program.command, *program.arguments)
    tests = {file for test in problem.tests for file in (test.input, test.answer) if isinstance(file, Path)}
    named = [Path(word) for word in words if os.path.isfile(word)]
    folders = {path.parent for path in named if is_inside(path, program.home)}
    files = {*named, *(path for folder in folders for path in folder.iterdir() if path.is_file())}
    return words, [digest_of(path) for path in sorted(files - tests)]


def _load(path: Path) -> tuple[dict[str, CaseResult], str, list[str]]:
    with suppress(OSError, ValueError):  # a power cut can leave the file empty
        results, compiler_message, remarks = json.loads(path.read_bytes())
        cases = {key: CaseResult(**it | {"verdict": Verdict(it["verdict"])}) for key, it in results.items()}
        return cases, compiler_message, remarks
    return {}, "", []


def _save(path: Path, results: dict[str, CaseResult], compiler_message: str, remarks: list[str]) -> None:
    with draft_entry("marks") as draft, suppress(PermissionError):  # on Windows, while it is read
        record = [{key: asdict(result) for key, result in results.items()}, compiler_message, remarks]
        (draft / path.name).write_text(json.dumps(record), encoding="utf-8")
        (draft / path.name).replace(path)
