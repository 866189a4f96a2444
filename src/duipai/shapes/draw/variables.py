"""The single values of a block, each with its bounds and the conditions that it is the last to enter."""

from collections.abc import Container, Iterable, Mapping
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from duipai.shapes.dice import Slot
from duipai.shapes.domains import Coding
from duipai.shapes.draw.demands import Demand
from duipai.shapes.expressions import (
    COMPARISONS,
    Column,
    Formula,
    Scope,
    formula,
    row_formula,
)
from duipai.shapes.model import Field, Number, Span
from duipai.shapes.rules import rule_of


class NamesInSight(NamedTuple):
    """What a formula must know of the names in sight."""

    varying: Container[str]  # those that are columns when many rows are drawn at once
    lists: frozenset[str]


class Condition:
    """A demand on single values."""

    def __init__(self, demand: Demand, names: NamesInSight) -> None:
        self.law, self.origin, self.names = demand.law, demand.origin, demand.names
        self.rule = rule_of(self.law)
        self._columns = [name for name in self.names if name in names.varying]
        is_comparison = self.law.function in COMPARISONS
        self._test: Formula = (
            formula(self.law, names.lists) if is_comparison else partial(self.rule.holds, self.law)
        )
        self._by_rows = row_formula(self.law, *names) if is_comparison else None

    def holds(self, scope: Scope) -> bool:
        try:
            return bool(self._test(scope))
        except ArithmeticError:
            return False

    def by_rows(self, scope: Scope, columns: Mapping[str, Column]) -> list[Any]:
        """Tell for each row whether the rule holds in it."""
        if self._by_rows:
            try:
                return list(self._by_rows(scope, columns))
            except ArithmeticError:
                pass  # it is only false in the rows that cause this
        rows = zip(*(columns[name] for name in self._columns), strict=True)
        return [self.holds({**scope, **dict(zip(self._columns, row, strict=True))}) for row in rows]


class Variable:
    """A single value to be drawn: a number, a letter, a choice, or the length of something."""

    def __init__(self, field: Field, slot: Slot, names: NamesInSight, envelope: Span | None) -> None:
        """`envelope` holds the bounds of all rows together, if they can be told beforehand."""
        self.field, self.name, self.slot = field, field.name, slot
        self.coding = Coding.of(field.kind)
        self.is_plain = self.coding.is_plain
        self.conditions: list[Condition] = []
        span = field.kind.span if isinstance(field.kind, Number) else Span(0, len(self.coding.options) - 1)
        self.peers = [name for name in field.needs if name in names.varying]  # those in its row that bound it
        self._low, self._high = (formula(end, names.lists) for end in span)
        self._by_rows = [row_formula(end, *names) for end in span] if self.peers else []
        self._envelope = [formula(end, names.lists) for end in envelope] if envelope else []

    def bounds(self, scope: Scope) -> tuple[int, int]:
        """Return the variable's least and greatest code."""
        low, high = self._low(scope), self._high(scope)
        if type(low) is int is type(high) and not self.coding.decimals:
            return low, high
        return self._codes(low, high)

    def envelope(self, scope: Scope) -> tuple[int, int] | None:
        if not self.peers:
            return self.bounds(scope)
        return self._codes(self._envelope[0](scope), self._envelope[1](scope)) if self._envelope else None

    def row_bounds(self, scope: Scope, columns: Mapping[str, Column]) -> tuple[list[int], list[int]]:
        height = len(columns[self.peers[0]])
        lows, highs = (_first(height, end(scope, columns)) for end in self._by_rows)
        if self.coding.decimals or not type(lows[0]) is int is type(highs[0]):
            pairs = [self._codes(low, high) for low, high in zip(lows, highs, strict=True)]
            return [low for low, _high in pairs], [high for _low, high in pairs]
        return lows, highs

    def _codes(self, low: Any, high: Any) -> tuple[int, int]:
        return self.coding.at_least(low), self.coding.at_most(high)

    def broken(self, scope: Scope) -> Condition | None:
        for condition in self.conditions:
            if not condition.holds(scope):
                return condition
        return None


def _first(count: int, values: Iterable[Any]) -> list[Any]:
    return list(islice(values, count))
