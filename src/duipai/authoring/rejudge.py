"""Reads a finished package back as its judge would, and judges the problem's solutions on it."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from duipai.authoring.checks import disagreement
from duipai.authoring.judges import building_as_cpp14, judge_source, may_give_points, testlib_of
from duipai.authoring.live.rehearse import as_solution
from duipai.authoring.material import Material
from duipai.authoring.package import Package
from duipai.authoring.results import Activity, JudgedProgram, OnEvent
from duipai.authoring.same_scores import InputScorer, out_of_100, score_change
from duipai.errors import CompileError, ConfigError, DuipaiError
from duipai.formats.expectations import ACCEPTED, TIMEOUTS
from duipai.formats.hydro import read_hydro, server_refusal
from duipai.formats.problem import FULL_SCORE, Problem, Solution
from duipai.grading.declared import differences
from duipai.grading.loop import run_tests
from duipai.grading.prepare import prepare
from duipai.grading.results import CaseResult, JudgeResult
from duipai.grading.score import score
from duipai.i18n import _, said_of
from duipai.judging.programs import InteractorProgram, Programs
from duipai.model import FileIO, Limits, Verdict
from duipai.runners.ladder import Ladder
from duipai.toolchains.builder import Builder
from duipai.toolchains.program import Program
from duipai.workspace.package import open_package
from duipai.workspace.settings import Settings


class ReadBack(NamedTuple):
    """Says what reading a package back has shown."""

    tests: int
    judged: tuple[JudgedProgram, ...]
    notes: tuple[str, ...] = ()


def judge_live(package: Path, interactor: Program, reference: str) -> ReadBack:
    """Have the reference play from inside the interactor, where it needs no files."""
    problem = read_hydro(package)
    if refusal := server_refusal(problem.tests):
        raise ConfigError(refusal, _("Use fewer tests or a lower time limit."))
    assert problem.interactor
    programs = Programs(
        problem.comparison, interactor=InteractorProgram(interactor, problem.interactor.protocol)
    )
    player = Ladder(as_solution(interactor), Limits())
    results = run_tests(programs, player, problem.rules, problem.tests, jobs=1, stop_first=True)
    if failure := next((result for result in results if result.failed), None):
        raise _not_passed(reference, failure)
    return ReadBack(len(problem.tests), (JudgedProgram(reference, Verdict.AC, FULL_SCORE),))


def judge_stored(folder: Path, material: Material, package: Package, tell: OnEvent) -> ReadBack:
    """Judge the solutions on the package in this folder, and raise unless they do as is declared."""
    workspace, settings = material.workspace, material.workspace.settings
    if (source := judge_source(material)) and (header := testlib_of(source, settings)):
        shutil.copyfile(header, folder / header.name)  # Hydro and Luogu have a copy of their own
    judged, notes, outcomes = list[JudgedProgram](), list[str](), dict[str, dict[int, CaseResult]]()
    with open_package(folder, None, jobs=settings.jobs) as packaged:
        with _building(settings, package.cpp14_judge) as builder:
            packaged, programs = prepare(packaged, builder)
        problem = packaged.problem
        old, new = InputScorer(material.problem), InputScorer(problem)
        for solution, built in _players(material):
            results = _results_of(built, problem, programs, settings.jobs, tell)
            outcomes[solution.name] = by_input = dict(zip(new.inputs, results, strict=True))
            # Declarations refer to the original's test names and subtasks.
            notes += _objections(solution, old.score(by_input), material, is_first=not judged)
            result, source = score(problem, results), solution.source_in(workspace.folder)
            judged.append(JudgedProgram(solution.name, result.verdict, out_of_100(result), source))
            if len(judged) == 1 and not material.is_converted and problem.files == FileIO():
                notes += map(_unused_file_note, built.program.file_names[:1])
        if not judged:
            notes.append(_("There is no solution that could be tried on the package."))
        if not package.is_scored_on_site:
            in_part = may_give_points(material)
            notes += filter(
                None, [score_change(material.problem, problem, outcomes, has_partial_points=in_part)]
            )
        return ReadBack(len(problem.tests), tuple(judged), (*problem.notes, *notes))


def _results_of(
    solution: Ladder, problem: Problem, programs: Programs, jobs: int, tell: OnEvent
) -> list[CaseResult]:
    tests, numbers = problem.tests, count(1)

    def report(_result: CaseResult) -> None:
        doing = _("Judging {name} on the package: {done:,} of {total:,} tests...")
        tell(Activity(doing.format(name=solution.program.name, done=next(numbers), total=len(tests))))

    # A setter's own programs may use files whatever the problem says, as they did to make the tests.
    lenient = replace(solution, files=replace(problem.files, required=False))
    return run_tests(programs, lenient, problem.rules, tests, jobs, on_result=report)


def _players(material: Material) -> Iterator[tuple[Solution, Ladder]]:
    """Yield the solutions to try, the most trusted first. A converted package's slow ones are left out."""
    workspace, problem = material.workspace, material.problem

    def doubt(solution: Solution) -> tuple[bool, bool]:
        return solution.source != problem.reference, ACCEPTED not in solution.expectations

    for solution in sorted(problem.solutions, key=doubt):
        may_be_slow = any(
            TIMEOUTS & (each.required | each.overall | each.permitted) for each in solution.expectations
        )
        if material.is_converted and may_be_slow:
            continue
        try:
            yield (
                solution,
                workspace.build_solution(solution.source_in(workspace.folder), workspace.builder()),
            )
        except CompileError, ConfigError:  # this machine may lack its language
            if not material.is_converted:
                raise


