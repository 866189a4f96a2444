"""The arithmetic in a shape's bounds and rules."""

import operator
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import repeat
from math import gcd
from typing import Any, NamedTuple


class Word(NamedTuple):
    """Quoted text. A bare `str` in an expression is a name."""

    text: str


class Call(NamedTuple):
    """An operator or a function, applied."""

    function: str
    arguments: tuple[Expr, ...]


class Measure(NamedTuple):
    """A function that gives a value of a whole list or string."""

    apply: Callable[..., Any]
    # A regular expression with a letter per argument: Number, Word, Text, List of numbers, Strings.
    signature: str
    example: str


Expr = int | Decimal | str | Word | Call
Scope = Mapping[str, Any]
Column = Sequence[Any]  # all the values of a name, in input order
Formula = Callable[[Scope], Any]
RowFormula = Callable[[Scope, Mapping[str, Column]], Iterable[Any]]

MOST_POWER_BITS = 4096
TUPLE = ","


def cells(column: Column) -> Column:
    """Return the letters of a column of strings; any other column as it is."""
    return "".join(column) if column and isinstance(column[0], str) else column


def _power(base: int, exponent: int) -> int:
    if exponent < 0 or exponent * int(base).bit_length() > MOST_POWER_BITS:
        raise OverflowError
    return int(base**exponent)


