"""Derive conditions that no single sentence states, but that follow from several or from the layout."""

import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from duipai.statements.bounds import HIGH, BoundFinder, Fact, Trust
from duipai.statements.layout import Layout, Value, values_of
from duipai.statements.terms import ZERO, Op, Term, linear, word

_LEAST_SUBTASKS = 3


def widest(layout: Layout, subtasks: Sequence[Sequence[Op]]) -> Iterator[Fact]:
    """Yield the widest limits of the subtasks.

    One that a single subtask sets may not hold of the others, and sizes that take turns to be large may not
    be large together. Those are guesses.
    """
    finder = BoundFinder(layout, [], {})
    ends: dict[tuple[Term, int], list[Fraction]] = {}
    sizes: list[dict[Term, Fraction]] = [{} for _subtask in subtasks]
    for conditions, own in zip(subtasks, sizes, strict=True):
        for unknown, side, end in (bound for each in conditions for bound in finder.as_bounds(each)):
            if isinstance(end, Fraction):
                ends.setdefault((unknown, side), []).append(end)
                own |= (
                    {unknown: end}
                    if side == HIGH and isinstance(unknown, Value) and layout.is_counter(unknown)
                    else {}
                )
    are_together = any(
        own and all(end == max(ends[size, HIGH]) for size, end in own.items()) for own in sizes
    )
    for (unknown, side), numbers in ends.items():
        takes_turns = side == HIGH and not are_together and any(unknown in own for own in sizes)
        trust = Trust.WIDEST if numbers[1:] and not takes_turns else Trust.GUESSED
        if side == HIGH:
            yield Fact(Op("<=", (unknown, max(numbers))), None, trust)
        elif min(numbers) <= min(ends.get((unknown, HIGH), numbers)):
            yield Fact(Op("<=", (min(numbers), unknown)), None, trust)


def without_subtasks(facts: Sequence[Fact]) -> list[Fact]:
    """Keep only the largest of many limits on one value. They are those of subtasks that nothing marks."""
    limits = [fact for fact in facts if fact.sentence and fact.condition.sign == "<="]
    highs: dict[Term, set[Fraction]] = defaultdict(set)
    for low, high in (fact.condition.parts for fact in limits):
        highs[low] |= {high} if isinstance(high, Fraction) else set()
    narrower = {
        Op("<=", (low, high))
        for low, own in highs.items()
        if len(own) >= _LEAST_SUBTASKS
        for high in own - {max(own)}
    }
    return [fact for fact in facts if fact.condition not in narrower]


def with_digits(facts: list[Fact]) -> list[Fact]:
    """Read `1 ≤ a ≤ 9` as the letters of a row of digits that has no spaces."""
    lows: dict[Term, tuple[Fact, Fraction]] = {}
    for fact in facts:
        match fact.condition:
            case Op("<=", (Fraction() as least, Value() as row)) if row.is_text and row.length and least >= 0:
                lows[row] = fact, least
            case Op("<=", (row, Fraction() as most)) if row in lows and most < len(string.digits):
                low, least = lows[row]
                digits = Op("letters", (row, word(string.digits[int(least) : int(most) + 1])))
                facts = [
                    *(each for each in facts if each not in (low, fact)),
                    fact._replace(condition=digits),
                ]
    return facts


def parts_of_sums(facts: Sequence[Fact]) -> Iterator[Op]:
    """Yield the bounds that a sum, a multiple or a maximum puts on its parts, and on the number of those."""
    for fact in facts:
        match fact.condition:
            case Op("<=" | "=", (Op("sum" | "total", (part,)), high)):
                yield Op("<=", (part, high))
                yield from (Op("<=", (loop.count, high)) for value in values_of(part) for loop in value.loops)
                yield from (Op("<=", (value, high)) for value in values_of(part) if not value.is_text)
            case Op("=", (Op("%", (whole, divisor)), rest)) if rest == ZERO:
                yield from (Op("<=", (part, whole)) for part, factor in linear(divisor).items() if factor > 0)
            case Op("<=", (Op("*" | "max", factors), Fraction() as high)):
                yield from (Op("<=", (factor, high)) for factor in factors)
