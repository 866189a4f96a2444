"""The values of any kind of field as a range of integers, so that one way of drawing serves them all."""

from dataclasses import dataclass
from decimal import Decimal
from math import ceil, floor
from typing import Any

from duipai.shapes.expressions import Scope, evaluate
from duipai.shapes.model import Kind, Number, Text


@dataclass(slots=True)
class Domain:
    """The values that a cell can hold, numbered from `low` to `high`."""

    kind: Kind
    low: int
    high: int

    @classmethod
    def of(cls, kind: Kind, lows: Scope, highs: Scope) -> Domain:
        if not isinstance(kind, Number):
            return cls(kind, 0, len(kind.alphabet if isinstance(kind, Text) else kind.options) - 1)
        scale = 10**kind.decimals
        low, high = evaluate(kind.span.low, lows), evaluate(kind.span.high, highs)
        return cls(kind, ceil(low * scale), floor(high * scale))

    @property
    def width(self) -> int:
        return self.high - self.low + 1

    @property
    def is_integer(self) -> bool:
        """Whether each value is its own number."""
        return isinstance(self.kind, Number) and not self.kind.decimals

    def values(self, codes: list[int]) -> list[Any]:
        kind = self.kind
        if isinstance(kind, Number):
            return [Decimal(f"{code}e-{kind.decimals}") for code in codes] if kind.decimals else codes
        options = kind.alphabet if isinstance(kind, Text) else kind.options
        return [options[code] for code in codes]

    def code(self, value: Any) -> int | None:
        kind = self.kind
        if isinstance(kind, Number):
            code = int(value * 10**kind.decimals)
            return code if self.low <= code <= self.high else None
        options: list[Any] = list(kind.alphabet if isinstance(kind, Text) else kind.options)
        return options.index(value) if value in options else None
