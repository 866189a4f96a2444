"""Find the lines, repeats and counts that explain every sample, before any bound is known.

A best-first search reads all the samples side by side, one statement at a time. Each guess has a cost,
and the cheapest sequence that ends exactly where every sample ends is the layout.
"""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, count
from typing import NamedTuple

from duipai.shapes.expressions import Call, Expr, call, evaluate, names_in, plus
from duipai.shapes.learn.lines import ANY_LENGTH, TokenRow, counted_by, explain_lines
from duipai.shapes.learn.operations import explain_operations
from duipai.shapes.model import (
    Block,
    Count,
    Field,
    Line,
    Number,
    OneOf,
    Repeat,
    Span,
    Text,
    all_lengths,
)
from duipai.shapes.read import Lines, Violation, are_integers, read_lines
from duipai.shapes.records import Record

_MOST_STEPS = 1500
_FEW_SAMPLES = 16
_MOST_STATEMENTS = 14
_MOST_FIXED_ROWS = 30


class _Cursor(NamedTuple):
    lines: list[list[str]]
    at: int
    scope: dict[str, object]

    @property
    def left(self) -> int:
        return len(self.lines) - self.at


@dataclass(frozen=True)
class _State:
    cost: float
    block: Block
    cursors: list[_Cursor]
    counts: tuple[Expr, ...]  # the values read so far that could count something, in order
    done: bool = False


class _Later(NamedTuple):
    """States that are dear to work out, and cost at least this much."""

    cost: float
    states: Iterator[_State]


_Step = _State | _Later


def find_layout(samples: Sequence[Lines]) -> tuple[Block, list[Record]] | None:
    """Return the layout, and the samples as read by it. A few of them are nearly always enough to find it."""
    for witnesses in dict.fromkeys((min(_FEW_SAMPLES, len(samples)), len(samples))):
        for layout in _layouts(samples[:witnesses]):
            try:
                return layout, [read_lines(layout, sample) for sample in samples]
            except Violation:
                if witnesses < len(samples) and _fits(layout, samples[:witnesses]):
                    break  # the few lack something, such as a rare operation
    return None


def closed_layout(layout: Block, samples: Sequence[Lines]) -> tuple[Block, list[Record]] | None:
    """Return the layout with its last line as the one that closes its last repeat, if all samples agree."""
    match layout, list({tuple(sample.tokens[-1]) for sample in samples}):
        case [*head, Repeat(count) as rows, Line()], [tokens] if count.span.exact is None:
            until = tuple(int(token) if are_integers([token]) else token for token in tokens)
            closed = (*head, replace(rows, until=until))
            with suppress(Violation):
                return closed, [read_lines(closed, sample) for sample in samples]
    return None


def _layouts(samples: Sequence[Lines]) -> Iterator[Block]:
    order = count()
    start = _State(0, (), [_Cursor(each.tokens, 0, {}) for each in samples], ())
    waiting: list[tuple[float, int, _Step]] = [(0, next(order), start)]
    for _step in range(_MOST_STEPS):
        if not waiting:
            return
        step = heapq.heappop(waiting)[2]
        if isinstance(step, _State) and step.done:
            yield step.block
            continue
        for following in _successors(step) if isinstance(step, _State) else step.states:
            heapq.heappush(waiting, (following.cost, next(order), following))


def _fits(block: Block, samples: Sequence[Lines]) -> bool:
    try:
        return all(read_lines(block, sample) for sample in samples)
    except Violation:
        return False


def _successors(state: _State) -> Iterator[_Step]:
    if not any(cursor.left for cursor in state.cursors):
        if state.block:
            yield replace(state, done=True, cost=state.cost + _idle_counts(state, state.block))
        return
    yield from _as_tests(state)
    if len(state.block) < _MOST_STATEMENTS:
        yield from _one_line(state)
        yield from _tables(state)


def _idle_counts(state: _State, block: Block) -> float:
    """Return a small charge for each number on top that counts nothing, to tell `n, n` from `n, m`."""
    used = {name for span in all_lengths(block) for name in names_in(*span)}
    return 0.1 * sum(each not in used for each in state.counts[:3])


