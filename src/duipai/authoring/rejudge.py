"""Reads a finished package back as its judge would, and judges the problem's solutions on it."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from duipai.authoring.checks import disagreement
from duipai.authoring.judges import building_as_cpp14, judge_source, testlib_of
from duipai.authoring.live.rehearse import as_solution
from duipai.authoring.material import Material
from duipai.authoring.results import JudgedProgram
from duipai.data import digest_of
from duipai.errors import CompileError, ConfigError, DuipaiError
from duipai.formats.expectations import ACCEPTED, TIMEOUTS
from duipai.formats.hydro import read_hydro, server_refusal
from duipai.formats.problem import FULL_SCORE, Problem, Solution
from duipai.grading.declared import differences
from duipai.grading.loop import run_tests
from duipai.grading.prepare import prepare
from duipai.grading.results import CaseResult, JudgeResult
from duipai.grading.score import score
from duipai.i18n import _
from duipai.judging.programs import InteractorProgram, Programs
from duipai.model import FileIO, Limits, Verdict
from duipai.runners.ladder import Ladder
from duipai.toolchains.builder import Builder
from duipai.toolchains.program import Program
from duipai.workspace.package import open_package
from duipai.workspace.settings import Settings
from duipai.workspace.solutions import source_of


class Checked(NamedTuple):
    """Says what reading a package back has shown."""

    tests: int
    judged: tuple[JudgedProgram, ...]
    notes: tuple[str, ...] = ()


def judge_live(package: Path, interactor: Program, reference: str) -> Checked:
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
        raise _not_passed(failure)
    return Checked(len(problem.tests), (JudgedProgram(reference, Verdict.AC, FULL_SCORE),))


def judge_stored(package: Path, material: Material, cpp14_judge: str | None) -> Checked:
    """Judge the solutions on the package, and raise unless they do what is declared of them."""
    workspace, settings = material.workspace, material.workspace.settings
    if (source := judge_source(material)) and (header := testlib_of(source, settings)):
        shutil.copyfile(header, package / header.name)  # Hydro and Luogu have a copy of their own
    judged, notes = list[JudgedProgram](), list[str]()
    with open_package(package, None, jobs=settings.jobs) as packaged:
        with _building(settings, cpp14_judge) as builder:
            packaged, programs = prepare(packaged, builder)
        problem = packaged.problem
        # A setter's own programs may use files whatever the problem says, as they did to make the tests.
        files = replace(problem.files, required=False)
        for solution, built in _players(material):
            results = run_tests(
                programs, replace(built, files=files), problem.rules, problem.tests, settings.jobs
            )
            result = score(problem, results)
            notes += _objections(
                solution, _in_own_terms(results, problem, material), material, is_first=not judged
            )
            share = FULL_SCORE * result.score / (result.full_score or 1)
            judged.append(
                JudgedProgram(solution.name, result.verdict, share, source_of(solution, workspace.folder))
            )
            if len(judged) == 1 and not material.is_converted and problem.files == FileIO():
                notes += map(_unused_file_note, built.program.file_names[:1])
        if not judged:
            notes.append(_("There is no solution that could be tried on the package."))
        return Checked(len(problem.tests), tuple(judged), (*problem.notes, *notes))


def _players(material: Material) -> Iterator[tuple[Solution, Ladder]]:
    """Yield the solutions to try, an accepted one first. A converted package's slow ones are left out."""
    workspace = material.workspace
    for solution in sorted(material.problem.solutions, key=lambda each: ACCEPTED not in each.expectations):
        may_be_slow = any(
            TIMEOUTS & (each.required | each.overall | each.permitted) for each in solution.expectations
        )
        if material.is_converted and may_be_slow:
            continue
        try:
            yield (
                solution,
                workspace.build_solution(source_of(solution, workspace.folder), workspace.builder()),
            )
        except CompileError, ConfigError:  # this machine may lack its language
            if not material.is_converted:
                raise


def _in_own_terms(results: Sequence[CaseResult], packaged: Problem, material: Material) -> JudgeResult:
    """Score the results under the original's test names and subtasks, to which declarations refer."""
    by_input = {digest_of(test.input): result for test, result in zip(packaged.tests, results, strict=True)}
    own = [replace(by_input[digest_of(test.input)], name=test.name) for test in material.tests]
    return score(material.problem, own)


def _objections(solution: Solution, result: JudgeResult, material: Material, *, is_first: bool) -> list[str]:
    """Return notes on how a result differs from the declared one, or raise if that must stop the export."""
    workspace, found = material.workspace, differences(solution.expectations, result)
    if not found:
        return []
    if is_first and ACCEPTED in solution.expectations and result.first_failure:
        raise _not_passed(result.first_failure)
    if material.is_converted:
        return [f"{solution.name}: {found[0]}"]
    if solution.source == workspace.witness:
        wrong = next(test for test in result.tests if test.verdict is Verdict.WA)
        raise disagreement(workspace, f"{wrong.name}: {wrong.message}")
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


def _not_passed(failure: CaseResult) -> DuipaiError:
    message = _("The reference gets {verdict} on test {name} of the package, so it was not written.")
    if failure.verdict in (Verdict.TLE, Verdict.MLE, Verdict.ILE):
        hint = _("Raise the limits, or name a faster reference with --ref.")
    else:
        hint = _("If a program has changed, run duipai make --force. A checker must report as testlib does.")
    return DuipaiError(message.format(verdict=failure.verdict, name=failure.name), hint, failure.message)
