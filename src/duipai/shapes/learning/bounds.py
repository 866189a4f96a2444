"""Give each field of a layout the bounds that its samples obey.

Sizes may fall below anything seen, since generators rarely go small; other values keep to their range.
"""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain
from math import ceil, floor
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NamedTuple

from duipai.shapes.expressions import Call, Expr, call, evaluate, names_in, plus, split_offset
from duipai.shapes.learning.evidence import Evidence, position_name, table_name
from duipai.shapes.model import (
    Block,
    Count,
    Field,
    Kind,
    Line,
    Number,
    OneOf,
    Pick,
    Repeat,
    Rule,
    Shape,
    Span,
    Statement,
    Text,
    all_fields,
    all_lengths,
    all_repeats,
)
from duipai.shapes.rules import is_prime


class Caution(NamedTuple):
    """How far to go beyond the evidence in guessing what the statement forbids."""

    least_size: int  # statements often ask for n >= 2 or n >= 3, which no sample of n = 50 shows
    loose_bounds: bool  # keep `a <= n` even where the samples never come near n


@dataclass(frozen=True)
class _Context:
    """What is in sight of a field."""

    earlier: tuple[Expr, ...] = ()  # single values of the lines around it: names, and lengths of strings
    in_row: tuple[str, ...] = ()
    repeat: Repeat | None = None  # the table that it is a column of
    finished: frozenset[str] = frozenset()  # the counts of the repeats that are over


class _Values(NamedTuple):
    """The least and the greatest value of each sighting, and the scope of it."""

    lows: list[Any]
    highs: list[Any]
    scopes: list[dict[str, Any]]
    total: int


class _Ceiling(NamedTuple):
    expr: Expr
    slack: Any  # the least distance from a value up to it
    binding: bool  # the values come up to it, so it is no coincidence
    height: Any


