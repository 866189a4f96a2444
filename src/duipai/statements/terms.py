"""Do the arithmetic of a statement's formulas: terms, their linear form and their text."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

MOST_DIGITS = 100  # of a number in a shape


class Unreadable(Exception):
    """Words or a formula say something that cannot be put into a shape."""


class Symbol:
    """Stands for an unknown in a term: a name as it is written, or the value of the input that it names."""

    name: str


@dataclass(frozen=True)
class Name(Symbol):
    """Holds a name with its subscripts, such as `a` with `i, j`."""

    name: str
    index: tuple[Term, ...] = ()


class Op(NamedTuple):
    """Holds an operator or a function with its arguments."""

    sign: str
    parts: tuple[Term, ...]


Term = Fraction | Symbol | Op
Linear = dict[Term, Fraction]  # the factor of each part of a sum; the constant is the factor of ONE
ZERO, ONE = Fraction(0), Fraction(1)
DOTS = Op("…", ())

_FUNCTIONS: dict[str, Callable[..., Fraction | int]] = {
    "+": lambda left, right: left + right,
    "-": lambda left, right: left - right,
    "*": lambda left, right: left * right,
    "/": lambda left, right: left / right,
    "%": lambda left, right: left % right,
    "^": lambda base, exponent: _power(base, exponent),
    "min": min,
    "max": max,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
}


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator > 1 or abs(exponent) * len(str(base)) > 4 * MOST_DIGITS:
        raise OverflowError
    return base ** int(exponent)


def op(sign: str, *parts: Term) -> Term:
    """Apply an operator, and work it out if its arguments are numbers."""
    if sign in _FUNCTIONS and all(isinstance(part, Fraction) for part in parts):
        try:
            return Fraction(_FUNCTIONS[sign](*parts))
        except ArithmeticError, TypeError:
            pass
    return Op(sign, parts)


def walk(term: Term) -> Iterator[Term]:
    """Yield the term and all that it is made of, but no subscripts."""
    yield term
    for part in term.parts if isinstance(term, Op) else ():
        yield from walk(part)


def names_in_terms(*terms: Term) -> Iterator[Name]:
    """Yield the names in the terms, but none of those in subscripts."""
    for term in terms:
        if isinstance(term, Name):
            yield term
        elif isinstance(term, Op) and term.sign != "word":
            yield from names_in_terms(*term.parts)


def word(text: str) -> Op:
    return Op("word", (Name(text),))


def spelling(term: Term) -> str:
    """Return a word or a number as it stands in an input."""
    match term:
        case Op("word", (Name(text),)):
            return text
    return str(term)


def rewritten(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """Replace each outermost part for which `change` gives a term."""
    if (changed := change(term)) is not None:
        return changed
    return op(term.sign, *(rewritten(part, change) for part in term.parts)) if isinstance(term, Op) else term


def substituted(term: Term, values: Mapping[Term, Term]) -> Term:
    return rewritten(term, values.get)


def linear(term: Term) -> Linear:
    """Write the term as a sum of multiples."""
    match term:
        case Fraction():
            return {ONE: term} if term else {}
        case Op("+" | "-" as sign, (left, right)):
            total = linear(left)
            for part, factor in linear(right).items():
                total[part] = total.get(part, ZERO) + (factor if sign == "+" else -factor)
            return {part: factor for part, factor in total.items() if factor}
        case Op("*", (Fraction() as scale, other)) | Op("*", (other, Fraction() as scale)):
            return {part: factor * scale for part, factor in linear(other).items() if scale}
        case Op("/", (other, Fraction() as scale)) if scale:
            return linear(Op("*", (other, 1 / scale)))
    return {term: ONE}


def from_linear(parts: Linear) -> Term:
    total: Term = ZERO
    for part, factor in sorted(parts.items(), key=lambda item: (item[1] < 0, item[0] == ONE)):
        multiple = part if abs(factor) == 1 else op("*", abs(factor), part)
        total = multiple if total == ZERO and factor > 0 else op("+" if factor > 0 else "-", total, multiple)
    return total


def difference(left: Term, right: Term, extra: Fraction | int = 0) -> Term:
    """Return `left - right + extra`, simplified."""
    return from_linear(linear(Op("+", (Op("-", (left, right)), Fraction(extra)))))


def denominator(parts: Linear) -> int:
    return math.lcm(*(factor.denominator for factor in parts.values()))


def written(term: Term, tightness: int = 0) -> str:
    """Write a term in the language of shapes, where division rounds down."""
    match term:
        case Fraction():
            return _written_number(term)
        case Symbol():
            return term.name
        case Op("floor" | "ceil" as sign, (inner,)):
            scale = denominator(parts := linear(inner))
            whole = from_linear({part: factor * scale for part, factor in parts.items()})
            whole = difference(whole, ZERO, scale - 1 if sign == "ceil" else 0)
            return written(Op("/", (whole, Fraction(scale))) if scale > 1 else whole, tightness)
        case Op("-", (left, right)) if left == ZERO:
            return f"-{written(right, 3)}"
        case Op("+" | "-" | "*" | "/" | "%" | "^" as sign, (left, right)):
            own = 1 if sign in "+-" else 3 if sign == "^" else 2
            text = f"{written(left, own + (sign == '^'))}{sign}{written(right, own + 1)}"
            return f"({text})" if own < tightness else text
        case Op("<" | "<=" | "=" as sign, (Fraction() as left, right)):
            return f"{written(right)} {sign.replace('<', '>')} {written(left)}"
        case Op("<" | "<=" | "=" | "!=" as sign, (left, right)):
            return f"{written(left)} {sign} {written(right)}"
        case Op("word", (Name(text),)):
            return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
        case Op("total", parts):  # a sum over all test cases differs only in where it stands
            return written(Op("sum", parts))
        case Op("tuple", parts):
            return f"({', '.join(map(written, parts))})"
    return f"{term.sign}({', '.join(map(written, term.parts))})"


def _written_number(number: Fraction) -> str:
    if number.denominator > 1:
        return f"{Decimal(number.numerator) / number.denominator:f}"
    digits = str(number)
    for offset, suffix in ((0, ""), (1, "-1")):
        rounded = str(number + offset)
        if (zeros := len(rounded) - len(rounded.rstrip("0"))) >= 4 + offset:
            return (
                f"{rounded[:-zeros]}e{zeros}{suffix}"
                if not offset or len(digits) > MOST_DIGITS - 2
                else digits
            )
    return digits
