"""Results kept in the cache, so that only what changed is judged again: a source, a test or a setting."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

from duipai.contests.marks import Entry, Marked
from duipai.data import digest_of
from duipai.formats.problem import StoredTest
from duipai.grading.jury import Jury
from duipai.grading.results import CaseResult
from duipai.i18n import chosen_language
from duipai.model import Verdict
from duipai.toolchains.cache import cache_root, draft_entry, key_of
from duipai.toolchains.program import Program


class Ledger:
    """One task's results. Threads may share it."""

    def __init__(self, jury: Jury, rejudge: bool) -> None:
        problem, self._rejudge = jury.problem, rejudge
        self._names = [test.name for test in problem.tests]
        self._test_keys = [
            _key_of_test(test, bool(jury.checker or jury.interactor)) for test in problem.tests
        ]
        self._key = key_of(
            (version("duipai"), chosen_language()),
            (problem.comparison, problem.files, problem.rules, problem.time_factors, problem.memory_factors),
            jury.checker and (jury.checker.protocol, _identity(jury.checker.program)),
            problem.checker and problem.checker.full_score,
            jury.interactor
            and problem.interactor
            and (problem.interactor.protocol, _identity(jury.interactor)),
            [(path.name, digest_of(path)) for path in (*problem.solution_files, *problem.judge_files)],
        )

    def marked(
        self, entry: Entry, conditions: object, mark: Callable[[Entry], Marked]
    ) -> tuple[Marked, bool]:
        """The results on all tests, and whether any had to be judged now."""
        path = cache_root() / "marks" / key_of(self._key, conditions, entry.name, entry.content)
        known, compiler_message = ({}, "") if self._rejudge else _load(path)
        missing = [position for position, key in enumerate(self._test_keys) if key not in known]
        is_new = bool(missing and not compiler_message)
        if is_new:
            marked = mark(entry._replace(positions=missing))
            if marked.fault:
                return marked, False
            known.update(
                zip((self._test_keys[position] for position in missing), marked.results, strict=False)
            )
            _save(path, known, compiler_message := marked.compiler_message)
        if compiler_message:
            return Marked(compiler_message=compiler_message), is_new
        named = zip(self._test_keys, self._names, strict=True)
        return Marked([replace(known[key], name=name) for key, name in named]), is_new


def _key_of_test(test: StoredTest, is_told_to_a_program: bool) -> str:
    contents = [None if data is None else digest_of(data) for data in (test.input, test.answer)]
    told = (test.points, test.number, test.checker_arguments) if is_told_to_a_program else None
    return key_of(contents, test.limits, test.comparison, told)


def _identity(program: Program) -> object:
    words = (*program.command, *program.arguments)
    return program.results_key or [digest_of(Path(word)) if os.path.isfile(word) else word for word in words]


def _load(path: Path) -> tuple[dict[str, CaseResult], str]:
    with suppress(OSError, ValueError):  # a power cut can leave the file empty
        results, compiler_message = json.loads(path.read_bytes())
        cases = {key: CaseResult(**it | {"verdict": Verdict(it["verdict"])}) for key, it in results.items()}
        return cases, compiler_message
    return {}, ""


def _save(path: Path, results: dict[str, CaseResult], compiler_message: str) -> None:
    with draft_entry(path.parent.name) as draft, suppress(PermissionError):  # on Windows, while it is read
        record = [{key: asdict(result) for key, result in results.items()}, compiler_message]
        (draft / path.name).write_text(json.dumps(record), encoding="utf-8")
        (draft / path.name).replace(path)
