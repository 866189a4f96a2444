"""Read an input by its shape, checking every bound and rule: the shape as a validator."""

import codecs
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from operator import le
from typing import Any, NamedTuple

from duipai.i18n import _
from duipai.shapes.expressions import COMPARISONS, Scope, evaluate, evaluate_by_rows, names_in
from duipai.shapes.model import (
    BYTES,
    Block,
    Field,
    Line,
    Number,
    OneOf,
    Pick,
    Repeat,
    Shape,
    Span,
    Text,
    Where,
    all_fields,
    conditions_of,
)
from duipai.shapes.records import Record, Table, closing_line
from duipai.shapes.rules import holds
from duipai.shapes.write import format_expression
from duipai.text import decode

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,999}")
_INTEGERS = re.compile(f"(?:(?:{_INTEGER.pattern}) )*+")
REAL = re.compile(r"-?(?:0|[1-9][0-9]{0,999})(?:\.([0-9]{1,99}))?")
_TOKEN = re.compile(r"[^ \t]+")
_MOST_SHOWN = 40
_LEAST_BULK_ROWS = 6
_MOST_BLANK_ROWS = 1_000_000


class Violation(Exception):
    """How an input departs from its shape."""


class Lines(NamedTuple):
    """The lines of an input that are not blank: their tokens, and their numbers in the file."""

    tokens: list[list[str]]
    numbers: list[int]


def split_lines(data: bytes, encoding: str = BYTES) -> Lines:
    try:
        text = data.removeprefix(codecs.BOM_UTF8).decode(encoding)
    except UnicodeDecodeError:
        text = decode(data)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    split = str.split if text.isascii() else _TOKEN.findall  # some bytes of UTF-8 are Latin-1 spaces
    lines = list(map(split, text.split("\n")))
    return Lines(list(filter(None, lines)), [number for number, line in enumerate(lines, 1) if line])


def read_input(shape: Shape, data: bytes, *, with_rules: bool = True) -> Record:
    """Blank lines are skipped, unless the input only fits if some of them are empty strings or arrays."""
    lines = split_lines(data, shape.encoding)
    try:
        return _read(shape.body, _Reader(lines, with_rules))
    except Violation as violation:
        if not any(
            each.length and each.length.exact is None and each.length.low == 0
            for each in all_fields(shape.body)
        ):
            raise
        try:
            return _read(shape.body, _Reader(lines, with_rules, heeds_blanks=True))
        except Violation:
            raise violation from None


def read_lines(block: Block, lines: Lines) -> Record:
    return _read(block, _Reader(lines))


def _read(block: Block, reader: _Reader) -> Record:
    try:
        record = reader.block(block, {})
    except ArithmeticError:
        raise reader.violation(_("A bound divides by zero or is too large to work out.")) from None
    if reader.taken < len(reader.lines.tokens):
        reader.take()
        raise reader.violation(_("The input should have ended before this line."))
    return record


def violation_of(shape: Shape, data: bytes) -> str | None:
    """Return the first way in which the input departs from the shape, if there is one."""
    try:
        read_input(shape, data)
    except Violation as violation:
        return str(violation)
    return None


def are_integers(tokens: Iterable[str]) -> bool:
    return bool(_INTEGERS.fullmatch(" ".join([*tokens, ""])))


def _integers(kind: Number, tokens: Sequence[str]) -> list[int] | None:
    return list(map(int, tokens)) if not kind.decimals and are_integers(tokens) else None


