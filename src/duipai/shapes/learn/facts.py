"""Statistics of the numbers in the samples: their ranges, and how they stand to other values."""

import operator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from math import ceil, floor
from typing import Any, NamedTuple

from duipai.shapes.evidence import Sightings
from duipai.shapes.expressions import ARITHMETIC, Call, Expr, evaluate
from duipai.shapes.records import Record


class Ceiling(NamedTuple):
    """How a field stands to something that may bound it from above."""

    expr: Expr
    slack: Any  # the least distance from a value up to it
    binding: bool  # the values come up to it, so that it is no coincidence
    varies: bool
    height: Any

    @property
    def certain(self) -> bool:
        return self.binding and self.slack >= 0


@dataclass
class Numbers:
    """A numeric field: the least and the greatest value of each sighting, and the scope there."""

    lows: list[Any]
    highs: list[Any]
    scopes: list[Record]
    total: int

    def __post_init__(self) -> None:
        self.least, self.most = min(self.lows), max(self.highs)
        self.real = isinstance(self.least, Decimal)
        self._ceilings: dict[Expr, Ceiling] = {}
        self._floors: dict[Expr, tuple[Any, bool]] = {}

    @classmethod
    def of(cls, sightings: Sightings, arrays: bool) -> Numbers:
        values, scopes = sightings.values, sightings.scopes
        if not arrays:
            return cls(values, values, scopes, len(values))
        scopes = [scope for value, scope in zip(values, scopes, strict=True) if value]
        values = list(filter(None, values))
        return cls(list(map(min, values)), list(map(max, values)), scopes, sum(map(len, values)))

    def under(self, expr: Expr) -> Ceiling:
        if expr not in self._ceilings:
            limits = self._evaluated(expr)
            lowest, varies = min(limits), min(limits) != max(limits)
            # Among few values, none may happen to come very near.
            near = self.total < 6 or self.most + 1 >= lowest - lowest * 8 // max(self.total, 27)
            slack = min(map(operator.sub, limits, self.highs))
            self._ceilings[expr] = Ceiling(
                expr, slack, self.most > lowest if varies else near, varies, sum(limits)
            )
        return self._ceilings[expr]

    def over(self, expr: Expr) -> tuple[Any, bool]:
        """Return the least distance from the expression up to a value, and whether their ranges overlap."""
        if expr not in self._floors:
            limits = self._evaluated(expr)
            self._floors[expr] = min(map(operator.sub, self.lows, limits)), max(limits) > self.least
        return self._floors[expr]

    @cached_property
    def rounded(self) -> tuple[Any, Any]:
        """The round bounds that so many values would be expected to stop just short of."""
        low = -round_up(-self.least, self.total) if self.lows.count(self.least) < 3 else self.least
        high = round_up(self.most, self.total) if self.highs.count(self.most) < 3 else self.most
        return (self.least, self.most) if self.least == self.most else (low, high)

    def _evaluated(self, expr: Expr) -> list[Any]:
        if isinstance(expr, str):
            return list(map(operator.itemgetter(expr), self.scopes))
        if not isinstance(expr, Call):
            return [expr] * len(self.scopes)
        if expr.function in ARITHMETIC:
            return list(map(ARITHMETIC[expr.function], *map(self._evaluated, expr.arguments)))
        return [evaluate(expr, scope) for scope in self.scopes]


def round_up(most: Any, total: int) -> Any:
    for power in range(len(str(floor(most))), 0, -1):
        rounded = -(-ceil(most) // 10**power) * 10**power
        if most > 0 and (rounded - most) * max(total, 24) <= 6 * most:
            return rounded
    return most
