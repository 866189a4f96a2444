"""Describe the lists of a block as expressions, so that rules can say beforehand what they need."""

from collections.abc import Container, Iterable, Iterator, Mapping

from duipai.shapes.domains import Coding
from duipai.shapes.expressions import (
    COMPARISONS,
    MEASURES,
    Call,
    Expr,
    call,
    functions_in,
    literal,
    names_in,
    plus,
    split_offset,
    substituted,
)
from duipai.shapes.model import (
    LENGTH,
    Block,
    Count,
    Field,
    Number,
    OneOf,
    Repeat,
    Span,
    Text,
    all_fields,
    conditions_of,
    own_fields,
)
from duipai.shapes.rules import rule_of
from duipai.shapes.rules.context import EACH, Company, ListOutline, Outline

Spans = Mapping[str, Span | None]  # for each name that differs from row to row, its bounds over all rows


def is_string(field: Field) -> bool:
    """Tell whether the field is a string. A single letter is drawn like a choice, and does not count."""
    return isinstance(field.kind, Text) and field.kind.length.exact != 1


def length_of(name: str, span: Span) -> Expr:
    """Return the length as an expression. A free length is a variable of its own."""
    return LENGTH + name if span.exact is None else span.exact


def index_spans(count: Count, height: Expr) -> dict[str, Span | None]:
    return {count.index: Span(count.first, plus(height, count.first - 1))} if count.index else {}


def with_spans(spans: Spans, fields: Iterable[Field]) -> dict[str, Span | None]:
    """Add the fields of a row."""
    known = dict(spans)
    for field in fields:
        if not isinstance(field.kind, Number):
            known[field.name] = None if is_string(field) else Span(0, len(Coding.of(field.kind).options) - 1)
            continue
        low, high = (_outermost(end, side, known) for side, end in enumerate(field.kind.span))
        known[field.name] = None if low is None or high is None else Span(low, high)
    return known


def _outermost(bound: Expr, side: int, spans: Spans) -> Expr | None:
    if spans.keys().isdisjoint(names_in(bound)):
        return bound
    name, offset = split_offset(bound)
    span = spans.get(name) if isinstance(name, str) else None
    return span and plus(span[side], offset)


def company_of(block: Block, laws: Iterable[Call]) -> Company:
    """These laws, and the plain comparisons that the block's bounds and its repeats' rules make."""
    rows = [each.body for each in block if isinstance(each, Repeat)]
    inner = (law for body in rows for law in conditions_of(body) if law.function in COMPARISONS)
    plain = (law for law in inner if MEASURES.keys().isdisjoint(functions_in(law)))
    orders = (law for body in (block, *rows) for field in own_fields(body) for law in _orders(field))
    return Company({law: rule_of(law).traits for law in (*laws, *plain, *orders) if law.function != EACH})


def _orders(field: Field) -> Iterator[Call]:
    """`v: u+1..n` as the rule `u < v`, so that edges are drawn the right way round."""
    if isinstance(field.kind, Number):
        (floor, above), (ceiling, below) = map(split_offset, field.kind.span)
        for pair, gap in (((floor, field.name), above), ((field.name, ceiling), -below)):
            if gap >= 0 and all(isinstance(each, str) for each in pair):
                yield Call("<" if gap else "<=", pair)


def outline_of(
    block: Block, laws: Iterable[Call], lengths: Mapping[Expr, Expr], sizes: Container[str]
) -> Outline:
    """`lengths` gives the expression for each `len(s)` in sight."""
    lists: dict[str, ListOutline] = {}
    operations: dict[str, tuple[str, list[Expr]]] = {}
    lows: dict[Expr, Expr] = {}
    for field in own_fields(block):
        coding, height = Coding.of(field.kind), lengths.get(call("len", field.name))
        if field.count and height is not None:
            spans = with_spans(index_spans(field.count, height), [field])
            lists |= {name: ListOutline(height, spans[name], coding) for name in spans}
            if is_string(field):
                lists[field.name] = ListOutline(None, None, coding, height, field.name, is_direct=True)
                lows |= _lows(field, lows)
        elif is_string(field):
            lists[field.name] = ListOutline(height, Span(0, len(coding.options) - 1), coding)
    for repeat in (each for each in block if isinstance(each, Repeat)):
        rows = substituted(length_of(repeat.key, repeat.count.span), lengths)
        spans = with_spans(index_spans(repeat.count, rows), own_fields(repeat.body))
        lists |= {
            each.name: ListOutline(None, None, Coding.of(each.kind), rows, repeat.key)
            for each in all_fields(repeat.body)
        }
        if index := repeat.count.index:
            lists[index] = ListOutline(rows, spans[index], Coding(), rows, repeat.key, is_direct=True)
        for choice in (each for each in repeat.body if isinstance(each, OneOf)):
            for code, line in choice.by_code.items():
                for field in line.fields[1:]:
                    operations.setdefault(field.name, (choice.code_name, []))[1].append(literal(code))
            spans |= with_spans({}, [choice.code])
        for field in own_fields(repeat.body):
            lows |= _lows(field, lows)
            height = None if field.name in operations else _cells(field, rows, spans)
            outline = lists[field.name]._replace(height=height, span=spans[field.name])
            lists[field.name] = outline._replace(is_direct=not field.count, is_size=field.name in sizes)
    return Outline(lists, company_of(block, laws), operations, lows)


def _cells(field: Field, rows: Expr, varying: Container[str]) -> Expr | None:
    """Return the number of the field's values or letters in all the rows, if each row has as many."""
    if not (field.count or is_string(field)):
        return rows
    width = field.length.exact if field.length and not (field.count and is_string(field)) else None
    return (
        None if width is None or any(name in varying for name in names_in(width)) else call("*", rows, width)
    )


def _lows(field: Field, earlier: Mapping[Expr, Expr]) -> dict[Expr, Expr]:
    if isinstance(field.kind, Number):
        return {field.name: substituted(field.kind.span.low, earlier)}
    if isinstance(field.kind, Text):
        return {call("len", field.name): substituted(field.kind.length.low, earlier)}
    return {field.name: min(field.kind.options)} if field.is_integer else {}
