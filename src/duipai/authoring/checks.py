"""Checks what has to hold of a setter's trusted programs before any test or package rests on them."""

from collections.abc import Sequence
from contextlib import closing

from duipai.audit.findings import FindingKind
from duipai.audit.probe import Checks
from duipai.data import Data, is_blank
from duipai.errors import BrokenProgramError, ConfigError
from duipai.grading.validate import can_validate, validate_problem
from duipai.i18n import _
from duipai.judging.checkers import Case
from duipai.judging.judge import Judge
from duipai.judging.programs import Programs
from duipai.judging.trust import require_passes_sample, require_rejects_bad_output
from duipai.model import Request, Role
from duipai.workspace.model import Workspace

Answered = tuple[Data, Data]  # an input and its answer


def passed_samples(workspace: Workspace, programs: Programs, notes: list[str]) -> list[Answered]:
    """Return the samples that have answers, and add to `notes`. Raises if the reference fails one."""
    notes += workspace.notes
    with Judge(programs, fresh=True) as judge:
        notes += filter(None, (require_passes_sample(judge, sample) for sample in workspace.samples))
    return [(sample.input, sample.answer) for sample in workspace.samples if sample.answer is not None]


def require_telling_answers(programs: Programs, tests: Sequence[Answered]) -> None:
    """Raise if these tests could not tell a wrong output from a right one."""
    if checker := programs.sole_checker:
        require_rejects_bad_output(checker, [Case(given, answer, answer) for given, answer in tests])
    elif not programs.interactor and all(is_blank(answer) for _given, answer in tests):
        raise BrokenProgramError(
            _("Every answer is empty, so the tests would test nothing."),
            _("Have the reference print its answer, or name its file with --output-file."),
        )


def require_valid(workspace: Workspace) -> tuple[str, ...]:
    """Validate the tests, which the setter may have edited since they were made, and return any notes."""
    if not can_validate(workspace):
        return ()
    result = validate_problem(workspace)
    for test in result.tests:
        if test.objection:
            message = _("The input of test {name} is invalid.").format(name=test.name)
            raise ConfigError(message, _("Mend it, or remove it from the tests."), test.objection)
    return result.notes


def require_defined_answers(workspace: Workspace, inputs: Sequence[Data]) -> None:
    """Raise if the reference has undefined behaviour on one of these inputs."""
    if workspace.settings.no_audit or Role.INTERACTOR in workspace.roles:
        return
    with closing(Checks.of(workspace, Role.REFERENCE)) as checks:
        findings = filter(None, map(checks.examine, map(Request, inputs)))
        finding = next((each for each in findings if each.kind is FindingKind.UNDEFINED), None)
    if finding:
        message = _("{name}, which gives the answers, has undefined behaviour on one of the tests.")
        hint = _("Mend it; nothing was written. If it is meant, as in a hash, use unsigned numbers.")
        raise BrokenProgramError(
            message.format(name=workspace.roles[Role.REFERENCE].name), hint, finding.text
        )


def disagreement(workspace: Workspace, evidence: str) -> BrokenProgramError:
    """Return the error for an answer that the witness contradicts."""
    assert workspace.witness
    reference, witness = workspace.roles[Role.REFERENCE].name, workspace.witness.name
    message = _("{witness} disagrees with the answer of {reference}, so one of them is wrong.")
    hint = _("Mend that one. To trust {name} alone: --ref {name}")
    return BrokenProgramError(
        message.format(witness=witness, reference=reference),
        hint.format(name=reference if workspace.std_gives_answers else witness),
        evidence,
    )
