"""Work out the range of each value from the comparisons that the statement makes."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from enum import IntEnum
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from duipai.statements.layout import Layout, Value, values_of
from duipai.statements.sentences import Sentence
from duipai.statements.terms import (
    ONE,
    ZERO,
    Op,
    Term,
    denominator,
    difference,
    from_linear,
    linear,
    op,
    walk,
)

LOW, HIGH = -1, 1
_STRONGER = {
    "!=": ("tree", "simple"),
    "distinct": ("tree", "simple", "increasing", "unique"),
    "sorted": ("increasing",),
    **dict.fromkeys(("simple", "connected", "acyclic", "forest"), ("tree",)),
}
_MOST_LINES = 10**8
_LEAST_GUESSED_HIGH = Fraction(100)


class Trust(IntEnum):
    """Says how firmly the statement says a thing. A bound counts only where there is no firmer one."""

    STATED = 0
    IMPLIED = 1  # by the story; from here on, what a sample contradicts is dropped in silence
    WIDEST = 2  # of the subtasks
    GUESSED = 3


_FIRM = (Trust.STATED, Trust.IMPLIED, Trust.WIDEST)


class Fact(NamedTuple):
    """Holds a condition on the input, and the sentence that gives it."""

    condition: Op
    sentence: Sentence | None
    trust: Trust = Trust.STATED

    @property
    def is_kept(self) -> bool:
        """Tell whether it is sure to be in the shape. An implied bound gives way to a stated one."""
        return self.trust is Trust.STATED or (
            self.trust is not Trust.GUESSED and self.condition.sign.isalpha()
        )


def is_covered(condition: Op, others: Container[Op]) -> bool:
    """Tell whether a stronger rule on the same values is among the others."""
    parts, stronger = condition.parts, _STRONGER.get(condition.sign, ())
    if condition.sign in ("connected", "acyclic"):
        parts = parts[:2]
    return any(Op(rule, parts) in others for rule in stronger)


def unknown_of(value: Value) -> Term:
    """Return what has a range: a number itself, and of a string its length."""
    return Op("len", (value,)) if value.is_text else value


def unbounded_values(layout: Layout, facts: Sequence[Fact]) -> list[Value]:
    """Return the values for which no firm fact gives an upper bound or a list of options."""
    firm = [fact.condition for fact in facts if fact.trust is not Trust.GUESSED]
    limited = BoundFinder(layout, [], {}).limited_by(firm)
    for sign, parts in reversed(firm):  # of l ≤ r ≤ n, only r has a bound so far
        if sign in ("<", "<=") and parts[1] in limited:
            limited.add(parts[0])
    listed = values_of(*(condition for condition in firm if condition.sign == "options"))
    free = (value for value in layout.values if not (value.code or value.length or value in listed))
    return [value for value in free if unknown_of(value) not in limited]


class BoundFinder:
    """Gives each value the bounds that earlier values fix. What cannot be a bound is left in `rules`."""

    def __init__(self, layout: Layout, facts: Sequence[Fact], decimals: dict[Value, int]) -> None:
        self.decimals = decimals
        self._is_counter = layout.is_counter
        self.rules: list[Fact] = []
        self.guessed: list[tuple[Value, int]] = []
        self._offers: dict[tuple[Term, int, Trust], list[Term]] = defaultdict(list)
        self._ends: dict[tuple[Term, int], list[Term]] = {}
        self._follows: dict[tuple[Term, int], list[Term]] = defaultdict(list)
        for fact in facts:
            if not self._offer(fact.condition, fact.trust) and (
                fact.trust is Trust.STATED or fact.condition.sign.isalpha()
            ):
                self.rules.append(fact)
        for value in reversed(layout.values):
            self._settle(value)
        for value in layout.values:
            self._complete(value)
        self.rules = [fact for fact in self.rules if not self._is_idle(fact.condition)]

    def _is_idle(self, condition: Op) -> bool:
        """Tell whether the bounds already give a rule such as `1 ≤ sum(n)`, which would slow the drawing."""
        match condition:
            case Op("<=", (Fraction() as low, Op("sum" | "total", (term,)))):
                values = values_of(term)
                counts = [loop.count for value in values for loop in value.loops]
                counts += filter(None, (value.count for value in values))
                return 0 <= low <= self.extreme(term, LOW) and all(
                    self.extreme(count, LOW) >= min(low, ONE) for count in counts
                )
            case Op("<=", (Fraction() as low, Op("*") as term)):
                return low <= self.extreme(term, LOW)
        return False

    def end(self, value: Value, side: int) -> Term:
        ends = self._ends[unknown_of(value), side]
        return ends[0] if len(ends) == 1 else Op("min" if side == HIGH else "max", tuple(ends))

    def extreme(self, term: Term, side: int) -> Fraction | float:
        """Return a number that the term never passes on that side."""
        parts = linear(term)
        last = max((part for part in parts if part != ONE), key=_order, default=None)
        if last is None:
            return parts.get(ONE, ZERO)
        factor = parts.pop(last)
        towards = side if factor > 0 else -side
        ends = self._ends.get((last, towards)) or self._corner(last, towards)
        limits = (self.extreme(op("+", from_linear(parts), op("*", factor, end)), side) for end in ends)
        return side * min((side * limit for limit in limits), default=math.inf)

    def _corner(self, term: Term, side: int) -> list[Term]:
        match term:
            case Op("sum", (Value() as value,)) if value.is_list:
                return [op("*", value.count or value.loops[-1].count, value)] if side == HIGH else []
        if not isinstance(term, Op) or term.sign not in ("*", "^", "/", "min", "max", "floor", "ceil"):
            return []
        spans = [(self.extreme(part, LOW), self.extreme(part, HIGH)) for part in term.parts]
        corners = [
            op(term.sign, *map(Fraction, ends)) if math.inf not in map(abs, ends) else term
            for ends in product(*spans)
        ]
        numbers = [corner for corner in corners if isinstance(corner, Fraction)]
        return [side * max(side * number for number in numbers)] if len(numbers) == len(corners) else []

    def _offer(self, condition: Op, trust: Trust) -> bool:
        found = self.as_bounds(condition)
        for unknown, side, end in found:
            self._offers[unknown, side, trust].append(end)
        return bool(found)

    def limited_by(self, conditions: Iterable[Op]) -> set[Term]:
        """Return the unknowns to which the conditions give an upper bound."""
        return {
            unknown for each in conditions for unknown, side, _end in self.as_bounds(each) if side == HIGH
        }

    def as_bounds(self, condition: Op) -> list[tuple[Term, int, Term]]:
        """Solve a comparison for the value that is read last, if all the others are at hand there."""
        values = values_of(condition)
        if condition.sign not in ("<", "<=", "=") or not values:
            return []
        value = max(values, key=_order)
        parts = linear(Op("-", condition.parts))
        scale = 1 if any(map(self.decimals.get, values)) else denominator(parts)
        factor = parts.pop(unknown_of(value), ZERO) * scale
        rest = from_linear({part: -own * scale for part, own in parts.items()})
        if not factor or not all(
            other is not value and not other.count and value.sees(other) for other in values_of(rest)
        ):
            return []
        if any(
            isinstance(part, Op) and part.sign in ("sum", "total", "first", "last") for part in walk(rest)
        ):
            return []
        step = Fraction(condition.sign == "<", 10 ** self.decimals.get(value, 0))
        end = from_linear(linear(Op("/", (difference(rest, step), factor))))
        sides = (LOW, HIGH) if condition.sign == "=" else (HIGH if factor > 0 else LOW,)
        is_whole = self.decimals.get(value) or denominator(linear(end)) == 1
        return [
            (unknown_of(value), side, end if is_whole else op("floor" if side == HIGH else "ceil", end))
            for side in sides
        ]

    def _settle(self, value: Value) -> None:
        """Take the firmest bounds, and bound the earlier values so that the range is not empty."""
        unknown = unknown_of(value)
        for side in (LOW, HIGH):
            stated, implied, widest, guessed = (self._offers[unknown, side, trust] for trust in Trust)
            ends = (
                [value.length]
                if value.length
                else [*(stated or implied or widest), *self._follows[unknown, side]]
            )
            if side == LOW and ends and not any(self._offers[unknown, HIGH, trust] for trust in _FIRM):
                ends += [end for end in guessed if values_of(end)]  # "positive" leaves l ≤ r open
            if guessed and not ends:
                self.guessed.append((value, side))
            self._ends[unknown, side] = ends or guessed
        for low, high in product(self._ends[unknown, LOW], self._ends[unknown, HIGH]):
            for earlier, side, end in self.as_bounds(Op("<=", (low, high))):
                # A loop may have no rows, and then its values ask for nothing.
                is_sure = values_of(earlier)[0].scope == value.scope and not value.count
                (
                    self._follows[earlier, side] if is_sure else self._offers[earlier, side, Trust.GUESSED]
                ).append(end)
        if value.length:
            for side in (LOW, HIGH):
                for end in self._offers[unknown, side, Trust.STATED]:
                    self._offer(Op("<=", (end, value.length)[::-side]), Trust.STATED)

    def _complete(self, value: Value) -> None:
        unknown = unknown_of(value)
        for sign, parts in (fact.condition for fact in self.rules):  # such as n ≤ 2^m, where m comes later
            if sign in ("<=", "=") and parts[0] == unknown and not self._ends[unknown, HIGH]:
                most = self.extreme(parts[1], HIGH)
                self._ends[unknown, HIGH] = [op("floor", most)] if isinstance(most, Fraction) else []
        if self._is_counter(value) and self.extreme(unknown, HIGH) > _MOST_LINES:  # as m ≤ n ≤ 10^18 allows
            self._ends[unknown, HIGH] = [
                *self._ends[unknown, HIGH],
                *self._offers[unknown, HIGH, Trust.WIDEST],
            ]
        seen = [Fraction(len(token) if value.is_text else token) for token in value.seen]
        if not self._ends[unknown, HIGH]:
            self.guessed.append((value, HIGH))
            lows = [
                low
                for end in self._ends[unknown, LOW]
                if isinstance(low := self.extreme(end, HIGH), Fraction)
            ]
            most = max([_LEAST_GUESSED_HIGH, *(abs(number) for number in seen), *lows])
            self._ends[unknown, HIGH] = [Fraction(10 ** len(str(math.ceil(most) - 1)))]
        if not self._ends[unknown, LOW]:
            self.guessed.append((value, LOW))
            least = min([ONE, *seen])
            self._ends[unknown, LOW] = [
                Fraction(int(least))
                if least >= 0
                else min(least, -Fraction(min(self.extreme(unknown, HIGH), 10**18)))
            ]
        if self._is_low_by_a_sum(unknown) and (least := min([ONE, *seen])) >= 0:
            self.guessed.append((value, LOW))
            self._ends[unknown, LOW].append(least)
        for side in (LOW, HIGH):
            self._ends[unknown, side] = self._tightest(self._ends[unknown, side], side)

    def _is_low_by_a_sum(self, unknown: Term) -> bool:
        """Tell whether only `1 ≤ start + length ≤ n` lets the length be negative, which is seldom meant."""
        lows, highs = (
            {part for end in self._ends[unknown, side] for part, factor in linear(end).items() if factor < 0}
            for side in (LOW, HIGH)
        )
        return bool(lows & highs - {ONE}) and all(values_of(end) for end in self._ends[unknown, LOW])

    def _tightest(self, ends: Iterable[Term], side: int) -> list[Term]:
        kept: list[Term] = []

        def covers(one: Term, other: Term) -> bool:
            return side * self.extreme(difference(one, other), side) <= 0

        for end in ends:
            if not any(covers(other, end) for other in kept):
                kept = [*(other for other in kept if not covers(end, other)), end]
        return kept


def _order(term: Term) -> tuple[int, bool]:
    """Return a key that sorts terms as their values are read, with a product after its factors."""
    return max((value.order for value in values_of(term)), default=-1), isinstance(term, Op)
