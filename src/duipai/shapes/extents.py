"""How far each named value reaches: in one input, and in all that a shape allows."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from duipai.shapes.expressions import Call, Expr, call, evaluate, substituted
from duipai.shapes.model import (
    Field,
    Number,
    Pick,
    Shape,
    Span,
    Text,
    all_counts,
    all_fields,
    all_lengths,
    all_repeats,
    with_fields,
)
from duipai.shapes.read import Violation, read_input
from duipai.shapes.records import Record, column, tables_of

ROWS = "rows"  # stands in `len(rows)` for the rows of a repeat that has no count


class Range(NamedTuple):
    low: int | Decimal
    high: int | Decimal


Ranges = dict[str, Range]  # by the name of a number, or by `len(s)` for a length that no number gives


def ranges_in(shape: Shape, data: bytes) -> Ranges:
    """Nothing, if the input does not have the shape."""
    try:
        record = read_input(shape, data, with_rules=False)
    except Violation:
        return {}
    found: dict[str, Iterable[Any]] = {}
    for field in all_fields(shape.body):
        if _is_number(field):
            found[field.name] = column(record, field.name)
        if field.count and field.count.span.exact is None:
            found[_length(field.name)] = map(len, _occurrences(record, field.name))
        elif isinstance(field.kind, Text) and field.kind.length.exact is None:
            found[_length(field.name)] = map(len, column(record, field.name))
    for repeat in all_repeats(shape.body):
        if repeat.count.span.exact is None:
            found[_length(ROWS)] = map(len, _occurrences(record, repeat.key))
    return {name: Range(min(values), max(values)) for name, each in found.items() if (values := list(each))}


def merged(one: Mapping[str, Range], other: Mapping[str, Range]) -> Ranges:
    both = {
        name: Range(min(each.low, other[name].low), max(each.high, other[name].high))
        for name, each in one.items()
        if name in other
    }
    return {**one, **other, **both}


def limits_of(shape: Shape) -> Ranges:
    """Return what the bounds allow, whatever the rules say.

    A name whose bound needs a whole list is left out.
    """
    limits: Ranges = {}
    counts = {count.index: count for count in all_counts(shape.body) if count.index}
    for field in all_fields(shape.body):
        for index in (name for name in field.needs if name in counts):
            first = counts[index].first
            if reach := _reach(counts[index].span, limits):
                limits[index] = Range(first, first + reach.high - 1)
        if isinstance(field.kind, Pick) and field.is_integer:
            found = {field.name: _reach(Span(min(field.kind.options), max(field.kind.options)), limits)}
        else:
            found = {field.name: _reach(field.kind.span, limits)} if isinstance(field.kind, Number) else {}
        if field.length:
            found[_length(field.name)] = _reach(field.length, limits)
        limits = merged(limits, {name: each for name, each in found.items() if each})
    for repeat in all_repeats(shape.body):
        if repeat.count.span.exact is None and (reach := _reach(repeat.count.span, limits)):
            limits[_length(ROWS)] = reach
    counted = {
        _length(each.name) for each in all_fields(shape.body) if each.length and each.length.exact is not None
    }
    return {name: each for name, each in limits.items() if name not in counts and name not in counted}


def greatest_extent(shape: Shape, ranges: Mapping[str, Range]) -> int:
    """Return the greatest count or length among the ranges."""
    sizes = (each.high for name, each in ranges.items() if name in shape.counters or name.startswith("len("))
    return int(max(sizes, default=0))


def largest_size(shape: Shape) -> int:
    """Return the length of the longest list that the bounds allow; 0 if the shape has none."""
    limits = limits_of(shape)
    reaches = (_reach(span, limits) for span in all_lengths(shape.body) if span.exact != 1)
    return int(max((each.high for each in reaches if each), default=0))


def capped(shape: Shape, caps: Mapping[str, int]) -> Shape:
    """Return the shape with these names' upper bounds lowered: those of their values and of their free
    lengths.
    """
    return _capped(shape, frozenset(caps.items()))


@lru_cache(maxsize=32)  # since a new shape would have to be planned anew for each input
def _capped(shape: Shape, items: frozenset[tuple[str, int]]) -> Shape:
    caps = dict(items)

    def lowered(span: Span, cap: int) -> Span:
        return Span(
            span.low, min(span.high, cap) if isinstance(span.high, int) else call("min", span.high, cap)
        )

    def change(field: Field) -> Field:
        if (cap := caps.get(field.name)) is None:
            return field
        kind, count = field.kind, field.count
        if isinstance(kind, Number):
            kind = replace(kind, span=lowered(kind.span, cap))
        elif isinstance(kind, Text) and kind.length.exact is None:
            kind = replace(kind, length=lowered(kind.length, cap))
        if count and count.span.exact is None:
            count = replace(count, span=lowered(count.span, cap))
        return replace(field, kind=kind, count=count)

    return replace(shape, body=with_fields(shape.body, change))


def _reach(span: Span, limits: Mapping[str, Range]) -> Range | None:
    """Return the outermost values of the bounds, as the names in them go to their own limits."""
    lengths: dict[Expr, Expr] = {call("len", name[4:-1]): name for name in limits if name.startswith("len(")}
    with suppress(KeyError, TypeError):
        low, high = (_corners(substituted(end, lengths), limits) for end in span)
        if low and high:
            return Range(min(low), max(high))
    return None


def _corners(expr: Expr, limits: Mapping[str, Range]) -> list[Any]:
    if isinstance(expr, str):
        return list(limits[expr])
    if not isinstance(expr, Call):
        return [expr]
    values = []
    for corner in product(*(_corners(each, limits) for each in expr.arguments)):
        with suppress(ArithmeticError):
            values.append(evaluate(Call(expr.function, corner), {}))
    return [min(values), max(values)] if values else []


def _is_number(field: Field) -> bool:
    return field.is_integer or isinstance(field.kind, Number)


def _length(name: str) -> str:
    return f"len({name})"


def _occurrences(record: Record, name: str) -> list[Any]:
    """Return each array or table of this name."""
    if name in record:
        return [record[name]]
    return [each for rows in tables_of(record).values() for row in rows for each in _occurrences(row, name)]
