"""A pass has to have tested something. What makes it worthless is an error, and what weakens it a note."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from duipai.data import digest_of, is_blank
from duipai.errors import BrokenProgramError, ConfigError
from duipai.i18n import _, said_of
from duipai.inputs.source import EmptyInputs, InputSource, draw_inputs
from duipai.judging.checkers import Case
from duipai.judging.file_names import file_remarks
from duipai.judging.model import Breakdown, Test
from duipai.judging.programs import Programs
from duipai.judging.trust import require_rejects_bad_output
from duipai.model import Request, Role, Verdict
from duipai.runners.ladder import Ladder
from duipai.search.context import Context
from duipai.search.results import Failure
from duipai.search.tally import Summary, Tally
from duipai.text import decode, listed
from duipai.units import format_seconds
from duipai.workspace.model import Setup

_MOST_SILENT_TESTS = 5000
_MOST_UNANSWERED, _MOST_BLANK_ANSWERS = 100, 500
_MOST_EQUAL_INPUTS, _MOST_EQUAL_CONVERSATIONS = 100, 15
_CLOCK_SECONDS = 2.5  # a generator that is seeded from the real clock changes its input once a second
_SLOW_TESTS_PER_SECOND = 20
_MOST_OF_THE_TIME = 0.8


def is_futile(tally: Tally, source: InputSource, seconds: float) -> bool:
    """Tell whether the search is sure to end in one of the errors of `require_evidence`."""
    is_constant = tally.tests >= _MOST_EQUAL_INPUTS and len(tally.inputs) == 1
    is_silent = tally.tests > _MOST_SILENT_TESTS and not tally.any_output
    is_obstructed = compares_nothing(tally) and (
        tally.unanswered >= _MOST_UNANSWERED or tally.rejected > _MOST_SILENT_TESTS
    )
    return is_silent or is_obstructed or (is_constant and (source.follows_seed or seconds > _CLOCK_SECONDS))


def compares_nothing(tally: Tally) -> bool:
    """Tell whether the validator or the reference has failed on every input of a shape so far."""
    return tally.tests == tally.unanswered


def require_evidence(context: Context, tally: Tally, setup: Setup) -> None:
    """Raise if the tests that passed say nothing about the solution."""
    if tally.any_undecided and (statement := context.workspace.statement):
        raise ConfigError(
            _("The outputs differ, but the statement allows several answers."),
            _("Add a checker: duipai init --checker writes one. To compare anyway, use --checker lines."),
            statement.judged.several_answers or "",
        )
    if not tally.any_output:
        raise BrokenProgramError(
            _("Every output was empty, so nothing was compared."),
            _("Have the programs print their answers, or name their file with --output-file."),
        )
    if not len(tally.inputs) == 1 < tally.tests:
        return
    if isinstance(context.source, EmptyInputs):
        if tally.tests >= _MOST_EQUAL_CONVERSATIONS:
            raise BrokenProgramError(
                _("Every conversation was the same, so only one case was tested."),
                _("Add a generator for the interactor's input."),
            )
    elif not _makes_another(context.source, tally):
        message = _("{name} gives the same input for every seed, so only one case was tested.")
        raise BrokenProgramError(
            message.format(name=setup.name_of(Role.GENERATOR)),
            _("Seed it from its first argument or from the clock, and let it draw its values."),
        )


def _makes_another(source: InputSource, tally: Tally) -> bool:
    most = _MOST_EQUAL_INPUTS if source.follows_seed else _MOST_SILENT_TESTS
    with closing(draw_inputs(source, source.seed, most, _CLOCK_SECONDS)) as inputs:
        return any(digest_of(data) not in tally.inputs.sample for data in inputs)


def require_answers(context: Context, failure: Failure) -> None:
    """Raise if this is a difference from a reference that never prints, such as a blank template."""
    reference, outcome = context.programs.reference, failure.outcome
    if not (reference and outcome.verdict is Verdict.WA and outcome.answer is not None):
        return
    if not is_blank(outcome.answer) or outcome.played or context.workspace.samples:
        return
    inputs = draw_inputs(context.source, context.source.seed, _MOST_BLANK_ANSWERS, _CLOCK_SECONDS)
    with reference.open() as runner, closing(inputs):
        if all(is_blank(runner.run([Request(data)])[0].output) for data in inputs):
            raise BrokenProgramError(
                _("The reference {name} writes nothing, so nothing can be compared.").format(
                    name=reference.program.name
                ),
                _("Have the programs print their answers, or name their file with --output-file."),
            )


def require_strict_checker(programs: Programs, tally: Tally) -> None:
    """Raise if the checker accepts wrong outputs for the first tests that passed."""
    if (checker := programs.sole_checker) and tally.examples:
        answered = programs.reference is not None
        cases = [Case(test.input, answer, answer if answered else None) for test, answer in tally.examples]
        require_rejects_bad_output(checker, cases)


def pace_notes(source: InputSource, tally: Tally, summary: Summary, setup: Setup) -> Iterator[str]:
    """Yield notes on why the search compared fewer inputs than it could have."""
    if not source.follows_seed and 2 * summary.distinct < summary.tests:
        yield _("Most inputs were repeats. Seed the generator from its first argument.")
    if tally.obstacle and (2 * tally.unanswered > tally.tests or _is_a_bug(tally.obstacle[1])):
        note = _("{count:,} of the tests had no answer, so the solution ran alone. {reason}")
        yield note.format(count=tally.unanswered, reason=tally.obstacle[1].error.message)
    if tally.excuse:
        note = _("The outputs differed where the reference is at fault. Mend it, and search again: {fault}")
        yield note.format(fault=tally.excuse.error.evidence.partition("\n")[0])
    share = tally.turns.share_of(Role.REFERENCE)
    if wait := summary.waiting:
        note = _("{name} had been running for {time} on one input. It may never end, or need smaller inputs.")
        yield note.format(name=setup.name_of(wait.role), time=format_seconds(wait.seconds))
    elif share >= _MOST_OF_THE_TIME and summary.tests <= _SLOW_TESTS_PER_SECOND * (summary.seconds - 1):
        note = _("{name} took {share:.0%} of the time. Smaller inputs would allow many more tests.")
        yield note.format(name=setup.name_of(Role.REFERENCE), share=share)


def _is_a_bug(obstacle: Breakdown) -> bool:
    """Tell whether the reference crashed or is at fault. A brute force may well pass a limit."""
    return obstacle.culprit is Role.REFERENCE and not (obstacle.run and obstacle.run.exceeded)


def file_notes(programs: Programs, example: Test | None) -> Iterator[str]:
    """Yield notes where the solution's files differ from the stated ones, or else from the reference's."""
    solution, reference = programs.solution, programs.reference
    name, source = solution.program.name, solution.program.source
    if solution.files.only_these:
        if source and source.is_file():
            remarks = file_remarks(decode(source.read_bytes()), source.suffix.lower(), solution.files)
            yield from (said_of(name, remark) for remark in remarks)
    elif example and reference and not programs.interactor and (own := _files_used(solution, example)):
        theirs = _files_used(reference, example)
        # Beside `a.out`, a reference usually writes `a.ans`, so that the two can be compared.
        usual = {*theirs, *(f"{Path(file).stem}.out" for file in theirs)}
        if others := [file for file in own if file not in usual]:
            note = (
                _("{name} opens {own}, but the reference opens {theirs}.")
                if theirs
                else _("{name} opens {own}, but the reference uses standard input and output.")
            )
            yield note.format(name=name, own=listed(others), theirs=listed(theirs))


def _files_used(ladder: Ladder, test: Test) -> list[str]:
    with ladder.open_fresh() as runner:
        run = runner.run_one(test.request)
    return [*run.input_files, *filter(None, [run.output_file])]