class BoundLearner:
    def __init__(self, layout: Block, evidence: Evidence) -> None:
        self.layout = layout
        self.evidence = evidence
        self.counters = Shape(layout).counters
        tables = [repeat for repeat in all_repeats(layout) if len(repeat.body) == 1]
        self.tests = {name for each in all_repeats(layout) if each not in tables for name in each.count.needs}
        inline = tuple(Line((each,)) for each in all_fields(layout))
        self.widths = {name for span in all_lengths(inline) for name in names_in(*span)}
        self.caution = Caution(1, False)
        self._values: dict[str, _Values] = {}
        self._ceilings: dict[tuple[str, Expr], _Ceiling] = {}
        self._bounding: set[Expr] = set()
        self._block(layout, _Context())  # a first pass, to see which values bound others

    def learn(self, caution: Caution) -> Block:
        self.caution = caution
        return self._block(self.layout, _Context())

    def _block(self, block: Block, context: _Context) -> Block:
        learned: list[Statement] = []
        for statement in block:
            if isinstance(statement, Line):
                line, context = self._line(statement, context)
                learned.append(line)
            elif isinstance(statement, OneOf):
                learned.append(OneOf(tuple(self._line(line, context)[0] for line in statement.lines)))
            elif not isinstance(statement, Rule):
                learned.append(self._repeat(statement, context))
                context = replace(context, finished=context.finished | statement.count.needs)
        return tuple(learned)

    def _repeat(self, repeat: Repeat, context: _Context) -> Repeat:
        table = repeat if len(repeat.body) == 1 and not self._counts_tests(repeat) else None
        body = self._block(repeat.body, replace(context, repeat=table))
        span = repeat.count.span
        if span.exact is None:
            span = self._free_length(list(map(len, self.evidence.of[table_name(repeat)].values)), 1)
        index = position_name(repeat)
        if not repeat.count.index and not any(index in each.needs for each in all_fields(body)):
            return Repeat(Count(span), body)
        return Repeat(Count(span, index, _first_position(repeat.count)), body)

    def _counts_tests(self, repeat: Repeat) -> bool:
        return bool(repeat.count.needs & self.tests)

    def _line(self, line: Line, context: _Context) -> tuple[Line, _Context]:
        fields = []
        for field in line.fields:
            learned = self._field(field, context, fields)
            fields.append(learned)
            if not field.count and isinstance(learned.kind, Text) and learned.kind.length.exact is None:
                context = replace(context, earlier=(*context.earlier, call("len", field.name)))
            elif not field.count and isinstance(learned.kind, Number) and field.name not in self.tests:
                if context.repeat:
                    context = replace(context, in_row=(*context.in_row, field.name))
                else:
                    context = replace(context, earlier=(*context.earlier, field.name))
        return Line(tuple(fields)), context

    def _field(self, field: Field, context: _Context, before: list[Field]) -> Field:
        sightings, count = self.evidence.of[field.name].values, field.count
        if count and count.span.exact is None:
            count = Count(self._free_length(list(map(len, sightings)), self.caution.least_size))
        values = list(chain.from_iterable(sightings)) if count else sightings
        kind = field.kind
        if isinstance(kind, Text):
            kind = self._text(field, kind, values, context)
        elif isinstance(kind, Number) and count and (parents := self._parents(field, count)):
            return parents
        elif isinstance(kind, Number):
            kind = _few_numbers(values) or Number(self._span(field, context, before), kind.decimals)
        return Field(field.name, kind, count)

    @staticmethod
    def _free_length(lengths: list[int], least: int) -> Span:
        return Span(
            min(least, *lengths), _rounded_up(max(lengths), len(lengths), exact=len(set(lengths)) == 1)
        )

    def _text(self, field: Field, kind: Text, values: list[str], context: _Context) -> Kind:
        words, lengths = set(values), list(map(len, values))
        if (
            kind.length.exact is None
            and max(lengths) > 1
            and len(words) <= 8
            and len(values) >= 6 * len(words)
        ):
            return Pick(tuple(sorted(words)))
        letters = set("".join(words))
        for alphabet in (ascii_lowercase, ascii_uppercase):
            if len(letters.intersection(alphabet)) >= 20:
                letters.update(alphabet)
        length = kind.length
        if length.exact is None:
            many = bool(context.repeat or field.count)
            length = self._free_length(lengths, 1 if many else min(2, self.caution.least_size))
            if len(set(lengths)) == 1 and (many or lengths[0] == 1) and not self._is_pattern(field, context):
                length = Span(lengths[0], lengths[0])
            elif not field.count and self.caution.loose_bounds and (longer := self._longer(field, context)):
                length = Span(length.low, call("min", length.high, longer))
        return Text("".join(sorted(letters)), length)

    def _is_pattern(self, field: Field, context: _Context) -> bool:
        """Whether these are plain words, which a generator made equally long only for its own ease."""
        words = self.evidence.of[field.name].values
        flat = chain.from_iterable(words) if field.count else words
        fixed = context.repeat and isinstance(context.repeat.count.span.exact, int)
        return not fixed and all(len(word) > 1 and word.isalpha() for word in flat)

    def _longer(self, field: Field, context: _Context) -> Expr | None:
        sightings = self.evidence.of[field.name]
        pairs = list(zip(sightings.values, sightings.scopes, strict=True))
        texts = (each for each in context.earlier if isinstance(each, Call))
        return next(
            (e for e in texts if all(len(value) <= evaluate(e, scope) for value, scope in pairs)), None
        )

    def _parents(self, field: Field, count: Count) -> Field | None:
        """An array in which each value is below its own position."""
        arrays = self.evidence.of[field.name].values
        if count.span.exact is None or max(map(len, arrays)) < 4 or self.evidence.of[field.name].values == []:
            return None
        first = _first_position(count)
        slack = min(min(map(operator.sub, range(first, first + len(each)), each)) for each in arrays if each)
        values = self._seen(field)
        if (
            not 0 <= slack <= 2
            or max(values.highs) < 3
            or min(values.lows) < -1
            or isinstance(slack, Decimal)
        ):
            return None
        index = "i_" + field.name
        return Field(
            field.name, Number(Span(min(values.lows), plus(index, -slack))), Count(count.span, index, first)
        )

    def _seen(self, field: Field) -> _Values:
        if field.name not in self._values:
            sightings = self.evidence.of[field.name]
            values, scopes = sightings.values, sightings.scopes
            if field.count:
                scopes = [scope for value, scope in zip(values, scopes, strict=True) if value]
                values = list(filter(None, values))
                seen = _Values(list(map(min, values)), list(map(max, values)), scopes, sum(map(len, values)))
            else:
                seen = _Values(values, values, scopes, len(values))
            self._values[field.name] = seen
        return self._values[field.name]

    def _ceiling(self, field: Field, expr: Expr) -> _Ceiling:
        if (field.name, expr) not in self._ceilings:
            seen = self._seen(field)
            limits = _evaluated(expr, seen.scopes)
            slack, top, least = min(map(operator.sub, limits, seen.highs)), max(seen.highs), min(limits)
            # With few values, none may happen to come very near.
            near = top >= float(least) * (1 - min(0.3, 8 / seen.total)) - 1
            binding = near if least == max(limits) else top > least
            self._ceilings[field.name, expr] = _Ceiling(expr, slack, binding, sum(limits))
        return self._ceilings[field.name, expr]

    def _is_size(self, expr: Expr) -> bool:
        return expr in self.counters or expr in self._bounding or isinstance(expr, Call)

    def _span(self, field: Field, context: _Context, before: list[Field]) -> Span:
        seen = self._seen(field)
        least, most = min(seen.lows), max(seen.highs)
        header = not field.count and not context.repeat
        if header and least == most and (least <= 0 or (least > 1000 and _is_modulus(least))):
            return Span(least, most)
        low = self._floor(field, context, least, most)
        high: Expr = _rounded_up(most, seen.total, exact=least == most or _reached(seen.highs, most, field))
        if self._is_size(field.name):
            return self._size_span(field, context, Span(low, high))
        ceilings = [*self._binding_ceilings(field, context, before)]
        loose = self._loose_ceiling(field, context, header)
        if loose is not None and not any(split_offset(each)[0] == loose for each in ceilings):
            ceilings = [*(ceilings or [high]), loose]
        if ceilings and isinstance(low, int) and low > 2:
            low = 1  # it must be able to follow its bound down
        floors = self._floors(field, context)
        return Span(_joined("max", floors) if floors else low, _joined("min", ceilings) if ceilings else high)

    def _floor(self, field: Field, context: _Context, least: Any, most: Any) -> Expr:
        seen = self._seen(field)
        if isinstance(least, Decimal) or least < 0:
            rounded = -_rounded_up(-least, seen.total, exact=False) if least < 0 else least
            return _plain(rounded if isinstance(least, Decimal) or least not in seen.lows[1:] else rounded)
        if field.name in self.tests or (
            field.name in self.counters and not self._is_main_size(field, context)
        ):
            return int(min(least, 1))
        if self._is_size(field.name):
            return int(min(least, self.caution.least_size))
        if not field.count and not context.repeat:
            return int(min(least, 2, self.caution.least_size))
        # A least value of 37 among a thousand from 1..1e5 is no bound; one of 50 from 50..100 is.
        by_chance = least * seen.total <= 8 * (most - least) and least > 2
        return int(min(2, self.caution.least_size) if by_chance else least)

    def _is_main_size(self, field: Field, context: _Context) -> bool:
        """Whether a statement might set a minimum for it, as it hardly does for a number of queries."""
        first = not any(map(self._is_size, context.earlier))
        return not context.repeat and (first or field.name in self.widths or field.name in self._bounding)

    def _size_span(self, field: Field, context: _Context, span: Span) -> Span:
        """A size is tied to another only where both are lengths on a line, like a text and a pattern."""
        low, high = span
        for other in context.earlier:
            lengths = field.name in self.widths and other in self.widths
            if lengths and self._ceiling(field, other).slack >= 0 and not self._always_equal(field, other):
                if self._ceiling(field, other).binding or self.caution.loose_bounds:
                    high = call("min", high, other)
            elif (lengths and self.caution.loose_bounds) or not self._is_size(other):
                if self._least_lead(field, other) >= 0 and not self._always_equal(field, other):
                    low = call("max", low, other)
        if context.repeat:
            bounds = [each for each in context.earlier if self._ceiling(field, each).slack >= 0]
            high = next(
                (call("min", high, each) for each in bounds if self._ceiling(field, each).binding), high
            )
        return Span(low, high)

    def _always_equal(self, field: Field, other: Expr) -> bool:
        return bool(self._ceiling(field, other).slack == self._least_lead(field, other) == 0)

    def _least_lead(self, field: Field, other: Expr) -> Any:
        seen = self._seen(field)
        return min(map(operator.sub, seen.lows, _evaluated(other, seen.scopes)))

    def _binding_ceilings(self, field: Field, context: _Context, before: list[Field]) -> Iterator[Expr]:
        """The bounds that the values come up to: one in their own row, or else one size."""
        seen = self._seen(field)
        if min(seen.lows) < -1 or isinstance(seen.lows[0], Decimal):
            sizes: list[_Ceiling] = []
        else:
            sizes = [self._ceiling(field, each) for each in context.earlier if self._may_bound(each, context)]
            sizes = [each for each in sizes if each.binding and each.slack >= 0]
        # Of two equal sizes, the second in a row of values takes the second: x <= n, y <= m.
        taken = {
            split_offset(each.kind.span.high)[0] for each in before[-1:] if isinstance(each.kind, Number)
        }
        sizes.sort(
            key=lambda each: (
                each.height,
                each.expr in taken and self._is_grid(sizes),
                not self._is_size(each.expr),
            )
        )
        composed = [self._ceiling(field, each) for each in self._composed(field, context, sizes)]
        composed = [each for each in composed if each.slack >= 0 and each.binding]
        if composed and (not sizes or composed[0].height < sizes[0].height):
            yield composed[0].expr
            return
        if sizes:
            best = sizes[0]
            if field.count or context.repeat:
                self._bounding.add(best.expr)
            from_zero = min(seen.lows) == 0 or seen.total > 20 * max(seen.highs) or field.count
            yield plus(best.expr, -1) if best.slack >= 1 and from_zero else best.expr
        elif (
            context.repeat and not field.count and (position := self._position_ceiling(field, context.repeat))
        ):
            yield position

    def _composed(self, field: Field, context: _Context, sizes: list[_Ceiling]) -> Iterator[Expr]:
        """Bounds made of two values, the tightest kinds first."""
        if isinstance(self._seen(field).lows[0], Decimal):
            yield from context.in_row
            return
        row = context.in_row or tuple(each for each in context.earlier if not self._is_size(each))
        if len(row) >= 2 and not self._floors(field, context):
            yield plus(call("-", row[-1], row[-2]), 1)
        if row and sizes and self._seen(field).total > 20:
            yield plus(call("-", sizes[0].expr, row[-1]), 1)
        for other in reversed(row):
            yield plus(other, -1) if self._ceiling(field, other).slack >= 1 and context.in_row else other
        outer = [each for each in context.earlier if self._is_size(each)]
        if outer and not sizes and not field.count and not context.repeat:
            yield call("/", call("*", outer[0], plus(outer[0], -1)), 2)
            yield call("/", call("*", outer[0], plus(outer[0], 1)), 2)
            yield call("*", outer[0], outer[min(1, len(outer) - 1)])

    def _position_ceiling(self, field: Field, repeat: Repeat) -> Expr | None:
        ceiling = self._ceiling(field, position_name(repeat))
        seen = self._seen(field)
        if not ceiling.binding or not -1 <= ceiling.slack <= 1 or max(seen.highs) < 4 or min(seen.lows) < -1:
            return None
        return plus(ceiling.expr, 1 - _first_position(repeat.count) - int(ceiling.slack))

    def _may_bound(self, other: Expr, context: _Context) -> bool:
        """A number of queries bounds no value before those queries are over, however well it matches."""
        first = next(filter(self._is_size, context.earlier), None)
        if other not in self.counters or other == first or other in self.widths or other in context.finished:
            return True
        return bool(
            context.repeat
            and other in context.repeat.count.needs
            and first not in context.finished | self.widths
            and first not in self._bounding
        )

    def _is_grid(self, sizes: list[_Ceiling]) -> bool:
        names = {each.expr for each in sizes}
        return any(
            repeat.count.span.exact in names and span.exact in names - {repeat.count.span.exact}
            for repeat in all_repeats(self.layout)
            for span in all_lengths(repeat.body)
        )

    def _loose_ceiling(self, field: Field, context: _Context, header: bool) -> Expr | None:
        """The first size, if no value passes it. For a parameter such as k, that is taken as a rule."""
        first = next(filter(self._is_size, context.earlier), None)
        seen = self._seen(field)
        if first is None or min(seen.lows) < 0 or max(seen.highs) < 2 or isinstance(seen.lows[0], Decimal):
            return None
        holds = self._ceiling(field, first).slack >= 0
        return (
            first
            if holds and (header or self.caution.loose_bounds) and not self._narrowed(field, context)
            else None
        )

    def _narrowed(self, field: Field, context: _Context) -> bool:
        """Whether it belongs to another size, as a column number belongs to the width of a grid."""
        ceilings = (self._ceiling(field, each) for each in (*context.earlier, *context.in_row))
        return any(
            each.binding and each.slack >= 0 and each.expr in self.widths | set(context.in_row)
            for each in ceilings
        )

    def _floors(self, field: Field, context: _Context) -> list[Expr]:
        """The nearest earlier value of the row that this one never falls below, as r is to l."""
        seen = self._seen(field)
        row = context.in_row or tuple(each for each in context.earlier if not self._is_size(each))
        for other in reversed(row):
            lead = self._least_lead(field, other)
            overlap = max(_evaluated(other, seen.scopes)) > min(seen.lows) or seen.total < 20
            if (
                lead >= 0
                and overlap
                and seen.total >= 3
                and not (lead == 0 and max(seen.highs) == min(seen.lows))
            ):
                return [plus(other, 1) if lead >= 1 else other]
        return []


