"""A pass has to have tested something. What makes it worthless is an error, and what weakens it a note."""

from collections.abc import Iterator

from duipai.errors import BrokenProgramError, DuipaiError
from duipai.i18n import _
from duipai.inputs.base import NoGenerator
from duipai.judging.cast import Cast
from duipai.judging.checkers import Case
from duipai.judging.discernment import require_discerning
from duipai.judging.file_names import file_remarks
from duipai.model import FileIO, Role
from duipai.search.plan import Plan
from duipai.search.results import Lineup
from duipai.search.tally import Summary, Tally
from duipai.text import decode
from duipai.toolchains.sources import base_name
from duipai.units import format_seconds

_SLOW_TESTS_PER_SECOND = 20
_MOST_OF_THE_TIME = 0.8


def require_substance(tally: Tally, summary: Summary, lineup: Lineup) -> None:
    if not tally.tests:
        message = _("No test finished in the time given.")
        raise DuipaiError(message, _waiting_note(summary, lineup) or _("Give --for a longer time."))
    if not tally.any_output:
        raise BrokenProgramError(
            _("Every output was empty, so nothing was compared."),
            _("Have the programs print their answers, or name their file with --output-file."),
        )


def try_checker(cast: Cast, tally: Tally) -> None:
    if checker := cast.sole_checker:
        cases = [
            Case(test.input, answer, answer if cast.reference else None) for test, answer in tally.examples
        ]
        require_discerning(checker, cases)


def caveats(plan: Plan, tally: Tally, summary: Summary, lineup: Lineup) -> Iterator[str]:
    yield from filter(
        None,
        [_variety_note(plan, summary), _waiting_note(summary, lineup) or _pace_note(tally, summary, lineup)],
    )
    yield from (f"{plan.cast.solution.program.name}: {remark}" for remark in _file_remarks(plan.cast))


def _variety_note(plan: Plan, summary: Summary) -> str | None:
    is_constant = summary.distinct == 1 < summary.tests
    if isinstance(plan.generator, NoGenerator):
        return (
            _("Every conversation was the same. Add a generator for the interactor's input.")
            if is_constant
            else None
        )
    if is_constant:
        return _("The generator made the same input every time. Seed it from its first argument.")
    if not plan.generator.follows_seed and 2 * summary.distinct < summary.tests:
        return _("Most inputs were repeats. Seed the generator from its first argument.")
    return None


def _waiting_note(summary: Summary, lineup: Lineup) -> str | None:
    if not (wait := summary.waiting):
        return None
    note = _("{name} had been running for {time} on one input. It may never end, or need smaller inputs.")
    return note.format(name=lineup.name_of(wait.role), time=format_seconds(wait.seconds))


def _pace_note(tally: Tally, summary: Summary, lineup: Lineup) -> str | None:
    share = tally.turns.share_of(Role.REFERENCE)
    if share < _MOST_OF_THE_TIME or summary.tests > _SLOW_TESTS_PER_SECOND * (summary.seconds - 1):
        return None
    note = _("{name} took {share:.0%} of the time. Smaller inputs would allow many more tests.")
    return note.format(name=lineup.name_of(Role.REFERENCE), share=share)


def _file_remarks(cast: Cast) -> Iterator[str]:
    """Here any name will do for a file, but on a judge a misspelt one costs every point."""
    solution, named = cast.solution.program, cast.solution.files
    if not (solution.source and solution.source.is_file()):
        return
    if named.input_name and named.output_name:
        files = FileIO(named.input_name, named.output_name)
        yield from file_remarks(decode(solution.source.read_bytes()), solution.source.suffix.lower(), files)
    elif cast.reference:
        own, theirs = (
            {base_name(name) for name in ladder.program.file_names if name.lower().endswith(".in")}
            for ladder in (cast.solution, cast.reference)
        )
        if len(own) == len(theirs) == 1 and own != theirs:
            yield _("It opens {own}, but the reference opens {theirs}.").format(
                own=min(own), theirs=min(theirs)
            )
