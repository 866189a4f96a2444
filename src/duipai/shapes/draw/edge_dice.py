"""Dice that take values from a pool: the bounds, the programs' constants, and what was drawn before."""

from collections import deque
from collections.abc import Sequence
from itertools import cycle, islice
from math import isqrt
from random import Random
from typing import Any

from duipai.shapes import spreads
from duipai.shapes.dice import Dice, NameRole, Slot
from duipai.shapes.spreads import Spread

_NUDGES = (0, 0, 0, -1, 1)
_MOST_REMEMBERED = 4
_MOST_ADDED = 200  # values of a list, for one sum
_TRIES_OF_A_VALUE = 4
_ECHOED_SHARE = 0.12
_EXTREMES: list[Spread] = [
    *[spreads.lowest, spreads.highest, spreads.near_top, spreads.ends, spreads.near_zero(2)] * 2,
    *(spreads.rising, spreads.falling, spreads.zigzag, spreads.spike, spreads.uniform),
    *(spreads.any_length, spreads.consecutive, spreads.sparse),
]


class EdgeDice(Dice):
    def __init__(self, rng: Random, size: int | None, constants: Sequence[int]) -> None:
        super().__init__(rng, size)
        self._constants = constants
        self._lists = deque[Sequence[int]](maxlen=_MOST_REMEMBERED)
        self._singles = deque[int](maxlen=_MOST_REMEMBERED)

    def one(self, slot: Slot, low: int, high: int) -> int:
        if slot.is_size:
            return super().one(slot, low, high)
        is_pooled = slot.role is not NameRole.CODE and self.rng.random() < 0.7
        self._singles.append(code := self.from_pool(low, high) if is_pooled else super().one(slot, low, high))
        return code

    def size(self, low: int, high: int) -> int:
        if self.largest:
            return high
        return self.rng.choice(
            (low, min(low + 1, high), max(low, high - 1), high, high, super().size(low, high))
        )

    def choose_spread(self, slot: Slot) -> Spread:
        if slot.role is NameRole.CODE:
            return self.rng.choice((spreads.uniform, spreads.uniform, spreads.rising, spreads.falling))
        if self._lists and self.rng.random() < _ECHOED_SHARE:
            return self._echoed
        return self.rng.choice((self.pooled, self.pooled, self._planted, *self.rng.choices(_EXTREMES, k=3)))

    def note(self, values: Sequence[Any]) -> None:
        if values and isinstance(values[0], int):
            self._lists.append(values)

    def pooled(self, rng: Random, low: int, high: int, count: int) -> list[int]:
        """Return a few values of the pool, each many times; now and then in order."""
        pool = [self.from_pool(low, high) for _each in range(rng.choice((1, 2, 3, 6)))]
        codes = rng.choices(pool, k=count)
        return codes if rng.random() < 0.7 else sorted(codes, reverse=rng.random() < 0.5)

    def _planted(self, rng: Random, low: int, high: int, count: int) -> list[int]:
        """Return one value of the pool among ordinary ones."""
        codes = rng.choice((spreads.uniform, spreads.near_zero(9)))(rng, low, high, count)
        if codes:
            codes[rng.choice((0, -1, rng.randrange(count)))] = self.from_pool(low, high)
        return codes

    def _echoed(self, rng: Random, low: int, high: int, count: int) -> list[int]:
        """Return the values of the last list again, in their order or in another."""
        codes = [min(max(low, each), high) for each in islice(cycle(self._lists[-1]), count)]
        return codes if rng.random() < 0.3 else spreads.shuffled(rng, codes)

    def from_pool(self, low: int, high: int) -> int:
        for _try in range(_TRIES_OF_A_VALUE):
            if low <= (code := self._notable(low, high) + self.rng.choice(_NUDGES)) <= high:
                return code
        return self.rng.choice((low, high))

    def _notable(self, low: int, high: int) -> int:
        rng, reach = self.rng, max(abs(low), abs(high), 1)
        match rng.randrange(10):
            case 0 | 1 if constants := [each for each in self._constants if abs(each) <= reach + 1]:
                constant = rng.choice(constants)
                return constant * rng.choice(
                    (1, 1, 1, -1 if low < 0 else 1, 2, reach // (abs(constant) or 1))
                )
            case 2 | 3 | 4 if self._lists:
                return self._part_of(rng.choice(self._lists)[:_MOST_ADDED])
            case 2 | 5 if self._singles:
                return sum(rng.choices(self._singles, k=rng.choice((1, 1, 2))))
            case 6:
                powers = (1 << rng.randrange(reach.bit_length()), 10 ** rng.randrange(len(str(reach))))
                root = rng.choice((isqrt(reach), rng.randint(1, isqrt(reach))))
                return int(rng.choice((*powers, root**2))) * (rng.choice((1, -1)) if low < 0 else 1)
        return rng.choice((low, high, high, min(max(low, 0), high)))

    def _part_of(self, values: Sequence[int]) -> int:
        """Return one of the values, or the sum of some: of a stretch, of the least few, or of any."""
        start, stop = sorted(self.rng.sample(range(len(values) + 1), 2))
        parts = (values[start : start + 1], values[start:stop], values, sorted(values)[:stop])
        return sum(self.rng.choice((*parts, self.rng.sample(values, stop))))