class _Reader:
    def __init__(self, lines: Lines, with_rules: bool = True, heeds_blanks: bool = False) -> None:
        self.lines = lines
        self.taken = 0
        self._with_rules, self._heeds_blanks = with_rules, heeds_blanks
        self._blanks = (0, 0)  # the lines taken when a blank one was last, and how many were since

    def violation(self, problem: str) -> Violation:
        line = self.lines.numbers[self.taken - 1] if self.taken else 1
        return Violation(_("Line {line}: {problem}").format(line=line, problem=problem))

    def take(self) -> list[str]:
        if self.taken == len(self.lines.tokens):
            raise self.violation(_("The input ends too early."))
        self.taken += 1
        return self.lines.tokens[self.taken - 1]

    def block(self, block: Block, scope: Record) -> Record:
        record: Record = {}
        for statement in block:
            if isinstance(statement, Line):
                if self._is_blank(statement, scope):
                    empty = [""] if statement.fields and not statement.fields[0].count else []
                    self._line(statement, empty, record, scope)
                else:
                    self._line(statement, self.take(), record, scope)
            elif isinstance(statement, OneOf):
                tokens = self.take()
                code = self._pick(statement.code_name, tuple(statement.by_code), tokens[0])
                self._line(statement.by_code[code], tokens, record, scope)
            elif isinstance(statement, Repeat):
                record[statement.key] = self._rows(statement, block, scope)
            elif self._with_rules and not holds(statement, record, scope):
                rule = format_expression(statement.condition)
                raise self.violation(_("The rule {rule} is broken.").format(rule=rule))
        return record

    def _is_blank(self, line: Line, scope: Scope) -> bool:
        """Tell whether the line is empty, or is an array of no values or a string of no letters."""
        span = line.fields[0].length if len(line.fields) == 1 else None
        if line.fields and not span:
            return False
        is_surely = not span or evaluate(span.high, scope) == 0
        if self._heeds_blanks and (not span or evaluate(span.low, scope) == 0):
            return self._take_blank() or is_surely
        return is_surely

    def _take_blank(self) -> bool:
        """Tell whether a blank line comes next, as any number do at the end."""
        numbers, taken = self.lines.numbers, self.taken
        used = 1 + (self._blanks[1] if self._blanks[0] == taken else 0)
        self._blanks = taken, used
        return taken == len(numbers) or (numbers[taken - 1] if taken else 0) + used < numbers[taken]

    def _rows(self, repeat: Repeat, block: Block, scope: Record) -> Sequence[Record]:
        count, rows = repeat.count, list[Record]()
        wanted = None if count.span.exact is None else evaluate(count.span.low, scope)
        if wanted and not repeat.until and (table := self._plain_table(repeat, wanted, scope)):
            return table
        tokens, closing = self.lines.tokens, closing_line(repeat).split()
        later = block[block.index(repeat) + 1 :] if wanted is None and not closing else ()
        end = len(tokens) - sum(not isinstance(each, Where) and each != Line(()) for each in later)
        least = evaluate(count.span.low, scope) if self._heeds_blanks else 0

        def goes_on() -> bool:
            if closing:
                return self.taken < end and tokens[self.taken] != closing
            return (self.taken < end or len(rows) < least) if wanted is None else len(rows) < wanted

        while goes_on():
            position = {count.index: count.first + len(rows)} if count.index else {}
            before = self.taken
            rows.append(self.block(repeat.body, scope | position) | position)
            if self.taken == before and len(rows) > len(self.lines.tokens) + _MOST_BLANK_ROWS:
                raise self.violation(_("The input ends too early."))
        if closing:
            self.take()
        self._within(_("The number of rows"), len(rows), count.span, scope)
        return rows

    def _plain_table(self, repeat: Repeat, height: int, scope: Record) -> Table | None:
        """Return a faultless table of integers, read by columns for speed.

        Anything else is left to the slow way.
        """
        fields = repeat.plain_line.fields if repeat.plain_line else ()
        lines = self.lines.tokens[self.taken : self.taken + height]
        if height < _LEAST_BULK_ROWS or len(lines) < height or set(map(len, lines)) != {len(fields)}:
            return None
        index, first = repeat.count.index, repeat.count.first
        columns = {index: list(range(first, first + height))} if index else {}
        for field, tokens in zip(fields, zip(*lines, strict=True), strict=True):
            if not (isinstance(field.kind, Number) and (values := _integers(field.kind, tokens))):
                return None
            lows, highs = (evaluate_by_rows(end, scope, columns) for end in field.kind.span)
            if not (all(map(le, lows, values)) and all(map(le, values, highs))):
                return None
            columns[field.name] = values
        for law in conditions_of(repeat.body) if self._with_rules else ():
            is_plain = law.function in COMPARISONS and not any(
                isinstance(scope.get(name), list) for name in names_in(law)
            )
            if not (is_plain and all(islice(evaluate_by_rows(law, scope, columns), height))):
                return None
        self.taken += height
        return Table(columns, height)

    def _line(self, line: Line, tokens: list[str], record: Record, scope: Record) -> None:
        at = 0
        for field in line.fields:
            name, count = field.name, field.count
            if count is None:
                if at == len(tokens):
                    raise self.violation(_("The line ends before {name}.").format(name=name))
                record[name] = scope[name] = self._value(field, tokens[at], scope)
                at += 1
                continue
            end = len(tokens) if count.span.exact is None else at + evaluate(count.span.low, scope)
            self._within(f"len({name})", len(part := tokens[at:end]), count.span, scope)
            record[name] = scope[name] = self._array(field, part, scope)
            if count.index:
                record[count.index] = scope[count.index] = list(range(count.first, count.first + len(part)))
            at = end
        if at < len(tokens):
            raise self.violation(_("The line should end after {name}.").format(name=line.fields[-1].name))

    def _array(self, field: Field, tokens: list[str], scope: Record) -> list[Any]:
        count, kind = field.count, field.kind
        if count and count.index in field.needs:
            return [
                self._value(field, token, scope | {count.index: position})
                for position, token in enumerate(tokens, count.first)
            ]
        if isinstance(kind, Number) and (values := _integers(kind, tokens)):
            self._within(field.name, min(values), kind.span, scope)
            self._within(field.name, max(values), kind.span, scope)
            return values
        return [self._value(field, token, scope) for token in tokens]

    def _value(self, field: Field, token: str, scope: Scope) -> Any:
        kind = field.kind
        if isinstance(kind, Pick):
            return self._pick(field.name, kind.options, token)
        if isinstance(kind, Text):
            if strange := kind.alphabet and token.strip(kind.alphabet):
                problem = _("{name} may not contain {letter}.")
                raise self.violation(problem.format(name=field.name, letter=ascii(strange[0])))
            self._within(f"len({field.name})", len(token), kind.length, scope)
            return token
        value: int | Decimal
        if not kind.decimals and _INTEGER.fullmatch(token):
            value = int(token)
        elif kind.decimals and (match := REAL.fullmatch(token)) and len(match[1] or "") <= kind.decimals:
            value = Decimal(token)
        else:
            problem = (
                _("{name} is {token}, which is not a number with at most {decimals} decimals.")
                if kind.decimals
                else _("{name} is {token}, which is not an integer.")
            )
            shown = ascii(token[:_MOST_SHOWN])
            raise self.violation(problem.format(name=field.name, token=shown, decimals=kind.decimals))
        self._within(field.name, value, kind.span, scope)
        return value

    def _pick(self, name: str, options: tuple[int | str, ...], token: str) -> int | str:
        for option in options:
            if str(option) == token:
                return option
        problem = _("{name} is {token}, which is none of {options}.")
        listed = ", ".join(map(str, options))
        raise self.violation(problem.format(name=name, token=ascii(token[:_MOST_SHOWN]), options=listed))

    def _within(self, name: str, value: int | Decimal, span: Span, scope: Scope) -> None:
        low, high = evaluate(span.low, scope), evaluate(span.high, scope)
        if not low <= value <= high:
            problem = (
                _("{name} is {value}, but should be {low}.")
                if low == high
                else _("{name} is {value}, outside {low}..{high}.")
            )
            raise self.violation(problem.format(name=name, value=value, low=low, high=high))