def _count_guesses(state: _State) -> list[tuple[Expr, float]]:
    """Return what might count the next thing. People use their counts once each, in reading order."""
    used = {name for span in all_lengths(state.block) for name in names_in(*span)}
    guesses: list[tuple[Expr, float]] = []
    skipped = 0
    for position, size in enumerate(state.counts[:8]):
        later_used = any(each in used for each in state.counts[position + 1 :])
        cost = 0.02 * (skipped + 2 * later_used) + 0.05 * (size in used) + 0.3 * isinstance(size, Call)
        skipped += size not in used
        guesses += [
            (size, cost),
            (call("-", size, 1), cost + 0.2 + 0.15 * position),
            (call("+", size, 1), cost + 1.2),
        ]
        guesses.append((call("*", 2, size), cost + 1.2))
    guesses += [(call("*", *pair), 1.5) for pair in combinations(state.counts[:3], 2)]
    for size in state.counts[:1]:
        if max(evaluate(size, cursor.scope) for cursor in state.cursors) <= 20:
            guesses.append((call("^", 2, size), 1.5))
    return sorted(guesses, key=lambda guess: guess[1])


def _one_line(state: _State) -> Iterator[_State]:
    prefix, guesses = f"v{len(state.block)}", _count_guesses(state)
    # An array of no values leaves a blank line, which the samples no longer hold.
    for guess, cost in guesses:
        lengths = [evaluate(guess, cursor.scope) for cursor in state.cursors]
        if min(lengths) == 0 < max(lengths):
            yield from _read_line(state, prefix, [(guess, cost)], lengths)
    yield from _read_line(state, prefix, guesses, [1] * len(state.cursors))


def _read_line(
    state: _State, prefix: str, guesses: list[tuple[Expr, float]], lengths: list[int]
) -> Iterator[_State]:
    present = [cursor for cursor, length in zip(state.cursors, lengths, strict=True) if length]
    if not all(cursor.left for cursor in present):
        return
    rows = [TokenRow(cursor.lines[cursor.at], cursor.scope) for cursor in present]
    for line, cost in explain_lines(rows, prefix, guesses):
        if len(present) < len(lengths) and not (len(line.fields) == 1 and line.fields[0].count):
            continue
        counts = _counts_in(line, rows)
        cursors = [
            _Cursor(cursor.lines, cursor.at + 1, cursor.scope | _values(counts, cursor.lines[cursor.at]))
            if length
            else cursor
            for cursor, length in zip(state.cursors, lengths, strict=True)
        ]
        sizes = (call("len", f.name) if isinstance(f.kind, Text) else f.name for f in counts.values())
        yield _State(state.cost + cost, (*state.block, line), cursors, (*state.counts, *sizes))


def _counts_in(line: Line, rows: list[TokenRow]) -> dict[int, Field]:
    """Return the fields, by position, that could count something: natural numbers and free strings."""
    counts = {}
    for position, field in enumerate(line.fields):
        if field.count:
            break
        if isinstance(field.kind, Text):
            if field.kind.length == ANY_LENGTH and any(len(row.tokens[position]) > 1 for row in rows):
                counts[position] = field
        elif isinstance(field.kind, Number) and all(row.tokens[position].isdigit() for row in rows):
            counts[position] = field
    return counts


def _values(counts: dict[int, Field], tokens: list[str]) -> dict[str, object]:
    return {
        field.name: tokens[position] if isinstance(field.kind, Text) else int(tokens[position])
        for position, field in counts.items()
    }


def _tables(state: _State) -> Iterator[_Later]:
    """Yield the ways to read what follows as a repeat of one line."""
    guesses, lefts = _count_guesses(state), [cursor.left for cursor in state.cursors]
    heights = [
        (Span(guess, guess), cost, [evaluate(guess, c.scope) for c in state.cursors])
        for guess, cost in guesses
    ]
    if len(set(lefts)) > 1 or lefts[0] > _MOST_FIXED_ROWS:
        heights.append((ANY_LENGTH, 5, lefts))
        if len({tuple(cursor.lines[-1]) for cursor in state.cursors}) == 1 < len(lefts):
            # Up to a closing line such as `0 0`.
            heights.append((ANY_LENGTH, 2.5, [left - 1 for left in lefts]))
    elif lefts[0] > 2:
        heights.append((Span(lefts[0], lefts[0]), 5, lefts))
    for span, cost, lengths in heights:
        if max(lengths) > 0 and all(0 <= length <= left for length, left in zip(lengths, lefts, strict=True)):
            yield _Later(state.cost + cost + 1.4, _table(state, span, cost, lengths))


