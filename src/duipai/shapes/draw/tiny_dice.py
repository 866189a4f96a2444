"""Dice that count instead of rolling, so that every small input comes up in its turn."""

from collections.abc import Iterator
from random import Random

from duipai.shapes.dice import Dice, Lean, Slot

# The decisions that do not take their simplest value: the number of each, and how many steps it goes from it.
Ranks = tuple[tuple[int, int], ...]


class TinyDice(Dice):
    is_exhaustive = True

    def __init__(self, ranks: Ranks) -> None:
        super().__init__(Random(hash(ranks)), None)
        self._ranks, self._rank_of = ranks, dict(ranks)
        self.widths: list[int] = []  # of the decisions so far

    def one(self, slot: Slot, low: int, high: int) -> int:
        rank = self._rank_of.get(len(self.widths), 0)
        self.widths.append(high - low + 1)
        return _nth_simplest(rank, low, high)

    def many(self, slot: Slot, low: int, high: int, count: int) -> list[int]:
        return [self.one(slot, low, high) for _each in range(count)]

    def lean(self) -> Lean:
        return Lean.FIRST

    def successors(self) -> Iterator[Ranks]:
        """Yield the ranks one step further in the last decision that took any, or in a later one."""
        return _successors(self._ranks, self.widths)


def _successors(ranks: Ranks, widths: list[int]) -> Iterator[Ranks]:
    last, rank = ranks[-1] if ranks else (-1, 0)
    yield from ((*ranks, (at, 1)) for at in range(len(widths) - 1, last, -1) if widths[at] > 1)
    if ranks and last < len(widths) and rank + 1 < widths[last]:
        yield (*ranks[:-1], (last, rank + 1))


def _nth_simplest(rank: int, low: int, high: int) -> int:
    """Return the value at this place in the order 0, 1, -1, 2, -2, as far as the range has them."""
    if low >= 0 or high <= 0:
        return low + rank if low >= 0 else high - rank
    reach = min(-low, high)
    if rank <= 2 * reach:
        return (rank + 1) // 2 if rank % 2 else -rank // 2
    return rank - reach if high > reach else reach - rank
