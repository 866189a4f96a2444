"""Leave a local minimum: wander among failing inputs of about the same size, and draw fresh small ones."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any

from duipai.shapes.dice import Dice
from duipai.shapes.edit.columns import cells_of, with_cells
from duipai.shapes.generating import draw_record
from duipai.shapes.mistakes import Mistake
from duipai.shapes.model import Field, Number
from duipai.shapes.records import Record, Table
from duipai.shrinking.drop import drop_runs, removals
from duipai.shrinking.gate import Candidate
from duipai.shrinking.lower import HUGE, simplest
from duipai.shrinking.reducer import Reducer

_MOST_TOKENS = 300  # beyond this, a random edit is too unlikely to help
_MOST_ROUNDS = 60
_TRIES_IN_A_ROUND = 8


def explore(reducer: Reducer, rng: Random, afresh: bool) -> bool:
    """Look for a shorter failing input. The longer the best one, the longer the look."""
    best = reducer.current
    if best.weight.tokens > _MOST_TOKENS:
        return False
    walker = Reducer(reducer.shape, reducer.gate, best, lambda _step: None)
    for round_number in range(min(_MOST_ROUNDS, 2 * _length(best) - 6)):
        if reducer.gate.is_tired:
            break
        # Now and then start afresh, from an input that may well be longer.
        restart = afresh and round_number % 6 == 5
        records = [*_fresh(reducer, rng, 2, 2 * _TRIES_IN_A_ROUND)] if restart else [*_nearby(walker, rng)]
        records += _fresh(walker, rng, 0, _TRIES_IN_A_ROUND // 2) if afresh else []
        prepared = (reducer.gate.prepare(reducer.shape, record) for record in records)
        candidates = sorted((each for each in prepared if each), key=lambda each: each.weight)
        candidates = [each for each in candidates if each.weight != walker.current.weight]
        hit = reducer.gate.first_failing([each.weight.text for each in candidates])
        if hit is None:
            continue
        before, walker.current = walker.current, candidates[hit]
        if _length(walker.current) != _length(before):
            drop_runs(walker)
        if _length(walker.current) < _length(best) and walker.current.weight < best.weight:
            reducer.move_to(walker.current)
            return True
        if _length(walker.current) > _length(before):
            walker.current = before
    return False


def _length(candidate: Candidate) -> int:
    """Tokens, with the letters of a string counted too."""

    def letters(value: Any) -> int:
        if isinstance(value, dict | list | Table):
            return sum(map(letters, value.values() if isinstance(value, dict) else value))
        return len(value) - 1 if isinstance(value, str) else 0

    return candidate.weight.tokens + letters(candidate.record)


def _fresh(reducer: Reducer, rng: Random, beyond: int, count: int) -> Iterator[Record]:
    sizes = reducer.dimensions()
    largest = min(12, max((each.length_in(reducer.record) for each in sizes), default=1)) + beyond
    for _each in range(count):
        with suppress(Mistake):
            yield draw_record(reducer.shape, Dice(rng, rng.randint(min(2, largest), largest)), tries=2)


def _nearby(walker: Reducer, rng: Random) -> Iterator[Record]:
    sizes = list(walker.dimensions())
    for _each in range(_TRIES_IN_A_ROUND):
        yield _mutated(walker, walker.record, rng)
        if sizes and (length := (dimension := rng.choice(sizes)).length_in(walker.record)) > 0:
            moves = list(removals(walker.pointers, dimension, [rng.randrange(length)]))
            if shorter := rng.choice(moves)(walker.record):
                yield _mutated(walker, shorter, rng)
                yield _mutated(walker, _mutated(walker, shorter, rng), rng)


def _mutated(walker: Reducer, record: Record, rng: Random) -> Record:
    if not walker.fields:
        return record
    field = rng.choice(walker.fields)
    cells = list(cells_of(record, field))
    if not cells:
        return record
    here, there = rng.randrange(len(cells)), rng.randrange(len(cells))
    match rng.randrange(8):
        case 0:
            cells[here], cells[there] = cells[there], cells[here]
        case 1:
            cells[here] = cells[there]
        case 2:
            cells = [_other_value(field, cell, cells, rng) for cell in cells]
        case 3:
            cells = [_other_value(field, cells[here], cells, rng)] * len(cells)
        case _:
            cells[here] = _other_value(field, cells[here], cells, rng)
    return with_cells(record, field, cells)


def _other_value(field: Field, value: Any, cells: list[Any], rng: Random) -> Any:
    if not isinstance(field.kind, Number):
        return rng.choice(simplest(field) + cells)
    step, other = rng.choice((-1, 1)), rng.choice(cells)
    return rng.choice(
        (value + step, value + step, value + step * other, rng.randint(-1, 6), step * HUGE, HUGE)
    )
