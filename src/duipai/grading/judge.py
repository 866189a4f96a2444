"""Judges one solution on a problem's stored tests."""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from duipai.data import copy_of, digest_of
from duipai.errors import CompileError, ConfigError
from duipai.formats.problem import Problem
from duipai.formats.recognition import is_archive
from duipai.grading.loop import run_tests, skipped
from duipai.grading.prepare import paced, prepare
from duipai.grading.results import CaseResult, Crash, GradingStarted, JudgeResult, OnEvent
from duipai.grading.rules import breaches_of, remarks_on
from duipai.grading.score import score
from duipai.i18n import _
from duipai.judging.programs import Programs
from duipai.model import Request, Role, Run, Verdict
from duipai.runners.ladder import Ladder
from duipai.toolchains.cache import cache_root
from duipai.toolchains.locate import Source, locate
from duipai.workspace.build import runnable, with_flags
from duipai.workspace.model import Workspace
from duipai.workspace.package import open_package
from duipai.workspace.settings import Options


def judge(
    solution: str | Path,
    problem: str | Path = ".",
    *,
    on_event: OnEvent | None = None,
    **options: Unpack[Options],
) -> JudgeResult:
    """Give the verdict and the score that the problem's own judge would. It may be a folder or a zip.

    A solution that fails or does not compile is a result. A fault of the set-up raises DuipaiError.
    """
    emit = on_event or (lambda _event: None)
    source = _located(solution)
    with open_package(Path(problem), source.path, **options) as workspace:
        builder = workspace.builder()
        source = runnable(source, builder)
        workspace, programs = prepare(workspace, reference=workspace.settings.source(Role.REFERENCE))
        try:
            built = workspace.build_solution(source, builder)
        except CompileError as error:
            return not_compiled(workspace.problem, error)
        results = _run_all(workspace, programs, built, emit)
        # A derived limit is never below the one that was tried, so only a timeout needs it measured.
        if workspace.problem.pace and any(result.verdict is Verdict.TLE for result in results):
            tried, workspace = workspace.problem.tests, paced(workspace, programs)
            if workspace.problem.tests != tried:
                results = _run_all(workspace, programs, built, emit)
        result = score(workspace.problem, list(map(_lasting, results)))
        remarks = remarks_on(built, workspace.problem, bool(result.first_failure))
        crash = _crash_in(result, workspace, source, built, is_archive(Path(problem)))
        return _with_transcript(replace(result, notes=(*result.notes, *remarks), crash=crash))


def not_compiled(problem: Problem, error: CompileError) -> JudgeResult:
    nothing = score(problem, skipped(problem.tests))
    return replace(nothing, verdict=Verdict.CE, score=0, compile_error=str(error))


def _located(solution: str | Path) -> Source:
    try:
        return locate(solution)
    except ConfigError:
        if not os.path.isdir(solution):
            raise
    raise ConfigError(
        _("{name} is a folder, not a solution.").format(name=solution),
        _("Give the solution first, and then the folder or the zip of tests."),
    )


def _run_all(workspace: Workspace, programs: Programs, solution: Ladder, emit: OnEvent) -> list[CaseResult]:
    problem, settings = workspace.problem, workspace.settings
    emit(
        GradingStarted(replace(problem, notes=problem.notes + solution.program.notes), solution.program.name)
    )
    return run_tests(
        programs,
        solution,
        problem.rules,
        problem.tests,
        settings.jobs,
        breaches=breaches_of(solution, problem),
        stop_first=settings.stop_first,
        on_result=emit,
    )


def _crash_in(
    result: JudgeResult, workspace: Workspace, source: Source, built: Ladder, is_zipped: bool
) -> Crash | None:
    failure, problem, settings = result.first_failure, workspace.problem, workspace.settings
    if not (failure and failure.evidence and failure.verdict is Verdict.RE):
        return None
    from duipai.audit.probe import Checks
    from duipai.audit.tracebacks import exception_in

    cause = exception_in(Run(b"", failure.evidence.errors), built.program)
    if problem.interactor:  # the input alone would not repeat the conversation
        return Crash(cause, source.path, None, ())
    test = problem.tests[result.tests.index(failure)]
    if not (cause or settings.no_audit):
        builder = workspace.builder()
        checked = with_flags(workspace.with_grader(source), problem, builder)
        with closing(Checks(builder, checked, Role.SOLUTION, test.limits, built.files)) as checks:
            found = checks.examine(Request(test.input))
        cause = found and replace(found, request=None)
    # `duipai run` knows nothing of a package's grader.
    can_repeat = not is_zipped and (problem.is_loose or not problem.grader)
    file = test.input if can_repeat and isinstance(test.input, Path) else None
    return Crash(cause, source.path, file, settings.run_options)


def _lasting(result: CaseResult) -> CaseResult:
    """Return the result with a copy of its answer, which may lie in an unpacked zip that is about to go."""
    if not (result.evidence and result.evidence.answer is not None):
        return result
    return replace(result, evidence=replace(result.evidence, answer=copy_of(result.evidence.answer)))


def _with_transcript(result: JudgeResult) -> JudgeResult:
    failure = result.first_failure
    if not (failure and failure.evidence and (text := failure.evidence.transcript)):
        return result
    path = cache_root() / "transcripts" / f"{digest_of(text):016x}.log"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text)
    return replace(result, transcript=path)
