"""The seed of each test of a search."""

import os

from duipai.model import SEEDS

# Odd, so that no seed comes twice; and large, since simple generators begin alike for neighbouring seeds.
_SEED_STEP = 0x4F1BBCDD
GROWTH_PERIOD = 1 << 13  # tests, after which a shape's inputs start small again


def random_seed(*, starts_small: bool = False) -> int:
    """With `starts_small`, one at which a shape gives its smallest inputs."""
    seed = int.from_bytes(os.urandom(4)) % SEEDS
    return seed - seed % GROWTH_PERIOD if starts_small else seed


def seeds_for(search_seed: int, indices: range) -> list[int]:
    """The first test has the search's own seed, so `--seed` with any test's seed starts at that test."""
    return [(search_seed + index * _SEED_STEP) % SEEDS for index in indices]


def place_in_period(seed: int) -> int:
    """A test's number, known from its seed alone, in a search whose seed is a multiple of the period."""
    return seed * pow(_SEED_STEP, -1, GROWTH_PERIOD) % GROWTH_PERIOD
