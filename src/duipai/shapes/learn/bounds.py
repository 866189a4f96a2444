"""Give each field of a layout the values and lengths that its samples show."""

import operator
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from duipai.shapes.evidence import Observations, index_name, position_name, table_name
from duipai.shapes.expressions import Call, Expr, call, evaluate, plus, split_offset
from duipai.shapes.learn.facts import Numbers, round_up
from duipai.shapes.learn.spans import Caution, Sizes, SpanLearner, Surroundings, first_position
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
    Span,
    Statement,
    Text,
    all_fields,
)

_MOST_OPTIONS = 8
_SHORT_WORD = 5


class BoundLearner:
    def __init__(self, layout: Block, evidence: Observations) -> None:
        self.layout = layout
        self.evidence = evidence
        self.sizes = Sizes(layout)
        self.numbers = {
            each.name: Numbers.of(evidence.of[each.name], arrays=bool(each.count))
            for each in all_fields(layout)
            if isinstance(each.kind, Number)
        }
        self.learn(Caution())  # only a first pass shows which values bound others

    def learn(self, caution: Caution) -> Block:
        self.caution = caution
        return self._block(self.layout, Surroundings())

    def _block(self, block: Block, context: Surroundings) -> Block:
        learned: list[Statement] = []
        for statement in block:
            if isinstance(statement, Line):
                line, context = self._line(statement, context)
                learned.append(line)
            elif isinstance(statement, OneOf):
                learned.append(OneOf(tuple(self._line(line, context)[0] for line in statement.lines)))
            elif isinstance(statement, Repeat):
                learned.append(self._repeat(statement, context))
                context = replace(context, finished=context.finished | statement.count.needs)
        return tuple(learned)

    def _repeat(self, repeat: Repeat, context: Surroundings) -> Repeat:
        body = self._block(repeat.body, replace(context, table=repeat if len(repeat.body) == 1 else None))
        span, index = repeat.count.span, position_name(repeat)
        if span.exact is None:
            span = self._free_length(self.evidence.of[table_name(repeat)].values, 1)
        if repeat.count.index or any(index in each.needs for each in all_fields(body)):
            return replace(repeat, count=Count(span, index, first_position(repeat.count)), body=body)
        return replace(repeat, count=Count(span), body=body)

    def _line(self, line: Line, context: Surroundings) -> tuple[Line, Surroundings]:
        fields, outer, context = [], context.earlier, replace(context, in_row=())
        for field in line.fields:
            fields.append(learned := self._field(field, context))
            if field.count or field.name in self.sizes.tests:
                continue
            if isinstance(learned.kind, Text) and learned.kind.length.exact is None:
                context = replace(context, earlier=(*context.earlier, call("len", field.name)))
            elif isinstance(learned.kind, Number):
                earlier = context.earlier if context.table else (*context.earlier, field.name)
                context = replace(context, earlier=earlier, in_row=(*context.in_row, learned))
        return Line(tuple(_as_range_start(each, fields, outer) for each in fields)), context

    def _field(self, field: Field, context: Surroundings) -> Field:
        sightings, count, kind = self.evidence.of[field.name].values, field.count, field.kind
        values = list(chain.from_iterable(sightings)) if count else sightings
        if count and count.span.exact is None:
            count = Count(self._free_length(sightings, self.caution.least_size))
        if isinstance(kind, Text):
            kind = _few_words(kind, values) or self._text(field, kind, values, context)
        elif isinstance(kind, Number):
            if count and (parents := self._parents(field, count)):
                return parents
            span = SpanLearner(field, self.numbers[field.name], context, self.sizes, self.caution).learn()
            is_plain = field.name not in self.sizes and not any(
                isinstance(end, str | Call) for end in span[:1]
            )
            kind = (is_plain and _few_numbers(values)) or Number(span, kind.decimals)
        return Field(field.name, kind, count)

    def _free_length(self, sequences: list[Any], least: int) -> Span:
        lengths = set(map(len, sequences))
        rounds = self.caution.rounds and len(lengths) > 1
        return Span(min(least, *lengths), round_up(max(lengths), len(sequences)) if rounds else max(lengths))

    def _text(self, field: Field, kind: Text, words: list[str], context: Surroundings) -> Kind:
        letters = set("".join(words))
        for alphabet in (ascii_lowercase, ascii_uppercase):
            if self.caution.rounds and len(letters.intersection(alphabet)) >= 20:
                letters.update(alphabet)
        length = kind.length if kind.length.exact else self._word_length(field, words, context)
        return Text("".join(sorted(letters)), length)

    def _word_length(self, field: Field, words: list[str], context: Surroundings) -> Span:
        width, many = len(words[0]), bool(context.table or field.count)
        if all(len(word) == width for word in words):
            # Plain words are equally long only for the generator's ease; a row of a fixed board is not.
            on_board = context.table and isinstance(context.table.count.span.exact, int)
            # A short word or code may well be fixed, and loses little by keeping its length.
            if width <= _SHORT_WORD or on_board or (width <= 10 and not all(map(str.isalpha, words))):
                return Span(width, width)
        low, high = self._free_length(words, 1 if many else min(2, self.caution.least_size))
        longer = None if field.count or not self.caution.loose_sizes else self._longer(field, context)
        return Span(low, call("min", high, longer) if longer else high)

    def _longer(self, field: Field, context: Surroundings) -> Expr | None:
        """Return an earlier string that this one never outgrows, as a text is to a pattern."""
        sightings = self.evidence.of[field.name]
        pairs = list(zip(sightings.values, sightings.scopes, strict=True))
        texts = (each for each in context.earlier if isinstance(each, Call))
        return next((e for e in texts if all(len(word) <= evaluate(e, scope) for word, scope in pairs)), None)

    def _parents(self, field: Field, count: Count) -> Field | None:
        """Return an array in which each value is below its own position."""
        seen, first = self.numbers[field.name], first_position(count)
        if count.span.exact is None or seen.real or seen.most < 3 or seen.least < -1:
            return None
        arrays = filter(None, self.evidence.of[field.name].values)
        slack = min(min(map(operator.sub, range(first, first + len(each)), each)) for each in arrays)
        if not 0 <= slack <= 2:
            return None
        index = index_name(field)
        return Field(
            field.name, Number(Span(seen.least, plus(index, -slack))), Count(count.span, index, first)
        )


def _as_range_start(field: Field, line: list[Field], outer: tuple[Expr, ...]) -> Field:
    """With `r: l..n`, l goes up to n as well, though as the lesser of two it is rarely seen to."""
    for later in line:
        if isinstance(field.kind, Number) and isinstance(later.kind, Number) and not field.count:
            (start, gap), high = split_offset(later.kind.span.low), later.kind.span.high
            if start == field.name and split_offset(high)[0] in outer:
                return replace(
                    field, kind=replace(field.kind, span=Span(field.kind.span.low, plus(high, -gap)))
                )
    return field


def _few_words(kind: Text, values: list[str]) -> Pick | None:
    words = set(values)
    common = len(words) <= _MOST_OPTIONS and len(values) >= 6 * len(words)
    return (
        Pick(tuple(sorted(words))) if common and not kind.length.exact and max(map(len, words)) > 1 else None
    )


def _few_numbers(values: list[Any]) -> Pick | None:
    """Return a handful of values with gaps between them, such as -1 and 1, or the coins 25, 50 and 100."""
    if len(values) < 100 or len(options := set(values)) > _MOST_OPTIONS or isinstance(values[0], Decimal):
        return None
    rare = min(map(values.count, options)) < 10
    return None if rare or max(options) - min(options) < len(options) else Pick(tuple(sorted(options)))
