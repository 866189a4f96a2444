"""The bounds of a numeric field: constants, sizes, and the values before it in its row.

Sizes and parameters may fall below anything seen, since generators rarely go small. Other values keep
to the range that was seen.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from duipai.shapes.evidence import position_name
from duipai.shapes.expressions import Call, Expr, call, plus, split_offset
from duipai.shapes.learn.facts import Ceiling, Numbers
from duipai.shapes.model import (
    Block,
    Count,
    Field,
    Line,
    Number,
    Repeat,
    Shape,
    Span,
    all_fields,
    all_lengths,
    all_repeats,
)
from duipai.shapes.rules.numbers import is_prime


class Caution(NamedTuple):
    """How far to go beyond the evidence in guessing what the statement forbids."""

    least_size: int = 1  # statements often ask for n >= 2 or n >= 3, which no sample of n = 50 shows
    loose_sizes: bool = False  # keep `a <= n` even where the samples never come near n
    loose_parameters: bool = False  # and likewise `w <= W`
    rounds: bool = False  # for people: 1e6 where the greatest value seen is 999,731


class Sizes:
    """What the single values of a layout are used for."""

    def __init__(self, layout: Block) -> None:
        self.counters = Shape(layout).counters
        self.tests = {name for each in all_repeats(layout) if len(each.body) > 1 for name in each.count.needs}
        self.widths = Shape(tuple(Line((each,)) for each in all_fields(layout))).counters
        self.grids = {(r.count.span.exact, s.exact) for r in all_repeats(layout) for s in all_lengths(r.body)}
        self.pointed_into: set[Expr] = set()  # filled as bounds are found

    def __contains__(self, expr: Expr) -> bool:
        return expr in self.counters or expr in self.pointed_into or isinstance(expr, Call)


@dataclass(frozen=True)
class Surroundings:
    """What is in sight of a field."""

    earlier: tuple[Expr, ...] = ()  # the single values outside its table: names, and lengths of strings
    in_row: tuple[Field, ...] = ()  # the numbers before it on its line
    table: Repeat | None = None
    finished: frozenset[str] = frozenset()  # the counts of the repeats that are over


class SpanLearner:
    def __init__(
        self, field: Field, seen: Numbers, context: Surroundings, sizes: Sizes, caution: Caution
    ) -> None:
        self.field = field
        self.seen = seen
        self.context = context
        self.sizes = sizes
        self.caution = caution
        self.is_parameter = not field.count and not context.table
        self.first_size = next((each for each in context.earlier if each in sizes), None)
        self.parameters = [each for each in context.earlier if each not in sizes]
        # The values that it is most likely to be ordered with.
        self.peers: list[Expr] = [each.name for each in context.in_row] if context.table else self.parameters

    def learn(self) -> Span:
        seen = self.seen
        if self.is_parameter and seen.least == seen.most and _is_fixed_for_good(seen.least):
            return Span(seen.least, seen.most)
        low, high = map(_plain, seen.rounded if self.caution.rounds else (seen.least, seen.most))
        low = low if seen.real or seen.least < 0 else self._lowest()
        if self.field.name in self.sizes:
            return self._size_span(low, high)
        floor, ceiling = self._floor(), self._ceiling()
        loose = [*self._loose_ceilings()] if ceiling is None else [*self._rivals(split_offset(ceiling)[0])]
        if (ceiling is not None or loose) and low > 2:
            low = 1  # it must be able to follow its bound down
        tops = [high if ceiling is None else ceiling, *loose]
        return Span(low if floor is None else floor, call("min", *tops) if loose else tops[0])

    def _rivals(self, chosen: Expr) -> Iterator[Expr]:
        """Yield what the bound might be instead. Obeying both is legal whichever it is."""
        sizes, seen = self.sizes, self.seen
        if chosen not in self.context.earlier or any(chosen in grid for grid in sizes.grids):
            return
        for other in self.context.earlier:
            if other == chosen or seen.under(other).slack < 0:
                continue
            is_twin = seen.under(other).height == seen.under(chosen).height and other not in sizes.counters
            if is_twin or (self.is_parameter and other == self.first_size and chosen not in sizes.widths):
                yield other

    def _lowest(self) -> int:
        name, seen, least_size = self.field.name, self.seen, self.caution.least_size
        if name in self.sizes:
            # A statement may set a minimum for n, but hardly for a number of tests or queries.
            main = self.first_size is None or name in self.sizes.widths or name in self.sizes.pointed_into
            lowest = least_size if main and not self.context.table and name not in self.sizes.tests else 1
        elif self.is_parameter:
            lowest = min(2, least_size)
        else:
            # A least value of 37 among a thousand from 1..1e5 is no bound; one of 50 from 50..100 is.
            by_chance = seen.least > 2 and seen.least * seen.total <= 8 * (seen.most - seen.least)
            lowest = min(2, least_size) if by_chance else seen.least
        return int(min(seen.least, lowest))

    def _size_span(self, low: Expr, high: Expr) -> Span:
        """Return a size's bounds.

        It is tied to another only where both are lengths, as of text and pattern.
        """
        for other in self.context.earlier:
            ceiling, (lead, _overlap) = self.seen.under(other), self.seen.over(other)
            if ceiling.slack == lead == 0:
                continue
            lengths = self.field.name in self.sizes.widths and other in self.sizes.widths
            likely = lengths and self.caution.loose_sizes
            if (ceiling.certain and (lengths or self.context.table)) or (likely and ceiling.slack >= 0):
                high = call("min", high, other)
            elif lead >= 0 and (likely or other not in self.sizes):
                low = call("max", low, other)
        return Span(low, high)

    def _floor(self) -> Expr | None:
        """Return the nearest peer that the field never falls below, as r is to l."""
        for other in reversed(self.peers):
            lead, overlap = self.seen.over(other)
            overlap = overlap or 1 < self.seen.total < 10  # too few for their ranges to mean anything
            likely = self.is_parameter and self.caution.loose_parameters and other == self.peers[-1]
            if lead >= 0 and (likely or (overlap and self.seen.total >= 2)):
                return plus(other, 1) if lead >= 1 and overlap and not self.seen.real else other
        return None

    def _ceiling(self) -> Expr | None:
        """Return the tightest bound that the values come up to."""
        size = self._size_ceiling()
        if position := self._position_ceiling(size):
            return position
        composed = next((each for each in map(self.seen.under, self._composed(size)) if each.certain), None)
        if composed and (not size or composed.height < size.height):
            return composed.expr
        if not size or self._is_weight(size):
            return None
        if not self.is_parameter:
            self.sizes.pointed_into.add(size.expr)
        surely_short = self.seen.least == 0 or self.seen.total > 20 * self.seen.most or self.field.count
        return plus(size.expr, -1) if size.slack >= 1 and surely_short else size.expr

    def _size_ceiling(self) -> Ceiling | None:
        if self.seen.real or self.seen.least < -1:
            return None
        ceilings = [self.seen.under(each) for each in self.context.earlier if self._may_bound(each)]
        before = self._bounds_in_row()[-1:]

        def preference(ceiling: Ceiling) -> tuple[Any, bool]:
            # In a square grid, x <= n is followed by y <= m.
            taken = any(
                ceiling.expr == height != width for height, width in self.sizes.grids if height in before
            )
            return ceiling.height, taken

        return min((each for each in ceilings if each.certain), key=preference, default=None)

    def _bounds_in_row(self) -> list[Expr]:
        kinds = (each.kind for each in self.context.in_row)
        return [split_offset(kind.span.high)[0] for kind in kinds if isinstance(kind, Number)]

    def _is_weight(self, size: Ceiling) -> bool:
        """Tell whether the field is a weight: in `u v w` with all three up to 10, w is hardly a vertex."""
        return not size.varies and self._bounds_in_row() == [size.expr] * 2 and not self._floor()

    def _may_bound(self, other: Expr) -> bool:
        """Tell whether a value may bound the field. A number of queries does not until they are over."""
        sizes, finished = self.sizes, self.context.finished
        is_queries = other in sizes.counters and other != self.first_size and other not in sizes.widths
        return not is_queries or other in finished or self.seen.under(other).varies

    def _composed(self, size: Ceiling | None) -> Iterator[Expr]:
        """Bounds made of other values, the tightest kinds first."""
        peers, first = self.peers, self.first_size
        if not self.seen.real:
            if len(peers) >= 2 and not self._floor():
                yield plus(call("-", peers[-1], peers[-2]), 1)
            if peers and size and self.seen.total > 20:
                yield plus(call("-", size.expr, peers[-1]), 1)
        for other in reversed(peers):
            strictly = self.context.table and not self.seen.real and self.seen.under(other).slack >= 1
            yield plus(other, -1) if strictly else other
        if first and not size and not self.is_parameter and not self.seen.real:
            twice = self.seen.under(call("*", 2, first))  # the ends of n chords, or the cards of two hands
            yield from [twice.expr] if twice.varies and twice.slack == 0 else ()
        if first and not size and self.is_parameter and not self.seen.real:
            yield from (call("/", call("*", first, plus(first, step)), 2) for step in (-1, 1))
            others = [each for each in self.context.earlier if each in self.sizes and each != first]
            yield call("*", first, (*others, first)[0])

    def _position_ceiling(self, size: Ceiling | None) -> Expr | None:
        """Return the bound of a value that only names earlier rows, such as a parent or a version."""
        table, seen = self.context.table, self.seen
        if not table or seen.real or seen.most < 4 or seen.least < -1:
            return None
        if size and split_offset(table.count.span.high)[0] != size.expr:
            return None
        if (
            size
            and split_offset(table.count.span.high)[1]
            and len(table.fields) > 1
            and self._has_second_vertex()
        ):
            return None
        ceiling = seen.under(position_name(table))
        if not ceiling.binding or not -1 <= ceiling.slack <= 1:
            return None
        return plus(ceiling.expr, 1 - first_position(table.count) - int(ceiling.slack))

    def _has_second_vertex(self) -> bool:
        """Tell whether some column is the row's own vertex, so that the rows are edges and can go in any
        order.
        """
        table, scopes = self.context.table, self.seen.scopes[:500]
        assert table
        position = position_name(table)
        numbers = (name for name in table.fields if all(isinstance(scope.get(name), int) for scope in scopes))
        return any(len({scope[name] - scope[position] for scope in scopes}) == 1 for name in numbers)

    def _loose_ceilings(self) -> Iterator[Expr]:
        """Yield what no value passes, though none comes near.

        For a parameter such as k, n is taken as a rule.
        """
        if self.seen.real or self.seen.least < 0 or self.seen.most < 2:
            return
        likely = self.parameters[-1:] if self.caution.loose_parameters else []
        if self.first_size and (self.is_parameter or self.caution.loose_sizes):
            likely.append(self.first_size)
        yield from (each for each in likely if self.seen.under(each).slack >= 0)


def first_position(count: Count) -> int:
    """Return the number of a list's first item. A list of n-1 things belongs to the vertices 2..n."""
    return count.first if count.index else 2 if split_offset(count.span.high)[1] == -1 else 1


def _is_fixed_for_good(value: Any) -> bool:
    """Tell whether a constant is a marker or a modulus, and not just the generator's choice."""
    return bool(value <= 0 or (isinstance(value, int) and value > 1000 and is_prime(value)))


def _plain(value: int | Decimal) -> int | Decimal:
    return int(value) if value == int(value) else value
