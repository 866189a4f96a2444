"""The unit of work, here or on a cluster: one source on some of a task's tests."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import NamedTuple

from duipai.data import scratch_folder
from duipai.errors import CompileError, DuipaiError
from duipai.formats.problem import Problem
from duipai.grading.configuring import with_limits
from duipai.grading.jury import Jury, convene
from duipai.grading.loop import run_tests
from duipai.grading.parallel import Floor
from duipai.grading.results import CaseResult
from duipai.i18n import _
from duipai.judging.verdicts import last_words
from duipai.model import Verdict
from duipai.processes.base import Sandbox
from duipai.toolchains.builder import Builder
from duipai.toolchains.confine import find_sandbox
from duipai.toolchains.locate import Source
from duipai.workspace.settings import Settings

_MOST_MESSAGE_LETTERS = 600


class Entry(NamedTuple):
    task: int
    name: str
    content: bytes
    positions: Sequence[int]  # of the tests to run


class Marked(NamedTuple):
    results: Sequence[CaseResult] = ()
    compiler_message: str = ""  # if it does not compile
    fault: str = ""  # of the set-up: a missing compiler, or a checker that broke on this source's output


@dataclass(frozen=True)
class Marking:
    settings: Settings
    problems: Sequence[Problem]
    trust_code: bool

    @contextmanager
    def __call__(self, stop: Event) -> Iterator[Callable[[Entry], Marked]]:
        confined = Builder(self.settings.build, stop, None if self.trust_code else self._sandbox())
        with ExitStack() as closing_later:
            scratch = closing_later.enter_context(scratch_folder())
            juries = [
                closing_later.enter_context(
                    convene(_set_apart(problem, scratch), Builder(self.settings.build), 1)
                )
                for problem in self.problems
            ]
            yield partial(_mark, juries, confined, Floor(), stop)

    def _sandbox(self) -> Sandbox:
        files = (
            file for problem in self.problems for test in problem.tests for file in (test.input, test.answer)
        )
        try:
            return find_sandbox(
                {self.settings.folder, *(f.resolve().parent for f in files if isinstance(f, Path))}
            )
        except DuipaiError as error:
            raise DuipaiError(
                _("The contestants' code cannot be confined, so it was not run.") + f" {error.message}",
                f"{error.hint}\n".lstrip()
                + _("If you trust their code with all your files and your network, pass --trust-code."),
                error.evidence,
            ) from None


def _set_apart(problem: Problem, scratch: str) -> Problem:
    """A compiler is shown the folder of the files that a solution is given, and the answers lie there too."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    copies = (Path(shutil.copy(path, folder)) for path in problem.solution_files)
    return replace(problem, solution_files=tuple(copies))


def _mark(juries: Sequence[Jury], builder: Builder, floor: Floor, stop: Event, entry: Entry) -> Marked:
    jury, results = juries[entry.task], []
    with scratch_folder() as folder:
        path = Path(folder, entry.name)  # alone, so that it can include or import nothing else
        path.write_bytes(entry.content)
        tests = with_limits(jury.problem, Settings(path.parent), path.suffix).tests
        try:
            with floor.taken(alone=False):
                exam = jury.exam_for(Source(path.name, path), builder)
            run_tests(
                replace(exam, files=jury.problem.files),
                [tests[position] for position in entry.positions],
                jobs=1,
                on_result=lambda result: results.append(_in_brief(result)),
                floor=floor,
                stop=stop,
            )
        except CompileError as error:
            return Marked(compiler_message=f"{error.message}\n{error.evidence}".strip())
        except DuipaiError as error:
            return Marked(fault=str(error))
    return Marked(results)


def _in_brief(result: CaseResult) -> CaseResult:
    message = result.message
    if result.evidence and result.verdict is Verdict.RE:
        message = f"{message}\n{last_words(result.evidence.errors, 3)}".strip()
    return replace(result, message=message[:_MOST_MESSAGE_LETTERS], evidence=None)