def _table(state: _State, span: Span, cost: float, lengths: list[int]) -> Iterator[_State]:
    prefix = f"v{len(state.block)}"
    index = f"i{len(state.block)}"
    parts = [(c, c.lines[c.at : c.at + length]) for c, length in zip(state.cursors, lengths, strict=True)]
    rows = [TokenRow(tokens, cursor.scope) for cursor, lines in parts for tokens in lines]
    cursors = [cursor._replace(at=cursor.at + len(lines)) for cursor, lines in parts]
    # In a grid the width is the count that the height is not.
    guesses = [(guess, extra + 0.06 * (guess == span.exact)) for guess, extra in _count_guesses(state)]
    guesses.sort(key=lambda guess: guess[1])
    bodies: list[tuple[Line | OneOf, float]] = [
        *explain_lines(rows, prefix, guesses),
        *explain_operations(rows, prefix, guesses),
    ]
    repeats = [(Repeat(Count(span), (body,)), extra) for body, extra in bodies]
    for width in (index, call("-", plus(span.high, 1), index)) if max(lengths) > 2 and span.exact else ():
        placed = (
            (len(tokens), c.scope | {index: at}) for c, lines in parts for at, tokens in enumerate(lines, 1)
        )
        if all(evaluate(width, scope) == found for found, scope in placed):  # a triangle
            repeats.append((Repeat(Count(span, index), (counted_by(rows, prefix, width),)), 1.5))
    for repeat, extra in repeats:
        doubt = 0.2 * _counts_its_own_vertices(state, span, rows)
        yield _State(state.cost + 0.5 + cost + extra + doubt, (*state.block, repeat), cursors, state.counts)


def _counts_its_own_vertices(state: _State, span: Span, rows: list[TokenRow]) -> bool:
    """Tell whether `n m` with n = m is about to be read as n edges, where m edges is what people write."""
    if len(state.counts) < 2 or span.exact != state.counts[0] or not isinstance(state.block[-1], Line):
        return False
    size = evaluate(state.counts[0], rows[0].scope)
    ends = [token for row in rows for token in row.tokens[:2]]
    numbers = len(ends) == 2 * len(rows) and all(map(str.isdigit, ends))
    return numbers and size - 1 <= max(map(int, ends)) <= size


def _as_tests(state: _State) -> Iterator[_State]:
    """Take the last statements for the first of many tests."""
    block = state.block
    for start in range(min(len(block) - 1, 3)):
        head, body = block[:start], block[start:]
        if not all(isinstance(each, Line) for each in head) or any(
            isinstance(each, Repeat) and each.count.span.exact is None for each in body
        ):
            break
        declared = {field.name for line in head if isinstance(line, Line) for field in line.fields}
        for guess in (each for each in state.counts if each in declared):
            tests = (*head, Repeat(Count(Span(guess, guess)), body))
            yield replace(state, done=True, block=tests, cost=state.cost + 0.4 + _idle_counts(state, tests))
        if not start:
            yield from _until_the_end(state)


def _until_the_end(state: _State) -> Iterator[_State]:
    tests = Repeat(Count(ANY_LENGTH), state.block)
    # Counts that fit all the way to the end are no accident, so they must beat reading the lines as alike.
    cost = state.cost + (1.5 if len(state.block) > 1 and any(all_lengths(state.block)) else 2.5)
    yield replace(state, done=True, block=(tests,), cost=cost + 0.5)
    rows = [TokenRow(cursor.lines[-1], {}) for cursor in state.cursors]
    if all(set(row.tokens) <= {"0", "-1"} for row in rows):
        for closing, _cost in explain_lines(rows, "end", []):
            yield replace(state, done=True, block=(tests, closing), cost=cost)
