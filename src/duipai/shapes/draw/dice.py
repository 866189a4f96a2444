"""The single random decisions behind a generated input: sizes, lengths and spreads."""

from collections.abc import Mapping
from random import Random

from duipai.i18n import _
from duipai.shapes.draw.domains import Domain
from duipai.shapes.draw.spreads import Spread, choose_spread
from duipai.shapes.expressions import Scope, evaluate
from duipai.shapes.mistakes import Mistake
from duipai.shapes.model import Field, Number, Place, Span
from duipai.shapes.records import Record

MOST_VALUES = 30_000_000


class Unfit(Exception):
    """The values drawn so far leave no way on. `fix` gives other sizes that may do."""

    def __init__(self, message: str, place: Place, fix: Record | None = None) -> None:
        self.message = message
        self.place = place
        self.fix = fix or {}


def no_value(field: Field) -> Unfit:
    return Unfit(_("No value of {name} lies within its bounds.").format(name=field.name), field.place)


class Dice:
    """Holds what one input keeps to: how large it may be, and how each name's values are spread."""

    def __init__(self, rng: Random, size: int | None, largest: bool, caps: Mapping[str, int]) -> None:
        self.rng = rng
        self.most = size
        self.largest = largest
        self.caps = caps
        self.spreads: dict[str, Spread] = {}
        self.drawn = 0

    def loosen(self, attempt: int) -> None:
        """After a failure: the size asked for may be one that the rules exclude."""
        self.spreads.clear()
        if self.most is not None and attempt >= 2:
            self.most += 1 + (self.most // 8 if attempt >= 20 else 0)

    def domain(self, field: Field, lows: Scope, highs: Scope) -> Domain:
        domain = Domain.of(field.kind, lows, highs)
        if field.name in self.caps and isinstance(field.kind, Number):
            domain.high = min(domain.high, self.caps[field.name] * 10**field.kind.decimals)
        if domain.width < 1:
            raise no_value(field)
        return domain

    def spread(self, name: str) -> Spread:
        if name not in self.spreads:
            self.spreads[name] = choose_spread(self.rng)
        return self.spreads[name]

    def size(self, low: int, high: int) -> int:
        if self.most is not None:
            high = max(low, min(high, self.most))
        return high if self.largest or self.rng.random() < 0.25 else self.rng.randint(low, high)

    def sizes(self, _rng: Random, low: int, high: int, count: int) -> list[int]:
        return [self.size(low, high) for _each in range(count)]

    def length(self, name: str, span: Span, scope: Scope, place: Place, least: int = 0) -> int:
        low, high = max(least, evaluate(span.low, scope)), evaluate(span.high, scope)
        high = min(high, self.caps.get(name, high)) if span.exact is None else high
        if low > high:
            raise Unfit(_("No length lies within these bounds."), place)
        length: int = low if low == high else self.size(low, high)
        self.spend(length, place)
        return length

    def spend(self, values: int, place: Place) -> None:
        self.drawn += values
        if self.drawn > MOST_VALUES:
            message = _("The input would hold more than {most} values.").format(most=f"{MOST_VALUES:,}")
            raise Mistake(message, place, _("Lower a bound, or limit a total: `where sum(n) <= 2e5`."))
