"""A problem made ready once, for any number of solutions."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from duipai.data import head_of, scratch_folder
from duipai.errors import CompileError, ConfigError
from duipai.formats.problem import Named, Problem
from duipai.grading.building import build_member, build_solution
from duipai.grading.completing import missing_answers, with_answers, with_inputs
from duipai.grading.examining import Exam
from duipai.grading.loop import run_tests
from duipai.grading.vetting import vetted
from duipai.i18n import _
from duipai.judging.checkers import CheckerProgram
from duipai.judging.interaction import Interaction
from duipai.judging.protocols import CheckerProtocol
from duipai.model import ANY_FILE_IO, FileIO, Verdict
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source
from duipai.toolchains.program import Program
from duipai.toolchains.sources import base_name
from duipai.units import format_seconds

_SHOWN_THE_SOURCE = (CheckerProtocol.HYDRO_TESTLIB, CheckerProtocol.SYZOJ)
_SNIFFED_BYTES = 1 << 20


@dataclass(frozen=True)
class Jury:
    problem: Problem
    checker: CheckerProgram | None
    interactor: Program | None
    scratch: Path

    def exam_for(self, solution: Source, builder: Builder) -> Exam:
        """Build a solution, in a sandbox if the builder has one. Raises CompileError."""
        return self.exam_of(*build_solution(solution, self.problem, builder, self.scratch))

    def exam_of(self, solution: Program, extras: tuple[Path, ...] = ()) -> Exam:
        problem, checker, interaction = self.problem, self.checker, None
        if checker and checker.protocol in _SHOWN_THE_SOURCE:
            checker = replace(checker, solution_source=solution.source)
        if self.interactor and problem.interactor:
            protocol = problem.interactor.protocol
            interaction = Interaction(solution, self.interactor, protocol, extras, problem.judge_files)
        files = _files_for(solution, problem.files)
        exam = Exam(solution, checker or problem.comparison, files, problem.rules, interaction, extras)
        return replace(exam, full_score=problem.checker.full_score if problem.checker else None)

    def paced(self, builder: Builder, jobs: int) -> Jury:
        """With the time limit that follows from the package's accepted solutions, if it stores none."""
        problem, pace = self.problem, self.problem.pace
        if not pace:
            return self
        tests = [replace(test, limits=test.limits.loosened()) for test in problem.tests]
        slowest = 0.0
        for path in pace.solutions:
            with suppress(CompileError, ConfigError):  # this machine may lack its language
                results = run_tests(
                    self.exam_for(Source(path.name, path), builder), tests, jobs, stop_first=True
                )
                if all(result.verdict is Verdict.AC for result in results):
                    slowest = max(slowest, *(result.cpu_seconds or 0 for result in results))
        seconds = pace.resolution_seconds * max(
            1, math.ceil(slowest * pace.multiplier / pace.resolution_seconds)
        )
        note = _(
            "The time limit of {limit} follows from the slowest accepted solution, which takes {time} here."
        )
        notes = (*problem.notes, note.format(limit=format_seconds(seconds), time=format_seconds(slowest)))
        tests = [replace(test, limits=replace(test.limits, cpu_seconds=seconds)) for test in problem.tests]
        return replace(self, problem=replace(problem.with_tests(tests), pace=None, notes=notes))


@contextmanager
def convene(
    problem: Problem,
    builder: Builder,
    jobs: int,
    reference: Source | None = None,
    *,
    wants_answers: bool = True,
) -> Iterator[Jury]:
    """Build the package's programs, and make whatever inputs and answers it leaves out."""
    with scratch_folder() as name:
        scratch = Path(name)

        def build(program: Named) -> Program:
            return build_member(program, problem, builder, scratch)

        checker = build(problem.checker.source) if problem.checker else None
        interactor = build(problem.interactor.source) if problem.interactor else None
        jury = Jury(with_inputs(problem, build, jobs), None, interactor, scratch)
        if lacking := [test for test in problem.tests if test.answer is None and wants_answers]:
            trusted = (
                builder.build(reference) if reference else problem.reference and build(problem.reference)
            )
            if trusted:
                exam = replace(jury.exam_of(trusted), making_answers=True)
                jury = replace(jury, problem=with_answers(jury.problem, exam, jobs))
            elif not (interactor or (checker and len(lacking) == len(problem.tests))):
                raise missing_answers(lacking)
        yield _with_checker(jury, checker) if checker else jury


def _with_checker(jury: Jury, program: Program) -> Jury:
    """Once the answers are there, since a checker whose protocol is not stated is tried on them."""
    problem, checker = jury.problem, jury.problem.checker
    assert checker
    checker = checker if checker.protocol else vetted(checker, program, problem)
    assert checker.protocol
    running = CheckerProgram(program, checker.protocol, files=problem.judge_files)
    return replace(jury, problem=replace(problem, checker=checker), checker=running)


def _files_for(solution: Program, files: FileIO) -> FileIO:
    names = {files.input_name, files.output_name}
    if None not in names and names & set(map(base_name, solution.file_names)):
        return replace(files, required=True)  # having chosen files, it must get both names right
    # The judge defines this macro and we do not, so the source opens files here that it would not there.
    if files == FileIO() and solution.source and b"ONLINE_JUDGE" in head_of(solution.source, _SNIFFED_BYTES):
        return ANY_FILE_IO
    return files
