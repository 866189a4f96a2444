"""Say a property that words give to one value, such as "even" or "a permutation", as conditions."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from duipai.statements.layout import Value, positions
from duipai.statements.terms import ONE, ZERO, Op, difference, word

NUMBER_RULES: dict[str, Callable[[Value], Op]] = {
    "positive": lambda value: Op("<", (ZERO, value)),
    "not_negative": lambda value: Op("<=", (ZERO, value)),
    "even": lambda value: Op("=", (Op("%", (value, Fraction(2))), ZERO)),
    "odd": lambda value: Op("=", (Op("%", (value, Fraction(2))), ONE)),
    "prime": lambda value: Op("prime", (value,)),
}


def permutation(value: Value) -> Iterator[Op]:
    first, last = positions(value.owner)
    low = ZERO if "0" in value.seen else ONE
    yield Op("<=", (low, value))
    yield Op("<=", (value, difference(last, first, low)))
    yield Op("distinct", (value,))


def balanced(value: Value) -> Op:
    return Op("balanced", (value, word("("), word(")")))
