"""Inputs that look for a bug where random ones seldom do: the smallest, those at the edges, the largest."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from duipai.shapes.draw.edge_dice import EdgeDice
from duipai.shapes.draw.large_dice import PATTERNS, LargeDice, mixed_pattern
from duipai.shapes.draw.tiny_dice import Ranks, TinyDice
from duipai.shapes.extents import largest_size
from duipai.shapes.generating import draw_input, draw_record
from duipai.shapes.mistakes import Mistake, TooLarge
from duipai.shapes.model import Shape
from duipai.shapes.records import write_input

__all__ = ["PATTERNS", "edge_input", "large_input", "tiny_inputs"]

_MOST_VALUES_IN_VAIN = 30_000  # drawn for no new input, after which the rules have left nothing small to find
_ROOMS = (2_000_000, 60_000, 5_000)  # for the lists of all rows together, where no rule limits their total


def tiny_inputs(shape: Shape) -> Iterator[bytes]:
    """Yield every small input once, by how many steps its sizes and values are from their simplest."""
    seen: set[bytes] = set()
    waiting, in_vain = deque[Iterator[Ranks]]([iter([()])]), 0
    while waiting and in_vain < _MOST_VALUES_IN_VAIN:
        if (ranks := next(waiting[0], None)) is None:
            waiting.popleft()
            continue
        dice = TinyDice(ranks)
        with suppress(Mistake):
            data = write_input(shape, draw_record(shape, dice, tries=1))
            if data not in seen:
                seen.add(data)
                in_vain = 0
                yield data
        in_vain += 1 + len(dice.widths)
        waiting.append(dice.successors())


def edge_input(shape: Shape, seed: int, size: int, constants: Sequence[int] = ()) -> bytes:
    """Return an input with lists of up to `size` values, at or beside the bounds or the constants."""
    return draw_input(shape, EdgeDice(Random(seed), size, constants))


def large_input(shape: Shape, index: int, size: int | None = None, constants: Sequence[int] = ()) -> bytes:
    """Return an input with the largest sizes, up to `size`: one for each of the `PATTERNS`, and then
    mixtures.

    Where the largest sizes would not fit in memory, it has smaller ones.
    """
    pattern = PATTERNS[index] if index < len(PATTERNS) else mixed_pattern(Random(index))
    rooms = list(_ROOMS)
    while True:
        dice = LargeDice(Random(index), size, constants, pattern, rooms[0])
        try:
            return write_input(shape, draw_record(shape, dice))
        except Mistake as mistake:
            size = size or largest_size(shape)
            if not isinstance(mistake, TooLarge) or size < 2:
                raise mistake.as_error(shape.source) from None
        if dice.is_crowded and len(rooms) > 1:
            rooms.pop(0)
        else:
            size //= 3
