"""Cut a block into the parts that are each drawn in one go: single values, lists, repeats and choices."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from duipai.shapes.draw.outline import is_string, length_of
from duipai.shapes.expressions import Expr, call
from duipai.shapes.model import (
    LENGTH,
    Block,
    Count,
    Field,
    Line,
    Number,
    OneOf,
    Place,
    Repeat,
    Span,
    Text,
    Where,
    all_blocks,
    all_counts,
    all_fields,
)


@dataclass(frozen=True)
class Part:
    """A single value, a string, some arrays, a repeat, or the operands of a choice of lines."""

    fields: tuple[Field, ...] = ()
    count: Count | None = None  # always exact, as a free length is a part of its own
    statement: Repeat | OneOf | None = None
    least: int = 0  # that the count may be

    @property
    def is_single(self) -> bool:
        return not (self.count or self.statement)

    @property
    def is_choice(self) -> bool:
        return isinstance(self.statement, OneOf)

    @property
    def holds_lists(self) -> bool:
        """Whether a rule on it sees lists of values, and not one value or string."""
        return bool(self.statement or self.fields[0].count)

    @property
    def name(self) -> str:
        return self.kept[0]

    @property
    def place(self) -> Place:
        return self.statement.place if isinstance(self.statement, Repeat) else self.fields[0].place

    @cached_property
    def kept(self) -> list[str]:
        """The names under which the record keeps it."""
        if isinstance(self.statement, Repeat):
            return [self.statement.key]
        counts = (self.count, *(each.count for each in self.fields))
        indexes = (count.index for count in counts if count and count.index)
        return list(dict.fromkeys((*(each.name for each in self.fields), *indexes)))

    @cached_property
    def names(self) -> list[str]:
        if not isinstance(self.statement, Repeat):
            return self.kept
        indexes = (count.index for count in all_counts((self.statement,)) if count.index)
        return [*self.kept, *(each.name for each in all_fields(self.statement.body)), *indexes]

    @cached_property
    def needs(self) -> frozenset[str]:
        """The names before it that its bounds, counts and inner rules mention."""
        block: Block = (self.statement,) if self.statement else (Line(self.fields),)
        counts = (*all_counts(block), *filter(None, [self.count]))
        wheres = (each for inner in all_blocks(block) for each in inner if isinstance(each, Where))
        users: list[Field | Count | Where] = [*all_fields(block), *counts, *wheres]
        return frozenset(name for each in users for name in each.needs).difference(self.names)


def parts_of(block: Block, known: Callable[[Expr], Expr], is_word: bool, ruled: Container[str]) -> list[Part]:
    """`known` puts lengths in place of `len(s)`. If `is_word`, the block is one value of an array.

    `ruled` holds the names in the laws that span the block's rows.
    """
    parts: list[Part] = []
    for statement in block:
        match statement:
            case Line(fields):
                for each in fields:
                    parts += _field_parts(each, known, may_be_empty=len(fields) == 1 and not is_word)
            case OneOf():
                parts += _choice_parts(statement, known, ruled)
            case Repeat(count):
                parts += _free_length(statement.key, count.span, 0, statement.place, known)
                parts.append(Part(count=_exact(statement.key, count, known), statement=statement))
    return _with_arrays_joined(parts, [each.needs for each in block if isinstance(each, Where)])


def _field_parts(field: Field, known: Callable[[Expr], Expr], may_be_empty: bool) -> Iterator[Part]:
    if isinstance(field.kind, Number):
        field = replace(field, kind=replace(field.kind, span=Span(*map(known, field.kind.span))))
    if not (field.count or is_string(field)):
        yield Part((field,))
        return
    assert field.length
    least = int(not (field.count or may_be_empty))
    yield from _free_length(field.name, field.length, least, field.place, known)
    yield Part((field,), _exact(field.name, field.count or Count(field.length), known), least=least)


def _free_length(
    name: str, span: Span, least: int, place: Place, known: Callable[[Expr], Expr]
) -> list[Part]:
    low, high = map(known, span)
    low = max(low, least) if isinstance(low, int) else call("max", low, least)
    return [Part((Field(LENGTH + name, Number(Span(low, high)), place=place),))] if span.exact is None else []


def _exact(name: str, count: Count, known: Callable[[Expr], Expr]) -> Count:
    length = known(length_of(name, count.span))
    return Count(Span(length, length), count.index, count.first)


def _choice_parts(choice: OneOf, known: Callable[[Expr], Expr], ruled: Container[str]) -> Iterator[Part]:
    """Yield the parts of a `one of`. A value that all its lines share is drawn once, if a law needs it."""
    operands = list(dict.fromkeys(each for line in choice.lines for each in line.fields[1:]))
    names = {each.name for each in operands}
    yield Part((choice.code,))
    for each in list(operands):
        is_common = all(each in line.fields for line in choice.lines) and each.needs.isdisjoint(names)
        if is_common and each.name in ruled and not (each.count or isinstance(each.kind, Text)):
            operands.remove(each)
            names.remove(each.name)
            yield from _field_parts(each, known, may_be_empty=False)
    yield from [Part(tuple(operands), statement=choice)] if operands else ()


def _with_arrays_joined(parts: list[Part], rules: list[frozenset[str]]) -> list[Part]:
    """Arrays of one length that a rule ties become the columns of one table."""
    joined: list[Part] = []
    for part in parts:
        for at, first in enumerate(joined if _is_array(part) else ()):
            between = {name for each in joined[at:] for name in each.names}
            is_tied = any(part.name in names and not names.isdisjoint(first.names) for names in rules)
            alike = _is_array(first) and first.count and part.count and first.count.span == part.count.span
            if alike and is_tied and not (part.count and part.count.index) and part.needs.isdisjoint(between):
                joined[at] = replace(first, fields=(*first.fields, *part.fields))
                break
        else:
            joined.append(part)
    return joined


def _is_array(part: Part) -> bool:
    return not part.statement and part.holds_lists and not is_string(part.fields[0])
