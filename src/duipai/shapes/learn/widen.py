"""Guess what a statement allows beyond what its generator shows."""

from collections.abc import Iterator, Set
from dataclasses import replace
from functools import partial

from duipai.shapes.expressions import call, plus, split_offset
from duipai.shapes.model import (
    Block,
    Field,
    Number,
    Repeat,
    Shape,
    Span,
    Text,
    Where,
    all_blocks,
    all_fields,
    with_fields,
)
from duipai.shapes.pointers import Pointers
from duipai.shapes.rules import rule_of
from duipai.shapes.traits import Trait
from duipai.shapes.write import format_expression


def widenings(shape: Shape) -> list[tuple[str, Shape]]:
    """Shapes that each relax one bound or rule of a learned one, with the name or the rule that it is."""
    wider = [
        (old.name, with_fields(shape.body, partial(_swapped, old, new)))
        for old in dict.fromkeys(all_fields(shape.body))
        for new in _wider_fields(old, old.name in shape.sizes)
    ]
    positions = Pointers(shape.body).size_of.keys()
    for where in (each for block in all_blocks(shape.body) for each in block if isinstance(each, Where)):
        wider += [
            (format_expression(where.condition), _replaced(shape.body, where, new))
            for new in _weaker(where, positions)
        ]
    return [(name, replace(shape, body=body)) for name, body in wider]


def _swapped(old: Field, new: Field, field: Field) -> Field:
    return new if field == old else field


def _wider_fields(field: Field, is_size: bool) -> Iterator[Field]:
    kind = field.kind
    if (
        isinstance(kind, Text)
        and isinstance(low := kind.length.low, int)
        and low > 1
        and not kind.length.exact
    ):
        yield replace(field, kind=replace(kind, length=Span(1, kind.length.high)))
    if isinstance(kind, Number) and kind.span.exact is None:
        yield from (
            replace(field, kind=replace(kind, span=span)) for span in _wider_spans(kind.span, is_size)
        )


def _wider_spans(span: Span, is_size: bool) -> Iterator[Span]:
    low, high = span
    if isinstance(low, int):
        yield from [Span(1, high)] if low > 1 else ()
        # A position starts at 1, and a size of 0 is seldom allowed.
        yield from [Span(0, high)] if low > 0 and not is_size and isinstance(high, int) else ()
    elif split_offset(low)[1] == 1:
        yield Span(plus(low, -1), high)


def _weaker(where: Where, positions: Set[str]) -> Iterator[tuple[Where, ...]]:
    """Yield what might stand in the rule's place.

    Random values are distinct by chance, but positions by design.
    """
    law, traits = where.condition, rule_of(where.condition).traits
    if Trait.DISTINCT in traits and where.needs.isdisjoint(positions):
        yield (Where(call("sorted", *law.arguments)),) if Trait.ORDER in traits else ()


def _replaced(block: Block, old: Where, new: tuple[Where, ...]) -> Block:
    inner = (
        replace(each, body=_replaced(each.body, old, new)) if isinstance(each, Repeat) else each
        for each in block
    )
    return tuple(kept for each in inner for kept in (new if each == old else (each,)))
