"""Ways to spread integers over a range. Bugs live at the edges, so most of them are not uniform."""

from collections.abc import Callable, Iterable
from itertools import repeat
from math import trunc
from random import Random

Spread = Callable[[Random, int, int, int], list[int]]

_FLOAT_BITS = 48  # a float would not reach every value of a wider range


def uniform(rng: Random, low: int, high: int, count: int) -> list[int]:
    width = high - low + 1
    if width >> _FLOAT_BITS:
        return [low + bits % width for bits in map(rng.getrandbits, repeat(width.bit_length() + 16, count))]
    random = rng.random
    return [low + trunc(random() * width) for _each in range(count)]


def near_zero(reach: int) -> Spread:
    def spread(rng: Random, low: int, high: int, count: int) -> list[int]:
        centre = min(max(low, 0), high)
        return uniform(rng, max(low, centre - reach), min(high, centre + reach), count)

    return spread


def near_top(rng: Random, low: int, high: int, count: int) -> list[int]:
    return uniform(rng, max(low, high - 2), high, count)


def ends(rng: Random, low: int, high: int, count: int) -> list[int]:
    return rng.choices((low, high), k=count)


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
    """All alike but the last, which is what slows a naive search for a pattern."""
    return ([low] * count + [high])[1:]


USUAL_SPREADS: list[Spread] = [
    *[uniform] * 6,
    *map(near_zero, (1, 2, 3, 5, 10, 30)),
    *(near_top, ends, lowest, highest, equal, rising, falling),
]


def different(rng: Random, low: int, high: int, count: int) -> list[int]:
    """Distinct values in random order."""
    if high - low < 4 * count:
        return shuffled(rng, range(low, high + 1))[:count]
    values: dict[int, None] = {}
    while len(values) < count:
        values |= dict.fromkeys(uniform(rng, low, high, count - len(values)))
    return list(values)


def shuffled[T](rng: Random, things: Iterable[T]) -> list[T]:
    """More than twice as fast as `rng.shuffle`."""
    mixed, random = list(things), rng.random
    for here in range(1, len(mixed)):
        there = trunc(random() * (here + 1))
        mixed[here], mixed[there] = mixed[there], mixed[here]
    return mixed
