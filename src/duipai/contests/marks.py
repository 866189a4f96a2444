"""Does a contest's unit of work, here or on a cluster: one source on some of a task's tests."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from duipai.errors import CompileError, DuipaiError
from duipai.grading.loop import judge_stored_test
from duipai.grading.results import CaseResult
from duipai.grading.rules import breaches_of, remarks_on
from duipai.i18n import _, in_a_row
from duipai.judging.judge import Judge
from duipai.judging.programs import Programs
from duipai.judging.verdicts import last_words
from duipai.model import Verdict
from duipai.processes.base import Sandbox
from duipai.scratch import scratch_folder
from duipai.toolchains.builder import Builder
from duipai.toolchains.confine import find_sandbox
from duipai.toolchains.locate import Source
from duipai.workers.pool import Link
from duipai.workspace.model import Workspace
from duipai.workspace.package import with_factors
from duipai.workspace.settings import Settings

_MOST_MESSAGE_LETTERS = 600


class SourceToMark(NamedTuple):
    """Holds one source to be judged."""

    task: int
    name: str
    content: bytes
    positions: Sequence[int] = ()  # of the tests to run
    alone: bool = False  # nothing else runs meanwhile


class Marked(NamedTuple):
    """Says what came of judging one source."""

    results: Mapping[int, CaseResult] = {}  # by position, without the tests that have to run alone
    compiler_message: str = ""  # if it does not compile
    fault: str = ""  # of the set-up: a missing compiler, or a checker that broke on this source's output
    remarks: tuple[str, ...] = ()  # on its file names and its static memory


@dataclass(frozen=True)
class ContestJob:
    """Is the job of a contest's workers. Each builds the tasks' programs and confines the code for itself."""

    settings: Settings
    tasks: Sequence[Workspace]
    trust_code: bool

    @contextmanager
    def __call__(self, link: Link) -> Iterator[Callable[[SourceToMark], Marked]]:
        confined = Builder(self.settings.build, link.stop, None if self.trust_code else self._sandbox())

        @cache
        def opened(task: int) -> tuple[Workspace, Programs]:
            return _set_apart(self.tasks[task], scratch), self.tasks[task].build()

        def mark(entry: SourceToMark) -> Marked:
            workspace, programs = opened(entry.task)
            with Judge(programs, link.stop, fresh=True) as judge:
                return _mark(entry, workspace, judge, confined)

        with scratch_folder() as scratch:
            yield mark

    def _sandbox(self) -> Sandbox:
        files = (
            file for task in self.tasks for test in task.problem.tests for file in (test.input, test.answer)
        )
        try:
            return find_sandbox(
                {self.settings.folder, *(f.resolve().parent for f in files if isinstance(f, Path))}
            )
        except DuipaiError as error:
            raise DuipaiError(
                in_a_row(_("The contestants' code cannot be confined, so it was not run."), error.message),
                f"{error.hint}\n".lstrip()
                + _("If you trust their code with all your files and your network, pass --trust-code."),
                error.evidence,
            ) from None


def _set_apart(workspace: Workspace, scratch: str) -> Workspace:
    """Copy the files that a solution is given away from the answers, since its compiler sees their folder."""
    folder, problem = Path(tempfile.mkdtemp(dir=scratch)), workspace.problem
    copies = tuple(Path(shutil.copy(path, folder)) for path in problem.solution_files)
    return replace(workspace, problem=replace(problem, solution_files=copies))


def _mark(entry: SourceToMark, workspace: Workspace, judge: Judge, builder: Builder) -> Marked:
    problem, results = workspace.problem, {}
    with scratch_folder() as folder:
        path = Path(folder, entry.name)  # alone, so that it can include or import nothing else
        path.write_bytes(entry.content)
        tests = with_factors(problem, path).tests
        try:
            solution = workspace.build_solution(Source(path.name, path), builder)
            breaches = breaches_of(solution, problem)
            for position in entry.positions:
                result = breaches.result_on(test := tests[position])
                if result := result or judge_stored_test(judge, solution, problem.rules, test, entry.alone):
                    results[position] = _in_brief(result)
            remarks = tuple(remarks_on(solution, problem, any(each.failed for each in results.values())))
        except CompileError as error:
            return Marked(compiler_message=f"{error.message}\n{error.evidence}".strip())
        except DuipaiError as error:
            return Marked(fault=str(error))
    return Marked(results, remarks=remarks)


def _in_brief(result: CaseResult) -> CaseResult:
    message = result.message
    if result.evidence and result.verdict is Verdict.RE:
        message = f"{message}\n{last_words(result.evidence.errors, 3)}".strip()
    return replace(result, message=message[:_MOST_MESSAGE_LETTERS], evidence=None)
