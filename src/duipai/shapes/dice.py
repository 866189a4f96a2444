"""The random decisions behind a drawn input: how large it is, and how each name's values are spread."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from math import trunc
from random import Random
from typing import Any, NamedTuple

from duipai.i18n import _
from duipai.shapes.mistakes import TooLarge
from duipai.shapes.model import Place
from duipai.shapes.spreads import USUAL_SPREADS, Spread, uniform

MOST_VALUES = 30_000_000
_SMALL = 64  # a size that is more likely too small for the rules than too large


class NameRole(Enum):
    """What a name is for, which decides what values are worth trying."""

    CASES = auto()  # the number of test cases
    ROWS = auto()  # the number of rows that have lengths of their own
    SIZE = auto()
    CODE = auto()  # of an operation
    START = auto()  # of a range
    END = auto()
    POSITION = auto()
    VALUE = auto()

    @property
    def is_size(self) -> bool:
        return self in (NameRole.CASES, NameRole.ROWS, NameRole.SIZE)


class Slot(NamedTuple):
    """What the dice are told of the name that they draw for."""

    name: str
    role: NameRole
    is_size: bool


class Lean(Enum):
    """Which sizes are large where they cannot all be, as under `n*m <= 1e6`."""

    EVEN = auto()
    FIRST = auto()
    LAST = auto()


class TreeForm(Enum):
    RANDOM = auto()
    DEEP = auto()
    CHAIN = auto()
    STAR = auto()
    BINARY = auto()
    CATERPILLAR = auto()


class Dice:
    """Makes wishes for the values of one input. The bounds and the rules have the last word."""

    form: TreeForm | None = None  # of every graph, even one that no rule asks for
    is_tidy = False  # edges keep their order, and vertices their numbers
    is_exhaustive = False  # wishes that the rules allow are granted just as they are
    most_values = MOST_VALUES

    def __init__(self, rng: Random, size: int | None, largest: bool = False) -> None:
        self.rng = rng
        self.most = size
        self.largest = largest
        self.spreads: dict[str, Spread] = {}
        self.drawn = self.longest = 0

    def one(self, slot: Slot, low: int, high: int) -> int:
        if not slot.is_size:
            return self.spread(slot)(self.rng, low, high, 1)[0]
        if self.largest and slot.role is NameRole.CASES:
            return min(max(low, 1), high)  # one large test, not many that share a total
        return self.size(low, self.capped(low, high))

    def many(self, slot: Slot, low: int, high: int, count: int) -> list[int]:
        if not slot.is_size:
            return self.spread(slot)(self.rng, low, high, count)
        high = self.capped(low, high)
        return [high] * count if self.largest else [self.size(low, high) for _each in range(count)]

    def capped(self, low: int, high: int) -> int:
        return high if self.most is None or high <= self.most else max(low, self.most)

    def size(self, low: int, high: int) -> int:
        luck = self.rng.random()
        return high if self.largest or luck >= 0.75 else low + trunc(luck / 0.75 * (high - low + 1))

    def spread(self, slot: Slot) -> Spread:
        if not (spread := self.spreads.get(slot.name)):
            spread = self.spreads[slot.name] = self.choose_spread(slot)
        return spread

    def choose_spread(self, slot: Slot) -> Spread:
        return USUAL_SPREADS[trunc(self.rng.random() * len(USUAL_SPREADS))]

    def lean(self) -> Lean:
        return Lean.EVEN if self.largest else self.rng.choice(list(Lean))

    def note(self, values: Sequence[Any]) -> None:
        """Be told of a list that has been drawn."""

    def spend(self, values: int, longest: int, place: Place) -> None:
        """Count the lists that are about to be drawn."""
        self.drawn += values
        if longest > self.longest:
            self.longest = longest
        if self.drawn > self.most_values:
            message = _("The input would hold more than {most} values.").format(most=f"{self.most_values:,}")
            raise TooLarge(message, place, _("Lower a bound, or limit a total: `where sum(n) <= 2e5`."))

    def relax(self, names: Iterable[str]) -> None:
        """After a failure: these names' spreads may be what the rules exclude."""
        self.spreads.update(dict.fromkeys(names, uniform))

    def loosen(self, attempt: int) -> None:
        """After a failure of the whole input: its size, too, may be one that the rules exclude."""
        if attempt % 3 == 1:
            self.relax(list(self.spreads))
        else:
            self.spreads.clear()
        if attempt >= 3 and self.longest > _SMALL:
            self.most = min(self.longest, self.most or self.longest) // 4
        elif self.most is not None and (attempt >= 3 or self.most < 4):
            self.most += 1 + self.most // 8
        self.largest &= attempt < 8
        self.drawn = self.longest = 0
