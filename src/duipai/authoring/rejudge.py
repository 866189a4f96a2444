"""Read a finished package back as its judge would, and judge the setter's programs on it."""

import shutil
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from duipai.authoring.checks import disagreement
from duipai.authoring.judges import building_as_cpp14, testlib_of
from duipai.authoring.live.rehearse import as_solution
from duipai.authoring.package import Material
from duipai.authoring.results import Judged
from duipai.errors import ConfigError, DuipaiError
from duipai.formats.hydro import read_hydro
from duipai.formats.problem import FULL_SCORE, Problem, Validator, shared_equally
from duipai.grading.loop import run_tests
from duipai.grading.prepare import prepare
from duipai.grading.results import JudgeResult
from duipai.grading.score import score
from duipai.grading.validate import validate_problem
from duipai.i18n import _
from duipai.judging.programs import InteractorProgram, Programs
from duipai.model import FileIO, Limits, Role, Verdict
from duipai.runners.ladder import Ladder
from duipai.toolchains.builder import Builder
from duipai.toolchains.program import Program
from duipai.workspace.model import Workspace
from duipai.workspace.package import open_package
from duipai.workspace.settings import Settings


class Checked(NamedTuple):
    tests: int
    judged: tuple[Judged, ...]
    notes: tuple[str, ...] = ()


def require_valid(material: Material) -> tuple[str, ...]:
    """The setter may have added or edited tests since they were made. Returns notes on them."""
    workspace, validator = material.workspace, material.workspace.roles.get(Role.VALIDATOR)
    if not (validator or workspace.shape):
        return ()
    validators = (Validator(validator),) if validator else ()
    problem = Problem("", workspace.folder, shared_equally(material.all_tests), validators=validators)
    result = validate_problem(replace(workspace, problem=problem))
    for test in result.tests:
        if test.objection:
            message = _("The input of test {name} is invalid.").format(name=test.name)
            raise ConfigError(message, _("Mend it, or remove it from the tests."), test.objection)
    return result.notes


def judge_live(package: Path, interactor: Program, reference: str) -> Checked:
    """The reference plays from inside the interactor, where it needs no files."""
    problem = read_hydro(package)
    _require_hydro_takes(problem)
    assert problem.interactor
    programs = Programs(
        problem.comparison, interactor=InteractorProgram(interactor, problem.interactor.protocol)
    )
    results = run_tests(
        programs,
        Ladder(as_solution(interactor), Limits()),
        problem.rules,
        problem.tests,
        jobs=1,
        stop_first=True,
    )
    if failure := next((result for result in results if result.failed), None):
        raise _not_passed(failure.verdict, failure.name, failure.message)
    return Checked(len(problem.tests), (Judged(reference, Verdict.AC, FULL_SCORE),))


def judge_stored(package: Path, workspace: Workspace, own: Programs, cpp14_judge: str | None) -> Checked:
    """The reference has to pass, the witness to agree, and each known-wrong solution to fail."""
    settings, reference = workspace.settings, workspace.build_reference_as_solution().program
    players = [reference, *(ladder.program for ladder in filter(None, (own.witness, *own.wrong)))]
    _supply_testlib(package, workspace)
    with open_package(package, None, jobs=settings.jobs) as packaged:
        if packaged.problem.layout == "Hydro":
            _require_hydro_takes(packaged.problem)
        with _building(settings, cpp14_judge) as builder:
            packaged, programs = prepare(packaged, builder)
        problem = packaged.problem
        results = {program.name: _judged(program, problem, programs, settings.jobs) for program in players}
    if failure := results[reference.name].first_failure:
        raise _not_passed(failure.verdict, failure.name, failure.message)
    for test in results[workspace.witness.name].tests if workspace.witness else ():
        if test.verdict is Verdict.WA:
            raise disagreement(workspace, f"{test.name}: {test.message}")
    if survivor := next(
        (each.name for each in workspace.wrong if not results[each.name].first_failure), None
    ):
        message = _("{name} is listed as wrong, but it passes the package.").format(name=survivor)
        raise DuipaiError(message, _("Run duipai make --force to add a test that defeats it."))
    judged = (Judged(name, r.verdict, FULL_SCORE * r.score / r.full_score) for name, r in results.items())
    notes = []
    if problem.files == FileIO() and reference.file_names:
        note = _("The reference names {file}, but solutions will use the standard streams. See --input-file.")
        notes.append(note.format(file=reference.file_names[0]))
    return Checked(len(problem.tests), tuple(judged), tuple(notes))


def _building(settings: Settings, cpp14_judge: str | None) -> AbstractContextManager[Builder]:
    if not cpp14_judge:
        return nullcontext(Builder(settings.build))
    message = _("The checker or interactor does not compile as C++14, which is what {judge} uses.")
    hint = _("Mend the first error above, and run again.")
    return building_as_cpp14(settings, message.format(judge=cpp14_judge), hint)


def _supply_testlib(package: Path, workspace: Workspace) -> None:
    """Hydro and Luogu have a copy of their own."""
    for role in workspace.roles.keys() & {Role.CHECKER, Role.INTERACTOR}:
        if header := testlib_of(workspace.roles[role], workspace.settings):
            shutil.copyfile(header, package / header.name)


def _judged(program: Program, problem: Problem, programs: Programs, jobs: int) -> JudgeResult:
    # The setter's own programs may use files whatever the problem says, as they did to make the tests.
    solution = Ladder(program, Limits(), replace(problem.files, required=False))
    return score(problem, run_tests(programs, solution, problem.rules, problem.tests, jobs))


def _require_hydro_takes(problem: Problem) -> None:
    """The reader notes whatever Hydro would refuse or drop."""
    if problem.notes:
        raise ConfigError(problem.notes[0], _("Use fewer tests or a lower time limit."))


def _not_passed(verdict: Verdict, test: str, evidence: str) -> DuipaiError:
    message = _("The reference gets {verdict} on test {name} of the package, so it was not written.")
    if verdict in (Verdict.TLE, Verdict.MLE, Verdict.ILE):
        hint = _("Raise the limits, or name a faster reference with --ref.")
    else:
        hint = _("If a program has changed, run duipai make --force. A checker must report as testlib does.")
    return DuipaiError(message.format(verdict=verdict, name=test), hint, evidence)
