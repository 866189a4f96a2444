"""The values of any kind of field as a range of integers, so that one way of drawing serves them all."""

from collections.abc import Sequence
from decimal import Decimal
from math import ceil, floor
from typing import Any, NamedTuple

from duipai.shapes.model import Kind, Number, Text


class Coding(NamedTuple):
    """How values are numbered: by their place among `options`, or else in units of their last decimal."""

    options: Sequence[Any] = ()
    decimals: int = 0

    @classmethod
    def of(cls, kind: Kind) -> Coding:
        if isinstance(kind, Number):
            return cls(decimals=kind.decimals)
        return cls(kind.alphabet if isinstance(kind, Text) else tuple(sorted(set[Any](kind.options))))

    @property
    def is_plain(self) -> bool:
        """Whether each value is its own code."""
        return not (self.options or self.decimals)

    def value(self, code: int) -> Any:
        if self.options:
            return self.options[code]
        return Decimal(f"{code}e-{self.decimals}") if self.decimals else code

    def values(self, codes: list[int]) -> list[Any]:
        if self.options:
            return list(map(self.options.__getitem__, codes))
        return list(map(self.value, codes)) if self.decimals else codes

    def at_least(self, bound: int | Decimal) -> int:
        """Return the code of the least number that is not below the bound."""
        return ceil(bound * int(10**self.decimals))

    def at_most(self, bound: int | Decimal) -> int:
        return floor(bound * int(10**self.decimals))


class Domain(NamedTuple):
    """The values that a cell can hold, by their codes from `low` to `high`."""

    coding: Coding
    low: int
    high: int

    @property
    def width(self) -> int:
        return self.high - self.low + 1

    def code(self, value: Any) -> int | None:
        """None if the value is not in the domain."""
        if options := list(self.coding.options):
            return options.index(value) if value in options else None
        code = self.coding.at_most(value)
        return code if self.low <= code <= self.high else None

    def codes(self, values: Sequence[Any]) -> list[int]:
        """Return the codes of those values that are in the domain."""
        return [code for code in map(self.code, values) if code is not None]
