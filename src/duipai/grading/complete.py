"""Makes the inputs and answers that a package leaves out or that no program could read, in the cache."""

import os
from codecs import BOM_UTF8
from dataclasses import replace
from pathlib import Path

from duipai.comparing.named import LINES
from duipai.data import Data, bytes_of, digest_of, has_cr_line_ends, head_of, with_lf, write_data
from duipai.errors import BrokenProgramError, ConfigError
from duipai.formats.problem import Problem, StoredTest
from duipai.grading.each import run_each
from duipai.grading.loop import run_tests
from duipai.grading.results import CaseResult
from duipai.i18n import _, in_a_row, ngettext
from duipai.judging.programs import Programs
from duipai.judging.verdicts import broken_by, last_words
from duipai.model import FileIO, Limits, Request, Role
from duipai.runners.fresh import FreshRunner
from duipai.runners.ladder import Ladder
from duipai.text import UTF16_BOMS, listed, without_bom
from duipai.toolchains.builder import Builder
from duipai.toolchains.cache import draft_entry, find_entry, key_of, publish
from duipai.toolchains.program import Program
from duipai.workspace.build import build_member


def with_inputs(problem: Problem, builder: Builder, jobs: int) -> Problem:
    problem = _as_plain_text(problem)
    tests = problem.tests
    for generator in dict.fromkeys(test.recipe.generator for test in tests if test.recipe):
        positions = [k for k, test in enumerate(tests) if test.recipe and test.recipe.generator == generator]
        ladder = Ladder(build_member(generator, problem, builder), Limits().loosened(), FileIO())
        made = run_each(ladder, _generated, [tests[k] for k in positions], jobs)
        for position, test in zip(positions, made, strict=True):
            tests[position] = test
    return problem.with_tests(tests)


def with_answers(problem: Problem, programs: Programs, reference: Ladder, jobs: int) -> Problem:
    interactor = programs.interactor and _identity(programs.interactor.program)
    maker = (_identity(reference.program), interactor, reference.files)
    tests = problem.tests
    keys = {k: key_of(maker, digest_of(test.input)) for k, test in enumerate(tests) if test.answer is None}
    lacking = [k for k in keys if not _recalled(keys[k])]
    next_keys = (keys[k] for k in lacking)

    def keep(result: CaseResult) -> None:
        assert result.evidence
        if result.failed:
            message = _("The reference {name} failed on test {test}.")
            raise BrokenProgramError(
                in_a_row(message.format(name=reference.program.name, test=result.name), result.message),
                _("Use a package that has all its answers."),
                last_words(result.evidence.errors),
            )
        _kept(result.evidence.output, next(next_keys))

    loosened = [replace(to_be_answered(tests[k]), limits=tests[k].limits.loosened()) for k in lacking]
    run_tests(programs, reference, problem.rules, loosened, jobs, on_result=keep)
    for position, key in keys.items():
        tests[position] = replace(tests[position], answer=_recalled(key))
    return problem.with_tests(tests)


def to_be_answered(test: StoredTest) -> StoredTest:
    """Return the test, changed so that any clean run passes it if it has no answer yet."""
    return replace(test, comparison=LINES) if test.answer is None else test


def as_plain_text(test: StoredTest) -> StoredTest:
    """Undo what Windows adds: CRLF line ends, Notepad's BOM, and the UTF-16 of PowerShell's `>`."""
    return replace(test, input=_plain(test.input), answer=test.answer and _plain(test.answer))


def missing_answers(tests: list[StoredTest]) -> ConfigError:
    message = ngettext("The test {names} has no answer.", "The tests {names} have no answer.", len(tests))
    return ConfigError(
        message.format(names=listed([test.name for test in tests])),
        _("Add the answer files, remove those inputs, or give a program to make answers with --ref."),
    )


def _as_plain_text(problem: Problem) -> Problem:
    marked = _(
        "These tests have a BOM or are in UTF-16, and were read as plain text: {names}. "
        "A real judge would pass the bytes on, so save them as UTF-8 without a BOM."
    )
    with_crs = _(
        "These inputs have CRLF or CR line ends, and were read with LF: {names}. "
        "A judge on Linux may pass the CRs on."
    )
    names = {
        marked: [t.name for t in problem.tests if _has_bom(t.input) or _has_bom(t.answer or b"")],
        with_crs: [test.name for test in problem.tests if has_cr_line_ends(test.input)],
    }
    notes = [note.format(names=listed(found)) for note, found in names.items() if found]
    return replace(
        problem.with_tests(list(map(as_plain_text, problem.tests))), notes=(*problem.notes, *notes)
    )


def _has_bom(data: Data) -> bool:
    return head_of(data, len(BOM_UTF8)).startswith((BOM_UTF8, *UTF16_BOMS))


def _plain(data: Data) -> Data:
    if not (_has_bom(data) or has_cr_line_ends(data)):
        return data
    key = key_of("plain", digest_of(data))
    return _recalled(key) or _kept(with_lf(without_bom(bytes_of(data)) if _has_bom(data) else data), key)


def _generated(runner: FreshRunner, test: StoredTest) -> StoredTest:
    assert test.recipe
    arguments, file_name = test.recipe.arguments, test.recipe.output_name
    key = key_of(_identity(runner.program), arguments, file_name)
    if not (path := _recalled(key)):
        run = runner.run_one(Request(arguments=arguments))
        if not run.clean:
            raise broken_by(Role.GENERATOR, runner.program.name, run, runner.limits)
        path = _kept(_written(runner, file_name) if file_name else run.output, key)
    return replace(test, input=path, recipe=None)


def _written(runner: FreshRunner, name: str) -> Path:
    if not (runner.folder / name).is_file():
        message = _("The {role} {name} failed.").format(role=Role.GENERATOR.word, name=runner.program.name)
        missing = _("It did not write {name}.").format(name=name)
        raise BrokenProgramError(in_a_row(message, missing), _("Mend it, and run again."))
    return runner.folder / name


def _identity(program: Program) -> str:
    """Return the program's key. A command that we cannot see into may have changed, so it gets a new one."""
    return program.results_key or os.urandom(16).hex()


def _recalled(key: str) -> Path | None:
    entry = find_entry("tests", key)
    return entry and entry / "data"


def _kept(data: Data, key: str) -> Path:
    with draft_entry("tests") as draft:
        write_data(data, draft / "data")
        return publish(draft, key) / "data"
