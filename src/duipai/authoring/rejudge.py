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
from duipai.authoring.troupe import Troupe
from duipai.errors import ConfigError, DuipaiError
from duipai.formats.hydro import read_hydro
from duipai.formats.problem import FULL_SCORE, Problem, Validator, shared_equally
from duipai.grading.configuring import open_configured
from duipai.grading.jury import Jury, convene
from duipai.grading.loop import run_tests
from duipai.grading.results import JudgeResult
from duipai.grading.score import score
from duipai.grading.validate import validate_problem
from duipai.i18n import _
from duipai.judging.checkers import Case
from duipai.judging.interaction import Interaction
from duipai.model import FileIO, Role, Verdict
from duipai.shapes.find import shape_file
from duipai.toolchains.builder import Builder
from duipai.toolchains.program import Program
from duipai.workspace.settings import Settings


class Checked(NamedTuple):
    tests: int
    judged: tuple[Judged, ...]
    notes: tuple[str, ...] = ()


def require_valid(material: Material) -> tuple[str, ...]:
    """The setter may have added or edited tests since they were made. Returns notes on them."""
    settings, validator = material.settings, material.sources.by_role.get(Role.VALIDATOR)
    if not (validator or shape_file(settings.folder)):
        return ()
    problem = Problem(
        "",
        settings.folder,
        shared_equally(material.all_tests),
        validators=(Validator(validator),) if validator else (),
        program_folders=(settings.folder,),
    )
    result = validate_problem(problem, Builder(settings.build), settings.jobs)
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
    interaction = Interaction(as_solution(interactor), interactor, problem.interactor.protocol)
    for test in problem.tests:
        played = interaction.run(Case(test.input, b"", test.answer, test.points, test.number), test.limits)
        if isinstance(played.verdict, DuipaiError):
            raise played.verdict
        if played.verdict is not Verdict.AC:
            raise _not_passed(played.verdict, test.name, played.message)
    return Checked(len(problem.tests), (Judged(reference, Verdict.AC, FULL_SCORE),))


def judge_stored(package: Path, troupe: Troupe, cpp14_judge: str | None) -> Checked:
    """The reference has to pass, the witness to agree, and each known-wrong solution to fail."""
    settings, reference = troupe.settings, troupe.by_role[Role.REFERENCE]
    players = filter(None, (reference, troupe.witness, *troupe.wrong))
    _supply_testlib(package, troupe)
    with open_configured(package, None) as (problem, _nothing_set):
        if problem.layout == "Hydro":
            _require_hydro_takes(problem)
        with _building(settings, cpp14_judge) as builder, convene(problem, builder, settings.jobs) as jury:
            results = {program.name: _judged(program, jury, settings.jobs) for program in players}
    if failure := results[reference.name].first_failure:
        raise _not_passed(failure.verdict, failure.name, failure.message)
    for test in results[troupe.witness.name].tests if troupe.witness else ():
        if test.verdict is Verdict.WA:
            raise disagreement(troupe, f"{test.name}: {test.message}")
    if survivor := next((each.name for each in troupe.wrong if not results[each.name].first_failure), None):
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


def _supply_testlib(package: Path, troupe: Troupe) -> None:
    """Hydro and Luogu have a copy of their own."""
    sources = troupe.sources
    for role in sources.by_role.keys() & {Role.CHECKER, Role.INTERACTOR}:
        if header := testlib_of(sources.by_role[role], troupe.settings):
            shutil.copyfile(header, package / header.name)


def _judged(program: Program, jury: Jury, jobs: int) -> JudgeResult:
    exam = jury.exam_of(program)
    # The setter's own programs may use files whatever the problem says, as they did to make the tests.
    exam = replace(exam, files=replace(jury.problem.files, required=False))
    return score(jury.problem, run_tests(exam, jury.problem.tests, jobs))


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