def _cell(grid: Column, rows: Any, columns: Any) -> list[str]:
    """Return the letters at these coordinates, counted from 1; none where they are outside the grid."""
    places = zip(rows, columns, strict=False) if isinstance(rows, list) else [(rows, columns)]
    return [
        grid[int(x) - 1][int(y) - 1 : int(y)] if 1 <= x <= len(grid) and y >= 1 else "" for x, y in places
    ]


ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "^": _power,
    "abs": abs,
    "min": min,
    "max": max,
    "gcd": lambda *numbers: gcd(*map(int, numbers)),
}
COMPARISONS: dict[str, Callable[..., Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
MEASURES = {
    "len": Measure(len, "[TLS]", "len(s)"),
    "sum": Measure(sum, "L", "sum(a)"),
    "count": Measure(lambda column, value: cells(column).count(value), "[TS]W|LN", 'count(s, "S")'),
    "first": Measure(lambda column: list(cells(column)[:1]), "[TLS]", "first(s)"),
    "last": Measure(lambda column: list(cells(column)[-1:]), "[TLS]", "last(s)"),
    "cell": Measure(_cell, "SNN|SLL", "cell(s, x, y)"),
}
_OPERATIONS: dict[str, Callable[..., Any]] = ARITHMETIC | COMPARISONS | {TUPLE: lambda *values: values}
_MIRRORED = {"<": ">", "<=": ">=", ">=": "<=", ">": "<"}


def call(function: str, *arguments: Expr) -> Call:
    return Call(function, arguments)


def literal(value: int | str) -> Expr:
    return Word(value) if isinstance(value, str) else value


def mirrored(comparison: Call) -> Call:
    """Return the same comparison with its sides exchanged."""
    return Call(_MIRRORED.get(comparison.function, comparison.function), comparison.arguments[::-1])


def evaluate(expr: Expr, scope: Scope) -> Any:
    """Arithmetic on lists goes position by position, and a comparison of lists must hold at each."""
    if isinstance(expr, str):
        return scope[expr]
    if not isinstance(expr, Call):
        return expr.text if isinstance(expr, Word) else expr
    function, first = expr.function, expr.arguments[0]
    if function == "sum" and isinstance(first, Call):
        lists = {name: scope[name] for name in names_in(first) if isinstance(scope[name], list)}
        return sum(evaluate_by_rows(first, scope, lists)) if lists else evaluate(first, scope)
    values = [evaluate(argument, scope) for argument in expr.arguments]
    if function in MEASURES:
        return MEASURES[function].apply(*values)
    if list not in map(type, values):
        return _OPERATIONS[function](*values)
    results = map(_OPERATIONS[function], *(each if type(each) is list else repeat(each) for each in values))
    return all(results) if function in COMPARISONS else list(results)


def evaluate_by_rows(expr: Expr, scope: Scope, columns: Mapping[str, Column]) -> Iterable[Any]:
    """Return the value in each row of a table; without end, if it is the same in all."""
    return row_formula(expr, columns)(scope, columns)


def formula(expr: Expr, lists: Container[str] = ()) -> Formula:
    """Return the expression as a function, which is quicker than `evaluate`.

    It must be told what names a list.
    """
    if isinstance(expr, str):
        return operator.itemgetter(expr)
    if not any(names_in(expr)):
        with suppress(ArithmeticError):  # which is raised again where the expression is used
            constant = evaluate(expr, {})
            return lambda _scope: constant
    assert isinstance(expr, Call)
    if not _is_plain(expr, lists):
        return lambda scope: evaluate(expr, scope)
    apply, parts = _OPERATIONS[expr.function], [formula(each) for each in expr.arguments]
    if len(parts) != 2:
        return lambda scope: apply(*[part(scope) for part in parts])
    left, right = parts
    return lambda scope: apply(left(scope), right(scope))


def row_formula(expr: Expr, varying: Container[str], lists: Container[str] = ()) -> RowFormula:
    """Return a function like `formula`'s for all rows at once. The `varying` names are the columns."""
    names = [name for name in dict.fromkeys(names_in(expr)) if name in varying]
    if not names:
        same = formula(expr, lists)
        return lambda scope, _columns: repeat(same(scope))
    if not isinstance(expr, Call):
        return lambda _scope, columns: columns[names[0]]
    if not _is_plain(expr, lists):
        return lambda scope, columns: (
            evaluate(expr, {**scope, **dict(zip(names, row, strict=True))})
            for row in zip(*(columns[name] for name in names), strict=False)
        )
    apply, parts = _OPERATIONS[expr.function], [row_formula(each, varying) for each in expr.arguments]
    return lambda scope, columns: map(apply, *[part(scope, columns) for part in parts])


def _is_plain(expr: Call, lists: Container[str]) -> bool:
    """Tell whether the expression is made of single values alone."""
    return MEASURES.keys().isdisjoint(functions_in(expr)) and not any(
        name in lists for name in names_in(expr)
    )


def names_in(*exprs: Expr) -> Iterator[str]:
    for expr in exprs:
        if isinstance(expr, str):
            yield expr
        elif isinstance(expr, Call):
            yield from names_in(*expr.arguments)


def functions_in(expr: Expr) -> Iterator[str]:
    """From the outside in, and from left to right."""
    if isinstance(expr, Call):
        yield expr.function
        for argument in expr.arguments:
            yield from functions_in(argument)


def substituted(expr: Expr, by: Mapping[Any, Expr]) -> Expr:
    """With each name or call in `by` replaced. A total is left alone, as its names mean one row's values."""
    if isinstance(expr, str | Call) and expr in by:
        return by[expr]
    if isinstance(expr, Call) and expr.function != "sum":
        return Call(expr.function, tuple(substituted(each, by) for each in expr.arguments))
    return expr


def split_offset(expr: Expr) -> tuple[Expr, int]:
    """`n - 1` as (`n`, -1)."""
    if (
        isinstance(expr, Call)
        and expr.function in ("+", "-")
        and isinstance(amount := expr.arguments[1], int)
    ):
        return expr.arguments[0], amount if expr.function == "+" else -amount
    return expr, 0


def plus(expr: Expr, amount: int) -> Expr:
    """Return the sum, as simply as it can be written."""
    base, offset = split_offset(expr)
    offset += amount
    if isinstance(base, int):
        return base + offset
    return call("+" if offset > 0 else "-", base, abs(offset)) if offset else base
