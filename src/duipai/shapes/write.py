"""A shape as text that `parse_shape` reads back."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby

from duipai.shapes.expressions import COMPARISONS, TUPLE, Call, Expr, Word, literal, plus
from duipai.shapes.model import (
    UNICODE,
    Block,
    Count,
    Field,
    Kind,
    Line,
    Number,
    OneOf,
    Repeat,
    Shape,
    Span,
    Text,
)

_INDENT = "    "
_BINDING = dict.fromkeys(COMPARISONS, 0) | {"+": 1, "-": 1, "*": 2, "/": 2, "%": 2, "^": 3}


def format_shape(shape: Shape) -> str:
    text = "".join(line + "\n" for line in _block(shape.body))
    return text if shape.encoding == UNICODE else re.sub("[\x80-\xff]", lambda byte: _hex(byte[0]), text)


def _hex(letter: str) -> str:
    return f"\\x{ord(letter):02x}"


def format_expression(expr: Expr, binding: int = 0) -> str:
    """`binding` is how tightly the operator around it binds."""
    if isinstance(expr, Word):
        return '"' + _escaped(expr.text, '"\\') + '"'
    if isinstance(expr, str):
        return expr
    if not isinstance(expr, Call):
        text = _number(expr)
        return f"({text})" if expr < 0 and binding > _BINDING["*"] else text
    own = _BINDING.get(expr.function)
    if own is None:
        name = "" if expr.function == TUPLE else expr.function
        return f"{name}({', '.join(map(format_expression, expr.arguments))})"
    left, right = expr.arguments
    operator = expr.function if own else f" {expr.function} "
    text = (
        format_expression(left, own + (expr.function == "^")) + operator + format_expression(right, own + 1)
    )
    return f"({text})" if own < binding else text


def _number(value: int | Decimal) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}"
    digits = str(value).rstrip("0")
    zeros = len(str(value)) - len(digits)
    return f"{digits}e{zeros}" if zeros >= 5 and len(digits.lstrip("-")) == 1 else str(value)


def _escaped(text: str, special: str) -> str:
    return "".join(
        "\\" + letter
        if letter in special
        else _hex(letter)
        if letter <= " " or "~" < letter <= "\xa0"
        else letter
        for letter in text
    )


def _block(block: Block) -> Iterator[str]:
    for statement in block:
        if isinstance(statement, Line):
            yield ", ".join(map(_field, statement.fields)) or "empty line"
        elif isinstance(statement, OneOf):
            yield "one of:"
            yield from (_INDENT + line for line in _block(statement.lines))
        elif isinstance(statement, Repeat):
            closing = " ".join(format_expression(literal(each)) for each in statement.until)
            yield f"repeat {_count(statement.count)}{closing and ' until '}{closing}:"
            yield from (_INDENT + line for line in _block(statement.body))
        else:
            yield f"where {format_expression(statement.condition)}"


def _field(field: Field) -> str:
    count = f"[{_count(field.count)}]" if field.count else ""
    return f"{field.name}{count}: {_kind(field.kind)}"


def _count(count: Count) -> str:
    if not count.index:
        return _span(count.span)
    return f"{count.index} = {count.first}..{format_expression(plus(count.span.high, count.first - 1))}"


def _span(span: Span) -> str:
    return "..".join(map(format_expression, span if span.exact is None else span[:1]))


def _kind(kind: Kind) -> str:
    if isinstance(kind, Number):
        decimals = f" with {kind.decimals} decimals" if kind.decimals else ""
        # A lone integer would be read back as a choice of one.
        ends = kind.span[:1] if isinstance(kind.span.exact, str | Call) and not decimals else kind.span
        return "..".join(map(format_expression, ends)) + decimals
    if isinstance(kind, Text):
        length = "" if kind.length.exact == 1 else f"{{{_span(kind.length)}}}"
        return f"[{_alphabet(kind.alphabet)}]{length}"
    return " | ".join(format_expression(literal(each)) for each in kind.options)


def _alphabet(letters: str) -> str:
    parts = []
    for _gap, group in groupby(enumerate(letters), lambda pair: ord(pair[1]) - pair[0]):
        run = "".join(letter for _position, letter in group)
        ranged = len(run) > 3 and run.isascii() and run.isalnum()
        parts.append(f"{run[0]}-{run[-1]}" if ranged else _escaped(run, "]-\\"))
    return "".join(parts)
