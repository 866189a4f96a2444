"""Judge one solution on a problem's stored tests."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from duipai.data import copy_of, digest_of
from duipai.errors import CompileError, ConfigError
from duipai.formats.problem import Problem
from duipai.grading.loop import run_tests, skipped
from duipai.grading.prepare import paced, prepare
from duipai.grading.results import CaseResult, JudgeResult, OnEvent, Started
from duipai.grading.rules import breaches_of, remarks_on
from duipai.grading.score import score
from duipai.i18n import _
from duipai.judging.programs import Programs
from duipai.model import Role, Verdict
from duipai.runners.ladder import Ladder
from duipai.toolchains.cache import cache_root
from duipai.toolchains.locate import Source, locate
from duipai.workspace.build import runnable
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
        return _with_transcript(replace(result, notes=(*result.notes, *remarks)))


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
    emit(Started(replace(problem, notes=problem.notes + solution.program.notes), solution.program.name))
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


def _lasting(result: CaseResult) -> CaseResult:
    """The answer may lie in an unpacked zip, which is about to go."""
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
