"""Checks that every stored input is legal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from duipai.data import Data, bytes_of, head_of
from duipai.errors import ConfigError
from duipai.formats.problem import Problem, StoredTest, Validator, name_of
from duipai.grading.complete import with_inputs
from duipai.grading.each import run_each
from duipai.i18n import _
from duipai.judging.verdicts import broken_by, describe_ending, last_words
from duipai.model import Limits, Request, Role
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder
from duipai.text import listed
from duipai.workers.local import local_pool
from duipai.workers.pool import Link, in_order
from duipai.workspace.build import build_member
from duipai.workspace.model import Workspace
from duipai.workspace.package import open_package, with_own_shape
from duipai.workspace.settings import Options

if TYPE_CHECKING:
    from duipai.shapes.model import Shape

_GRAMMARS = (".ctd", ".viva")  # validators in languages of their own
Objections = dict[int, str]  # by the position of the test


@dataclass(frozen=True)
class InputResult:
    """Says whether one input is legal."""

    name: str
    objection: str | None  # None for a legal input


@dataclass(frozen=True)
class ValidateResult:
    """Says what the validators found in each of a problem's inputs."""

    validators: tuple[str, ...]
    tests: tuple[InputResult, ...]
    notes: tuple[str, ...]

    @property
    def valid(self) -> bool:
        return all(test.objection is None for test in self.tests)


def validate(problem: str | Path = ".", **options: Unpack[Options]) -> ValidateResult:
    """Run each of the problem's validators, and its `input.shape`, on every input."""
    with open_package(Path(problem), None, **options) as workspace:
        return validate_problem(with_own_shape(workspace))


def can_validate(workspace: Workspace) -> bool:
    names = (name_of(validator.source) for validator in workspace.problem.validators)
    return bool(workspace.shape) or any(not name.endswith(_GRAMMARS) for name in names)


def validate_problem(workspace: Workspace) -> ValidateResult:
    """Hold each stored input to the workspace's shape and its problem's validators."""
    problem = with_inputs(workspace.problem, workspace.builder(), workspace.settings.jobs)
    stored = problem.tests
    if not can_validate(workspace):
        raise ConfigError(
            _("There is no validator that can be run."),
            _("Put validator.cpp or input.shape beside the tests, or give a program with --validator."),
        )
    findings = dict(_findings(workspace, stored))
    tests = [
        InputResult(test.name, next((found[k] for found in findings.values() if k in found), None))
        for k, test in enumerate(stored)
    ]
    return ValidateResult(tuple(findings), tuple(tests), (*problem.notes, *_notes(problem)))


def _findings(workspace: Workspace, tests: list[StoredTest]) -> Iterator[tuple[str, Objections]]:
    problem = workspace.problem
    if shape := workspace.shape:
        from duipai.shapes.extents import capped

        shapes = (
            own for subtask in problem.subtasks for own in [capped(shape, subtask.caps)] * len(subtask.tests)
        )
        with local_pool(_shape_job, workspace.settings.jobs) as pool:
            violations = list(in_order(pool, zip(shapes, (test.input for test in tests), strict=True)))
        yield str(shape.source), {k: text for k, text in enumerate(violations) if text}
    for validator in problem.validators:
        if not name_of(validator.source).endswith(_GRAMMARS):
            ladder = Ladder(build_member(validator.source, problem, workspace.builder()), Limits().loosened())
            objections = run_each(ladder, partial(_objection, validator), tests, workspace.settings.jobs)
            yield name_of(validator.source), {k: text for k, text in enumerate(objections) if text}


@contextmanager
def _shape_job(_link: Link) -> Iterator[Callable[[tuple[Shape, Data]], str | None]]:
    from duipai.shapes.read import violation_of

    yield lambda unit: violation_of(unit[0], bytes_of(unit[1]))


def _objection(validator: Validator, runner: FreshRunner, test: StoredTest) -> str | None:
    name, named = name_of(validator.source), dict(test.named_validator_arguments)
    arguments = named.get(name) or named.get(Path(name).stem, test.validator_arguments)
    run = runner.run_one(Request(test.input, None, arguments))
    if run.exceeded:
        raise broken_by(Role.VALIDATOR, runner.program.name, run, runner.limits)
    if run.exit_code == validator.valid_exit_code and not run.crash:
        return None
    said = last_words(run.errors.strip() or head_of(run.output, 1000))
    return said or describe_ending(run._replace(errors=b""), runner.limits)


def _notes(problem: Problem) -> Iterator[str]:
    if names := [name_of(v.source) for v in problem.validators if name_of(v.source).endswith(_GRAMMARS)]:
        yield _("Checktestdata and VIVA files are not run: {names}.").format(names=listed(names))