def _evaluated(expr: Expr, scopes: list[dict[str, Any]]) -> list[Any]:
    if isinstance(expr, str):
        return list(map(operator.itemgetter(expr), scopes))
    if isinstance(expr, Call) and expr.function in _COLUMNWISE:
        return list(map(_COLUMNWISE[expr.function], *(_evaluated(each, scopes) for each in expr.arguments)))
    return [evaluate(expr, scope) for scope in scopes] if isinstance(expr, Call) else [expr] * len(scopes)


_COLUMNWISE = {"+": operator.add, "-": operator.sub}


def _first_position(count: Count) -> int:
    """A list of n-1 things belongs to the vertices 2..n."""
    return count.first if count.index else 2 if split_offset(count.span.high)[1] == -1 else 1


def _joined(function: str, parts: list[Expr]) -> Expr:
    return parts[0] if len(parts) == 1 else call(function, *parts)


def _is_modulus(number: Any) -> bool:
    return isinstance(number, int) and is_prime(number)


def _reached(highs: list[Any], most: Any, field: Field) -> bool:
    """Whether the greatest value came up often enough to be the bound itself."""
    return highs.count(most) >= 3


def _plain(value: int | Decimal) -> int | Decimal:
    return int(value) if value == int(value) else value


def _rounded_up(most: Any, total: int, exact: bool) -> Any:
    """The round number that `total` values would be expected to stop just short of, or else `most` itself."""
    if exact or most <= 0:
        return _plain(most)
    reach = float(most) * min(0.25, 6 / total)
    for power in range(len(str(floor(most))), 0, -1):
        rounded = -(-ceil(most) // 10**power) * 10**power
        if rounded - most <= reach:
            return rounded
    return _plain(most)


def _few_numbers(values: list[Any]) -> Pick | None:
    """A handful of values with gaps between them, such as -1 and 1, or the coins 25, 50 and 100."""
    if len(values) < 100 or len(options := set(values)) > 6 or isinstance(values[0], Decimal):
        return None
    rare = min(map(values.count, options)) < 10
    return None if rare or max(options) - min(options) < len(options) else Pick(tuple(sorted(options)))
