"""Judges every solution of a problem against what is declared about it, and validates the inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from threading import Event
from typing import NamedTuple, Unpack

from duipai.errors import BrokenProgramError, CompileError, ConfigError, DuipaiError
from duipai.formats.problem import Problem, Solution
from duipai.grading.declared import differences
from duipai.grading.judge import not_compiled
from duipai.grading.loop import run_tests
from duipai.grading.prepare import paced, prepare
from duipai.grading.results import CaseResult, JudgeResult
from duipai.grading.rules import breaches_of
from duipai.grading.score import score
from duipai.grading.solutions import solutions_of
from duipai.grading.time_limits import PATIENCE, TimeLimits, limits_for, narrowest
from duipai.grading.validate import ValidateResult, can_validate, validate_problem
from duipai.i18n import _
from duipai.judging.programs import Programs
from duipai.model import Role, Verdict
from duipai.processes.threads import result_of, thread_pool
from duipai.runners.ladder import Ladder
from duipai.toolchains.locate import Source
from duipai.toolchains.program import EXECUTABLE_ENDINGS
from duipai.workspace.model import Workspace
from duipai.workspace.package import open_package, with_factors, with_loose_grader, with_own_shape
from duipai.workspace.settings import Options


@dataclass(frozen=True)
class Verified:
    """Holds one solution's result, beside what is declared about it."""

    name: str
    declared: str  # empty if nothing is
    result: JudgeResult | None = None  # None if it was not judged
    differences: tuple[str, ...] = ()
    skipped: str = ""  # why this machine cannot build it
    fault: str = ""  # of a checker or an interactor, which broke on this solution
    time_limits: TimeLimits = TimeLimits()  # noqa: RUF009 (it is a tuple)

    @property
    def agrees(self) -> bool | None:
        """Tell whether it does as declared. It is None if it was not judged, or nothing is declared."""
        return not self.differences if self.result and self.declared else None

    @property
    def cpu_seconds(self) -> float | None:
        times = [test.cpu_seconds for test in self.result.tests if test.cpu_seconds] if self.result else []
        return max(times, default=None)


@dataclass(frozen=True)
class VerifyResult:
    """Holds the results of all solutions of a problem on all its tests."""

    name: str
    layout: str
    time_limit: float  # the largest, if the tests' limits differ
    solutions: tuple[Verified, ...]
    validation: ValidateResult | None  # None without a validator
    notes: tuple[str, ...]
    page: Path | None = None

    @property
    def time_limits(self) -> TimeLimits:
        return narrowest(solution.time_limits for solution in self.solutions)

    @property
    def agrees(self) -> bool:
        """Tell whether the inputs are valid, and each solution that can be built here does as declared."""
        is_valid = not self.validation or self.validation.valid
        return is_valid and not any(solution.differences or solution.fault for solution in self.solutions)


class Verifying(NamedTuple):
    """Tells which solution is judged next."""

    name: str
    done: int
    total: int


def verify_problem(
    path: Path, on_event: Callable[[Verifying], None], **options: Unpack[Options]
) -> VerifyResult:
    with open_package(path, None, **options) as workspace:
        solutions = solutions_of(workspace)
        sources = [solution.source_in(workspace.folder) for solution in solutions]
        files = [source.path for source in sources if source.path.is_file()]
        workspace = replace(
            workspace, problem=with_loose_grader(workspace.problem, files, workspace.settings)
        )
        workspace, programs = prepare(workspace, reference=workspace.settings.source(Role.REFERENCE))
        validated = with_own_shape(workspace)
        validation = validate_problem(validated) if can_validate(validated) else None
        builds = _build_all(sources, workspace)
        workspace, rows = paced(workspace, programs), list[Verified]()
        for solution, built in zip(solutions, builds, strict=True):
            on_event(Verifying(solution.name, len(rows), len(solutions)))
            rows.append(_verified(solution, built, workspace, programs))
    if all(row.skipped for row in rows):
        raise ConfigError(_("No solution can be built on this machine."), "", rows[0].skipped)
    problem = workspace.problem
    notes = validation.notes if validation else (_("There is no validator, so the inputs were not checked."),)
    notes = tuple(dict.fromkeys((*problem.notes, *notes)))
    return VerifyResult(
        path.resolve().name, problem.layout, _time_limit(problem), tuple(rows), validation, notes
    )


type _Built = Ladder | DuipaiError


def _build_all(sources: Sequence[Source], workspace: Workspace) -> list[_Built]:
    builder = workspace.builder(stop := Event())

    def build(source: Source) -> _Built:
        # A source in an unknown language may be marked as executable, and would seem to crash.
        is_program = (
            source.home or source.path.is_dir() or source.path.suffix.lower() in ("", *EXECUTABLE_ENDINGS)
        )
        if not (is_program or builder.language_of(source.path)):
            return ConfigError(_("{name} holds no source in a known language.").format(name=source.name))
        try:
            return workspace.build_solution(source, builder)
        except DuipaiError as error:  # a compiler may be missing here, or broken
            return error

    with thread_pool(workspace.settings.jobs, stop) as pool:
        return list(map(result_of, [pool.submit(build, source) for source in sources]))


def _verified(solution: Solution, built: _Built, workspace: Workspace, programs: Programs) -> Verified:
    row, expected = Verified(solution.name, solution.declared), solution.expectations
    if isinstance(built, CompileError):
        result = not_compiled(workspace.problem, built)
        return replace(
            row, result=result, differences=differences(expected, result) if solution.declared else ()
        )
    if isinstance(built, DuipaiError):
        return replace(row, skipped=built.message)
    problem, jobs = with_factors(workspace.problem, built.program.source), workspace.settings.jobs
    try:
        breaches = breaches_of(built, problem)
        results = run_tests(programs, built, problem.rules, problem.tests, jobs, breaches=breaches)
        patient = _with_patience(results, built, problem, programs)
    except BrokenProgramError as error:
        return replace(row, fault=str(error))
    result = score(problem, [replace(each, evidence=None) for each in results])
    limits = limits_for(solution.name, expected, problem, patient, _time_limit(workspace.problem))
    return replace(row, result=result, differences=differences(expected, result), time_limits=limits)


def _with_patience(
    results: Sequence[CaseResult], solution: Ladder, problem: Problem, programs: Programs
) -> list[CaseResult]:
    """Give more time to the tests that timed out, until one in each subtask times out again."""
    patient, numbered = list(results), enumerate(problem.tests)
    for subtask in problem.subtasks:
        slow = {
            position: replace(
                test, limits=replace(test.limits, cpu_seconds=PATIENCE * test.limits.cpu_seconds)
            )
            for position, test in islice(numbered, len(subtask.tests))
            if results[position].verdict is Verdict.TLE
        }
        again = (
            run_tests(programs, solution, problem.rules, list(slow.values()), 1, stop_first=True)
            if slow
            else []
        )
        for position, result in zip(slow, again, strict=True):
            if result.verdict is not Verdict.SKIPPED:
                patient[position] = result
    return patient


def _time_limit(problem: Problem) -> float:
    return max(test.limits.cpu_seconds for test in problem.tests)
