"""Passes that make an input shorter."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations, islice

from duipai.shapes.edit.columns import edited
from duipai.shapes.edit.dimensions import Dimension, mentioned
from duipai.shapes.edit.removal import Pointing, pointings, without
from duipai.shapes.model import Text
from duipai.shapes.pointers import Pointers
from duipai.shapes.records import Record, column
from duipai.shrinking.lower import HUGE, change, filled, number_groups
from duipai.shrinking.reducer import Move, Reducer

_MOST_FOR_PAIRS = 14
_MOST_COMPENSATED = 6


def drop_runs(reducer: Reducer) -> bool:
    """Drop halves, then quarters, down to single items, taking all the sizes in turn at each step."""
    start, parts = reducer.current, 2
    while True:
        sizes = list(islice(reducer.dimensions(), 8 * parts))
        longest = max((each.length_in(reducer.record) for each in sizes), default=0)
        before = reducer.current.weight.size
        for dimension in sizes:
            reducer.attempt(_unmentioned(reducer, dimension))
            reducer.attempt(_runs(reducer, dimension, parts))
        if reducer.current.weight.size < 0.8 * before:
            parts = max(2, parts // 2)
        elif parts >= longest and len(sizes) < 8 * parts:
            return reducer.current is not start
        else:
            parts *= 2


def drop_pairs(reducer: Reducer) -> bool:
    """Drop two items that can only go together, like a bracket and its mate."""
    return reducer.attempt(
        move
        for dimension in list(reducer.dimensions())
        for pair in _pairs(dimension.length_in(reducer.record))
        for move in removals(reducer.pointers, dimension, pair)
    )


def drop_and_compensate(reducer: Reducer) -> bool:
    """Make the other values as large as they can be, for an overflow that needs a large total."""
    groups = number_groups(reducer)
    return reducer.attempt(
        partial(_then, partial(change, group, how), removal)
        for dimension in islice(reducer.dimensions(), _MOST_COMPENSATED)
        for group in groups
        for how in (filled(HUGE), filled(-HUGE), _near_the_greatest)
        for removal in removals(reducer.pointers, dimension, [0])
    )


def _near_the_greatest(cells: list[int]) -> list[int]:
    """Raise the values to just below the greatest, keeping them distinct."""
    greatest = max(cells)
    return [greatest - position for position in reversed(range(len(cells)))]


def _then(first: Move, second: Move, record: Record) -> Record | None:
    return second(first(record) or record)


def drop_letters(reducer: Reducer) -> bool:
    """Shorten the words of an array; a string on its own is a size like any other."""
    arrays = [field for field in reducer.fields if field.count and isinstance(field.kind, Text)]
    return reducer.attempt(
        partial(_shorten_word, field.name, word, shorter)
        for field in arrays
        for word in dict.fromkeys(column(reducer.record, field.name))
        for shorter in (word[:1], word[-1:], word[: len(word) // 2], word[1:], word[:-1])
        if shorter
    )


def _shorten_word(name: str, word: str, shorter: str, record: Record) -> Record:
    return edited(record, name, lambda words: [shorter if each == word else each for each in words])


def removals(pointers: Pointers, dimension: Dimension, gone: Iterable[int]) -> Iterator[Move]:
    """Yield each way to drop these positions."""
    for pointing in pointings(dimension, pointers):
        yield partial(_remove, pointers, dimension, frozenset(gone), pointing)


def _remove(
    pointers: Pointers, dimension: Dimension, gone: frozenset[int], pointing: Pointing, record: Record
) -> Record | None:
    length = dimension.length_in(record)
    if not gone or max(gone) >= length or (len(gone) == length and pointers.into(dimension.size)):
        return None
    return without(record, dimension, gone, pointing, pointers)


def _runs(reducer: Reducer, dimension: Dimension, parts: int) -> Iterator[Move]:
    # From the end, so that a removal leaves the positions still to be tried where they were.
    length = dimension.length_in(reducer.record)
    step = max(1, -(-length // parts))
    for stop in range(length, 0, -step):
        yield from removals(reducer.pointers, dimension, range(max(0, stop - step), stop))


def _unmentioned(reducer: Reducer, dimension: Dimension) -> Iterator[Move]:
    if reducer.pointers.into(dimension.size):
        everything = range(dimension.length_in(reducer.record))
        idle = set(everything) - mentioned(reducer.record, dimension, reducer.pointers)
        yield from islice(removals(reducer.pointers, dimension, idle), 1)


def _pairs(length: int) -> Iterable[tuple[int, int]]:
    if length <= _MOST_FOR_PAIRS:
        return combinations(reversed(range(length)), 2)
    return ((position, position - 1) for position in reversed(range(1, length)))
