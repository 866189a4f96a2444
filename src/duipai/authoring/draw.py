"""Draws the inputs of a test set from each subtask's sources: all different, and the same ones each time."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import count, islice

from duipai.data import digest_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.inputs.source import InputSource, Make
from duipai.judging.model import Test

_SEEDS_OF_A_SUBTASK = 1 << 20  # so that a change to one subtask leaves the others' tests alone
_LEAST_REPEATS, _REPEATS_PER_INPUT = 200, 10


def draw_tests(
    subtask: int, names: Sequence[str], sources: Sequence[InputSource], seen: set[int]
) -> Iterator[Test]:
    """Yield a test for each name, from the sources in turn. `seen` holds the hashes of the inputs so far."""
    indices = (range(k, k + 1) for k in count(subtask * _SEEDS_OF_A_SUBTASK))
    with ExitStack() as stack:
        makers = [stack.enter_context(source.open(fresh=True)) for source in sources]
        for position, name in enumerate(names):
            turn = position % len(sources)
            test = _new_test(name, makers[turn], indices, seen)
            if position == turn:
                _require_repeats(sources[turn], test)
            seen.add(digest_of(test.input))
            yield test._replace(name=name)


def on_test(name: str, seed: int | None, error: BrokenProgramError) -> BrokenProgramError:
    """Return the error with the test on which it happened."""
    place = (
        _("This was test {name}; nothing was written.")
        if seed is None
        else _("This was test {name}, with seed {seed}; nothing was written.")
    )
    return BrokenProgramError(
        error.message, f"{place.format(name=name, seed=seed)}\n{error.hint}", error.evidence
    )


def _new_test(name: str, make: Make, indices: Iterator[range], seen: set[int]) -> Test:
    tries = _LEAST_REPEATS + _REPEATS_PER_INPUT * len(seen)
    for index in islice(indices, tries):
        [test], error = make(index)
        if error:
            raise on_test(name, test.seed, error)
        if digest_of(test.input) not in seen:
            return test
    message = _("The generator has no new input for test {name}: its last {count} were all repeats.")
    hint = _("Seed it from its first argument, widen its ranges, or ask for fewer tests.")
    raise BrokenProgramError(message.format(name=name, count=tries), hint)


def _require_repeats(source: InputSource, first: Test) -> None:
    if source.is_chained:
        return
    [again], _error = source.starting_at(first.seed or 0).make_afresh(range(1))
    if digest_of(again.input) != digest_of(first.input):
        raise BrokenProgramError(
            _("The generator gives different inputs for one seed, so the tests could not be made again."),
            _("Seed it from its first argument."),
        )
