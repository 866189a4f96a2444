"""Make the inputs and answers that a package leaves out."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event

from duipai.data import Data, write_data
from duipai.errors import BrokenProgramError, ConfigError
from duipai.formats.pairs import listed
from duipai.formats.problem import Problem, StoredTest
from duipai.grading.examining import Exam
from duipai.grading.loop import run_tests
from duipai.grading.parallel import in_order
from duipai.grading.results import CaseResult
from duipai.i18n import _, ngettext
from duipai.model import FileIO, Limits, Request, Role
from duipai.runners.fresh import FreshRunner
from duipai.toolchains.program import Program
from duipai.trial.verdicts import broken_by, last_words


def with_inputs(problem: Problem, build: Callable[[Path], Program], scratch: Path, jobs: int) -> Problem:
    tests = problem.tests
    for generator in dict.fromkeys(test.recipe.generator for test in tests if test.recipe):
        positions = [k for k, test in enumerate(tests) if test.recipe and test.recipe.generator == generator]
        opener = partial(_open_generator, build(generator))
        with in_order(opener, partial(_generated, scratch), [tests[k] for k in positions], jobs) as made:
            for position, test in zip(positions, made, strict=True):
                tests[position] = test
    return problem.with_tests(tests)


def with_answers(problem: Problem, reference: Exam, scratch: Path, jobs: int) -> Problem:
    lacking = [replace(t, limits=t.limits.loosened()) for t in problem.tests if t.answer is None]
    answers: list[Path] = []

    def keep(result: CaseResult) -> None:
        assert result.evidence
        if result.failed:
            message = _("The reference {name} failed on test {test}.")
            raise BrokenProgramError(
                f"{message.format(name=reference.solution.name, test=result.name)} {result.message}",
                _("Use a package that has all its answers."),
                last_words(result.evidence.errors),
            )
        answers.append(_stored(result.evidence.output, scratch))

    run_tests(reference, lacking, jobs, on_result=keep)
    made = iter(answers)
    return problem.with_tests(
        [replace(t, answer=next(made)) if t.answer is None else t for t in problem.tests]
    )


def missing_answers(tests: list[StoredTest]) -> ConfigError:
    message = ngettext("The test {names} has no answer.", "The tests {names} have no answer.", len(tests))
    return ConfigError(
        message.format(names=listed([test.name for test in tests])),
        _("Add the answer files, remove those inputs, or give a program to make answers with --ref."),
    )


def _open_generator(generator: Program, stop: Event) -> FreshRunner:
    return FreshRunner(generator, Limits().loosened(), FileIO(), stop)


def _generated(scratch: Path, runner: FreshRunner, test: StoredTest) -> StoredTest:
    assert test.recipe
    run = runner.run_one(Request(arguments=test.recipe.arguments))
    if not run.clean:
        raise broken_by(Role.GENERATOR, runner.program.name, run, runner.limits)
    data = runner.folder / test.recipe.output_name if test.recipe.output_name else run.output
    return replace(test, input=_stored(data, scratch), recipe=None)


def _stored(data: Data, scratch: Path) -> Path:
    path = Path(tempfile.mkdtemp(dir=scratch), "data")
    write_data(data, path)
    return path
