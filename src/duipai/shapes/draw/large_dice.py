"""Dice for the largest inputs, with the values that overflow and the patterns that make programs slow."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle, islice, pairwise
from random import Random
from typing import NamedTuple

from duipai.shapes.dice import Lean, NameRole, Slot, TreeForm
from duipai.shapes.draw.edge_dice import EdgeDice
from duipai.shapes.spreads import (
    Spread,
    ends,
    falling,
    highest,
    lowest,
    near_top,
    rising,
    spike,
    uniform,
    zigzag,
)

# The numbers of buckets that `std::unordered_map` grows through: in GCC 9 and later, and in GCC 7.
_BUCKETS = (13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172933, 351061)
_OLDER_BUCKETS = (3, 7, 17, 37, 79, 167, 337, 709, 1493, 3209, 6427, 12983, 26267, 53201, 107897, 218971)
_MOST_IN_MANY_LISTS = 5_000_000  # values; no problem whose rules allow more expects them all at once


def _colliding(buckets: Sequence[int], rng: Random, low: int, high: int, count: int) -> list[int]:
    """Multiples of the size that a hash table reaches when it holds just them."""
    for smaller, size in reversed(list(pairwise(buckets))):
        multiples = range(-(-max(low, 0) // size) * size, high + 1, size)[: min(size - 1, count // 2)]
        if len(multiples) > smaller:
            return list(islice(cycle(multiples), count))
    return uniform(rng, low, high, count)


class LargePattern(NamedTuple):
    name: str
    values: Spread | None  # None leaves each name to the pool
    form: TreeForm = TreeForm.RANDOM
    positions: Spread = uniform
    codes: Spread = uniform  # of operations
    is_wide: bool = False  # each range is as long as it can be
    is_tidy: bool = False
    lean: Lean = Lean.EVEN
    has_most_cases: bool = False


PATTERNS = (
    LargePattern("highest", highest, TreeForm.CHAIN, highest, is_wide=True, is_tidy=True),
    LargePattern("most cases", uniform, has_most_cases=True),  # early, since for one case it is just random
    LargePattern("lowest", lowest, TreeForm.STAR, lowest, is_wide=True),
    LargePattern("rising", rising, TreeForm.CHAIN, rising, rising, lean=Lean.FIRST),
    LargePattern("random", uniform),
    LargePattern("falling", falling, TreeForm.CATERPILLAR, falling, falling, lean=Lean.LAST),
    LargePattern("hash collisions", partial(_colliding, _BUCKETS), TreeForm.BINARY),
    LargePattern("both ends", ends, TreeForm.DEEP, ends),
    LargePattern("zigzag", zigzag, TreeForm.STAR, is_wide=True, is_tidy=True, lean=Lean.LAST),
    LargePattern("most cases, highest", highest, TreeForm.CHAIN, highest, has_most_cases=True),
    LargePattern("near the top", near_top, TreeForm.CHAIN, lean=Lean.FIRST),
    LargePattern("one apart", spike, TreeForm.DEEP, spike, is_wide=True),
    LargePattern("older hash collisions", partial(_colliding, _OLDER_BUCKETS), is_wide=True),
)


def mixed_pattern(rng: Random) -> LargePattern:
    """Return the traits of several patterns, with values from the pool."""
    one, other, third = rng.choices(PATTERNS, k=3)
    return one._replace(
        name="mixed", values=None, form=other.form, positions=third.positions, lean=third.lean
    )


class LargeDice(EdgeDice):
    def __init__(
        self, rng: Random, size: int | None, constants: Sequence[int], pattern: LargePattern, room: int
    ) -> None:
        """`room` is the most that a size may add up to over the rows of a repeat."""
        super().__init__(rng, size, constants)
        self.largest, self.form, self.is_tidy = True, pattern.form, pattern.is_tidy
        self._pattern, self._room = pattern, room
        self.is_crowded = False  # the input has many lists, and a smaller room would make it smaller

    def one(self, slot: Slot, low: int, high: int) -> int:
        pattern = self._pattern
        if slot.role is NameRole.CASES and pattern.has_most_cases:
            self.is_crowded, self.most_values = True, _MOST_IN_MANY_LISTS
            return self.capped(low, high)
        if slot.role is NameRole.ROWS and pattern.lean is Lean.LAST:
            return min(max(low, 1), high)
        if slot.is_size or not pattern.values:
            return super().one(slot, low, high)
        return self.spread(slot)(self.rng, low, high, 1)[0]

    def many(self, slot: Slot, low: int, high: int, count: int) -> list[int]:
        if slot.is_size and count * self.capped(low, high) > self._room:
            high = max(low, self._room // count)
            self.is_crowded, self.most_values = True, _MOST_IN_MANY_LISTS
        return super().many(slot, low, high, count)

    def choose_spread(self, slot: Slot) -> Spread:
        pattern = self._pattern
        match slot.role:
            case NameRole.CODE:
                return pattern.codes
            case NameRole.START | NameRole.END if pattern.is_wide:
                return lowest if slot.role is NameRole.START else highest
            case NameRole.POSITION:
                return pattern.positions
        return pattern.values or super().choose_spread(slot)

    def lean(self) -> Lean:
        return self._pattern.lean