def _objections(solution: Solution, result: JudgeResult, material: Material, *, is_first: bool) -> list[str]:
    """Return notes on how a result differs from the declared one, or raise if that must stop the export."""
    workspace, found = material.workspace, differences(solution.expectations, result)
    if not found:
        return []
    # A package's limit was set for its own judge's machine, which may be faster than this one.
    verdicts = {test.verdict for test in result.tests}
    is_only_slow = material.is_converted and verdicts == {Verdict.AC, Verdict.TLE}
    if is_first and ACCEPTED in solution.expectations and result.first_failure and not is_only_slow:
        raise _not_passed(solution.name, result.first_failure, is_converted=material.is_converted)
    if material.is_converted:
        return [said_of(solution.name, found[0])]
    if solution.source == workspace.witness:
        wrong = next(test for test in result.tests if test.verdict is Verdict.WA)
        raise disagreement(workspace, said_of(wrong.name, wrong.message))
    message = _('{name} is declared as "{declared}", but does otherwise on the package.')
    hint = _("Run duipai make --force to add tests that defeat it, or change what duipai.toml declares.")
    raise DuipaiError(message.format(name=solution.name, declared=solution.declared), hint, "\n".join(found))


def _unused_file_note(name: str) -> str:
    note = _("The reference names {file}, but solutions will use the standard streams. See --input-file.")
    return note.format(file=name)


def _building(settings: Settings, cpp14_judge: str | None) -> AbstractContextManager[Builder]:
    if not cpp14_judge:
        return nullcontext(Builder(settings.build))
    message = _("The checker or interactor does not compile as C++14, which is what {judge} uses.")
    hint = _("Mend the first error above, and run again.")
    return building_as_cpp14(settings, message.format(judge=cpp14_judge), hint)


def _not_passed(program: str, failure: CaseResult, *, is_converted: bool = False) -> DuipaiError:
    message = _("{program} gets {verdict} on test {name} of the package, so it was not written.")
    if is_converted:
        hint = _("See with duipai verify whether it passes the original package on this machine.")
    elif failure.verdict in (Verdict.TLE, Verdict.MLE, Verdict.ILE):
        hint = _("Raise the limits, or name a faster reference with --ref.")
    else:
        hint = _("If a program has changed, run duipai make --force. A checker must report as testlib does.")
    return DuipaiError(
        message.format(program=program, verdict=failure.verdict, name=failure.name), hint, failure.message
    )
