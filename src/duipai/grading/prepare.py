"""Makes a problem with stored tests ready once, for any number of solutions."""

import math
from collections.abc import Sequence
from dataclasses import replace
from heapq import nsmallest

from duipai.data import size_of
from duipai.errors import DuipaiError
from duipai.formats.problem import Pace
from duipai.grading.complete import missing_answers, with_answers, with_inputs
from duipai.grading.loop import run_tests
from duipai.i18n import _
from duipai.judging.checkers import Case
from duipai.judging.programs import Programs
from duipai.judging.trust import require_rejects_bad_output
from duipai.model import Limits, Verdict
from duipai.runners.ladder import Ladder
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source
from duipai.units import format_seconds
from duipai.workspace.build import build_member, with_flags
from duipai.workspace.model import Workspace

_TESTS_THAT_TRY_A_CHECKER = 5


def prepare(
    workspace: Workspace,
    builder: Builder | None = None,
    *,
    reference: Source | None = None,
    wants_answers: bool = True,
) -> tuple[Workspace, Programs]:
    """Build the package's programs, and make whatever inputs and answers it leaves out."""
    programs, jobs = workspace.build(builder), workspace.settings.jobs
    problem = with_inputs(workspace.problem, builder or workspace.builder(), jobs)
    if lacking := [test for test in problem.tests if test.answer is None and wants_answers]:
        if trusted := _build_reference(workspace, reference):
            problem = with_answers(problem, programs, trusted, jobs)
        elif not (problem.interactor or (problem.checker and len(lacking) == len(problem.tests))):
            raise missing_answers(lacking)
    if (checker := programs.sole_checker) and not checker.is_stated:
        smallest = nsmallest(_TESTS_THAT_TRY_A_CHECKER, problem.tests, key=lambda test: size_of(test.input))
        require_rejects_bad_output(
            checker, [Case(test.input, test.answer or b"", test.answer) for test in smallest]
        )
    return replace(workspace, problem=problem), programs


def paced(workspace: Workspace, programs: Programs) -> Workspace:
    """Give a problem that stores no time limit the one that follows from its accepted solutions."""
    problem, pace = workspace.problem, workspace.problem.pace
    if not pace:
        return workspace
    tests = [replace(test, limits=test.limits.loosened()) for test in problem.tests]
    times: list[float] = []
    for path in pace.solutions:
        try:
            solution = workspace.build_solution(Source(path.name, path), workspace.builder())
        except DuipaiError:  # this machine may lack its language
            continue
        results = run_tests(
            programs, solution, problem.rules, tests, workspace.settings.jobs, stop_first=True
        )
        if all(result.verdict is Verdict.AC for result in results):
            times += (result.cpu_seconds or 0 for result in results)
    seconds, note = _limit_from(times, pace)
    notes = (*problem.notes, note)
    tests = [replace(test, limits=replace(test.limits, cpu_seconds=seconds)) for test in problem.tests]
    return replace(workspace, problem=replace(problem.with_tests(tests), pace=None, notes=notes))


def _limit_from(times: Sequence[float], pace: Pace) -> tuple[float, str]:
    """Return the time limit for these times of the accepted solutions, and a note on where it comes from."""
    step = pace.resolution_seconds
    if not times:
        seconds = max(step, Limits().cpu_seconds)
        note = _("No accepted solution passes here, so the time limit is {limit}. Give it with --time-limit.")
        return seconds, note.format(limit=format_seconds(seconds))
    seconds = step * max(1, math.ceil(max(times) * pace.multiplier / step))
    note = _("The time limit of {limit} follows from the slowest accepted solution, which takes {time} here.")
    return seconds, note.format(limit=format_seconds(seconds), time=format_seconds(max(times)))


def _build_reference(workspace: Workspace, named: Source | None) -> Ladder | None:
    problem, builder = workspace.problem, workspace.builder()
    if named:
        program = builder.build(with_flags(workspace.with_grader(named), problem, builder))
    elif problem.reference:
        source = workspace.with_grader(Source(problem.reference.name, problem.reference))
        program = build_member(with_flags(source, problem, builder), problem, builder)
    else:
        return None
    # It is trusted, so it may use whichever files it likes.
    return Ladder(
        program, workspace.limits.loosened(), replace(problem.files, required=False, only_these=False)
    )
