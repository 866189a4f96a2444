"""Ways to spread integers over a range. Bugs live at the edges, so most of them are not uniform."""

from array import array
from collections.abc import Callable, Sequence
from functools import cache
from itertools import repeat
from math import isqrt, trunc
from random import Random

Spread = Callable[[Random, int, int, int], list[int]]

_FLOAT_BITS = 48  # a float would not reach every value of a wider range
_BYTE_WIDTH = 32  # a random byte picks from a range this narrow evenly enough
_LONG = 4000  # a list that is worth shuffling by slices


def uniform(rng: Random, low: int, high: int, count: int) -> list[int]:
    width = high - low + 1
    if width >> _FLOAT_BITS:
        return [low + bits % width for bits in map(rng.getrandbits, repeat(width.bit_length() + 16, count))]
    if width <= _BYTE_WIDTH and 0 <= low <= 256 - width:
        return list(rng.randbytes(count).translate(_byte_table(low, width)))
    random = rng.random
    return [low + trunc(random() * width) for _each in range(count)]


@cache
def _byte_table(low: int, width: int) -> bytes:
    return bytes(low + byte % width for byte in range(256))


def near_zero(reach: int) -> Spread:
    def spread(rng: Random, low: int, high: int, count: int) -> list[int]:
        centre = min(max(low, 0), high)
        return uniform(rng, max(low, centre - reach), min(high, centre + reach), count)

    return spread


def any_length(rng: Random, low: int, high: int, count: int) -> list[int]:
    """Return values with every number of digits, of which an even spread gives only the longest."""
    centre, shifts = min(max(low, 0), high), uniform(rng, 0, (high - low).bit_length(), count)
    pairs = zip(uniform(rng, low, high, count), shifts, strict=True)
    return [centre + ((each - centre) >> shift) for each, shift in pairs]


def one_length(rng: Random, low: int, high: int, count: int) -> list[int]:
    """Return values up to a limit that has any number of digits."""
    return near_zero(2 << rng.randint(0, (high - low).bit_length()))(rng, low, high, count)


def consecutive(rng: Random, low: int, high: int, count: int) -> list[int]:
    """Return the least values without a gap, in any order."""
    return [low + each % (high - low + 1) for each in permutation(rng, count)]


def sparse(rng: Random, low: int, high: int, count: int) -> list[int]:
    """Return mostly one of the ends, like the free cells of a grid with few walls."""
    usual = rng.choice((low, high))
    return [each if rng.random() < 0.3 else usual for each in uniform(rng, low, high, count)]


def near_top(rng: Random, low: int, high: int, count: int) -> list[int]:
    return uniform(rng, max(low, high - 2), high, count)


def ends(rng: Random, low: int, high: int, count: int) -> list[int]:
    return list(map((low, high).__getitem__, uniform(rng, 0, 1, count)))


def lowest(_rng: Random, low: int, _high: int, count: int) -> list[int]:
    return [low] * count


def highest(_rng: Random, _low: int, high: int, count: int) -> list[int]:
    return [high] * count


def equal(rng: Random, low: int, high: int, count: int) -> list[int]:
    return uniform(rng, low, high, 1) * count


def rising(rng: Random, low: int, high: int, count: int) -> list[int]:
    return sorted(uniform(rng, low, high, count))


def falling(rng: Random, low: int, high: int, count: int) -> list[int]:
    return rising(rng, low, high, count)[::-1]


def zigzag(_rng: Random, low: int, high: int, count: int) -> list[int]:
    return ([low, high] * (count // 2 + 1))[:count]


def spike(_rng: Random, low: int, high: int, count: int) -> list[int]:
    """Return equal values but for the last, which is what slows a naive search for a pattern."""
    return ([low] * count + [high])[1:]


USUAL_SPREADS: list[Spread] = [
    *[uniform] * 6,
    *map(near_zero, (1, 2, 3, 5, 10, 30)),
    *(near_top, ends, lowest, highest, equal, rising, falling),
    *(any_length, any_length, one_length, one_length, consecutive, sparse, sparse),
]


def different(rng: Random, low: int, high: int, count: int) -> list[int]:
    """Distinct values in random order."""
    if high - low < 4 * count:
        return [low + each for each in permutation(rng, high - low + 1)[:count]]
    values: dict[int, None] = {}
    while len(values) < count:
        values |= dict.fromkeys(uniform(rng, low, high, count - len(values)))
    return list(values)


def shuffled[T](rng: Random, things: Sequence[T]) -> list[T]:
    return list(map(things.__getitem__, permutation(rng, len(things))))


def permutation(rng: Random, count: int) -> Sequence[int]:
    """Several times as fast as `rng.shuffle`. A long one is dealt into piles, and gathered at random."""
    if count >= _LONG:
        deck = array("q", range(count))
        for _deal in range(3):
            piles, dealt = rng.randint(isqrt(count), 2 * isqrt(count)), array("q")
            for pile in permutation(rng, piles):
                dealt += deck[pile::piles]
            deck = dealt
        return deck
    mixed, random = list(range(count)), rng.random
    for here in range(1, count):
        there = trunc(random() * (here + 1))
        mixed[here] = mixed[there]
        mixed[there] = here
    return mixed
