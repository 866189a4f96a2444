"""The arithmetic in a shape's bounds and rules."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import repeat
from math import gcd
from typing import Any, NamedTuple

from duipai.shapes.rules import MEASURES, RULES


class Word(NamedTuple):
    """Quoted text. A bare `str` in an expression is a name."""

    text: str


class Call(NamedTuple):
    """An operator or a function, applied."""

    function: str
    arguments: tuple[Expr, ...]


Expr = int | Decimal | str | Word | Call
Scope = Mapping[str, Any]

MOST_POWER_BITS = 4096


def _power(base: int, exponent: int) -> int:
    if exponent < 0 or exponent * int(base).bit_length() > MOST_POWER_BITS:
        raise OverflowError
    return int(base**exponent)


def _for_each(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    """Let a comparison take lists: `a != 0` speaks of every value in `a`."""

    def compared(left: Any, right: Any) -> bool:
        if not (isinstance(left, list) or isinstance(right, list)):
            return compare(left, right)
        return all(
            map(compare, *(side if isinstance(side, list) else repeat(side) for side in (left, right)))
        )

    return compared


ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "^": _power,
    "min": min,
    "max": max,
    "gcd": lambda *numbers: gcd(*map(int, numbers)),
}
COMPARISONS = {
    "<": _for_each(operator.lt),
    "<=": _for_each(operator.le),
    "=": _for_each(operator.eq),
    "!=": _for_each(operator.ne),
    ">=": _for_each(operator.ge),
    ">": _for_each(operator.gt),
}
_FUNCTIONS = ARITHMETIC | COMPARISONS | {name: entry.apply for name, entry in (MEASURES | RULES).items()}


def call(function: str, *arguments: Expr) -> Call:
    return Call(function, arguments)


def evaluate(expr: Expr, scope: Scope) -> Any:
    if isinstance(expr, str):
        return scope[expr]
    if isinstance(expr, Call):
        return _FUNCTIONS[expr.function](*[evaluate(argument, scope) for argument in expr.arguments])
    return expr.text if isinstance(expr, Word) else expr


def evaluate_by_rows(expr: Expr, scope: Scope, columns: Mapping[str, list[int]]) -> Iterable[Any]:
    """The value in each row of a table; without end, if it is the same in all."""
    if columns.keys().isdisjoint(names_in(expr)):
        return repeat(evaluate(expr, scope))
    if isinstance(expr, Call):
        return map(
            _FUNCTIONS[expr.function], *(evaluate_by_rows(each, scope, columns) for each in expr.arguments)
        )
    return columns[str(expr)]


def names_in(*exprs: Expr) -> Iterator[str]:
    for expr in exprs:
        if isinstance(expr, str):
            yield expr
        elif isinstance(expr, Call):
            yield from names_in(*expr.arguments)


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
    """The sum, as simply as it can be written."""
    base, offset = split_offset(expr)
    offset += amount
    if isinstance(base, int):
        return base + offset
    return call("+" if offset > 0 else "-", base, abs(offset)) if offset else base
