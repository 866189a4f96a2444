"""Ways to spread integers over a range. Bugs live at the edges, so most of them are not uniform."""

from collections.abc import Callable
from random import Random

Spread = Callable[[Random, int, int, int], list[int]]


def uniform(rng: Random, low: int, high: int, count: int) -> list[int]:
    width = high - low + 1
    if width >> 48:  # a float would not reach every value
        return [rng.randint(low, high) for _each in range(count)]
    random = rng.random
    return [low + int(random() * width) for _each in range(count)]


def _near_zero(reach: int) -> Spread:
    def spread(rng: Random, low: int, high: int, count: int) -> list[int]:
        centre = min(max(low, 0), high)
        return uniform(rng, max(low, centre - reach), min(high, centre + reach), count)

    return spread


def _near_top(rng: Random, low: int, high: int, count: int) -> list[int]:
    return uniform(rng, max(low, high - 2), high, count)


def _ends(rng: Random, low: int, high: int, count: int) -> list[int]:
    return rng.choices((low, high), k=count)


def _lowest(_rng: Random, low: int, _high: int, count: int) -> list[int]:
    return [low] * count


def _highest(_rng: Random, _low: int, high: int, count: int) -> list[int]:
    return [high] * count


def _equal(rng: Random, low: int, high: int, count: int) -> list[int]:
    return uniform(rng, low, high, 1) * count


def _rising(rng: Random, low: int, high: int, count: int) -> list[int]:
    return sorted(uniform(rng, low, high, count))


def _falling(rng: Random, low: int, high: int, count: int) -> list[int]:
    return _rising(rng, low, high, count)[::-1]


_SPREADS: list[Spread] = [
    *[uniform] * 6,
    *map(_near_zero, (1, 2, 3, 5, 10, 30)),
    *(_near_top, _ends, _lowest, _highest, _equal, _rising, _falling),
]


def choose_spread(rng: Random) -> Spread:
    return rng.choice(_SPREADS)


def different(rng: Random, low: int, high: int, count: int) -> list[int]:
    """Distinct values in random order, as often packed together as far apart."""
    if rng.random() < 0.5:
        low = max(low, min(-count, high - 2 * count))
        high = min(high, low + 2 * count)
    if high - low < 4 * count:
        return rng.sample(range(low, high + 1), count)
    values: dict[int, None] = {}
    while len(values) < count:
        values |= dict.fromkeys(uniform(rng, low, high, count - len(values)))
    return list(values)
