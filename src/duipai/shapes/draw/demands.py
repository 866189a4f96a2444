"""The laws that drawing must meet: those that a shape states, and those that follow from them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from duipai.shapes.expressions import (
    COMPARISONS,
    MEASURES,
    TUPLE,
    Call,
    Expr,
    call,
    literal,
    names_in,
    substituted,
)
from duipai.shapes.model import Field, Line, Repeat, Text, Where
from duipai.shapes.rules import rule_of
from duipai.shapes.rules.context import EACH, Outline
from duipai.shapes.traits import Trait


class Demand(NamedTuple):
    law: Call
    origin: Where | Field  # to blame if it cannot be met
    is_stated: bool = False  # else it only clears the way for one that is

    @property
    def names(self) -> set[str]:
        return set(names_in(self.law))

    def has(self, trait: Trait) -> bool:
        return self.law.function != EACH and trait in rule_of(self.law).traits

    def with_lengths(self, lengths: Mapping[Expr, Expr]) -> Demand:
        """With each `len(s)` as the expression that gives it."""
        if self.law.function == EACH:
            return self  # its lengths are those inside a row
        arguments = tuple(substituted(each, lengths) for each in self.law.arguments)
        return self._replace(law=Call(self.law.function, arguments))

    def in_a_row(self) -> Demand:
        """Return what the rule asks of one row, if it asks the same of each."""
        inner = self.law.arguments[0]
        return self._replace(law=inner) if self.law.function == EACH and isinstance(inner, Call) else self

    def is_for_each(self, own: Collection[str], lists: Collection[str]) -> bool:
        """Tell whether the rule holds of the `own` names just if it holds of each of their values or rows."""
        if self.law.function == EACH or self.has(Trait.EACH_WORD):
            return True
        others = set(_bare_names(self.law)).difference(own)
        is_by_values = all(name in lists for name in own) and set(_measured_names(self.law)).isdisjoint(own)
        return self.law.function in COMPARISONS and is_by_values and others.isdisjoint(lists)


def with_implied(
    demands: Iterable[Demand], outline: Outline, lengths: Mapping[Expr, Expr]
) -> Iterator[tuple[Demand, bool]]:
    """These demands and all that they imply, each with whether it is left to the rows to meet."""
    waiting, seen = list(demands), set[Call]()
    for demand in waiting:
        if (law := demand.law) not in seen:
            seen.add(law)
            speaks_of_lists = law.function != EACH and outline.has_lists(law)
            implied = list(rule_of(law).implies(law, outline)) if speaks_of_lists else []
            waiting += [Demand(each, demand.origin).with_lengths(lengths) for each in implied]
            yield demand, any(each.function == EACH for each in implied)


def not_closing(repeat: Repeat, origin: Field) -> Iterator[Demand]:
    """Yield the rules that keep a row from starting like the line that closes the repeat."""
    first, count = repeat.lines[0], len(repeat.until)
    fields = first.fields if isinstance(first, Line) else ()
    singles = [each for each in fields if not each.count]
    if count and len(singles) == count and singles == list(fields[:count]):
        pairs = zip(singles, repeat.until, strict=True)
        closing = (literal(str(value) if isinstance(each.kind, Text) else value) for each, value in pairs)
        yield Demand(call("!=", call(TUPLE, *(each.name for each in singles)), call(TUPLE, *closing)), origin)


def _bare_names(expr: Expr) -> Iterator[str]:
    """Yield the names that stand for each of their values in turn."""
    if isinstance(expr, str):
        yield expr
    elif isinstance(expr, Call):
        for argument in expr.arguments[expr.function in MEASURES :]:
            yield from _bare_names(argument)


def _measured_names(expr: Expr) -> Iterator[str]:
    """Yield the names that stand for all their values together."""
    if isinstance(expr, Call):
        yield from names_in(*expr.arguments[: expr.function in MEASURES])
        for argument in expr.arguments:
            yield from _measured_names(argument)
