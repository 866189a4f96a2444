"""The seed of each test of a search."""

import os

from duipai.model import SEEDS

# Odd, so that no seed comes twice; and large, since simple generators begin alike for neighbouring seeds.
_SEED_STEP = 0x4F1BBCDD


def random_seed() -> int:
    return int.from_bytes(os.urandom(4)) % SEEDS


def seeds_for(search_seed: int, indices: range) -> list[int]:
    """Return the tests' seeds. The first is the search's own, so `--seed` can start at any test."""
    return [(search_seed + index * _SEED_STEP) % SEEDS for index in indices]
