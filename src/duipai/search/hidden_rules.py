"""Guards against rules that a generator keeps and a learned shape misses, such as a running total."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import batched

from duipai.errors import ConfigError
from duipai.shapes.generating import generate
from duipai.shapes.model import Shape
from duipai.shapes.read import violation_of
from duipai.shrinking.gate import FirstFailing, weigh
from duipai.shrinking.shrink import Shrunk

# An input of the generator's making is worth this many more tokens and bytes than one that may be illegal.
_FACTOR, _SPARE_TOKENS, _SPARE_BYTES = 1.5, 4, 24
_MOST_TRIES, _BATCH, _SECONDS = 1500, 25, 5.0
_LEAST_WITNESSES = 30
_DRAWS, _DRAWN_SIZE, _TELLING_FAILURES = 60, 4, 8


def safer_input(
    shrunk: Shrunk, original: bytes, made: Iterable[bytes], first_failing: FirstFailing
) -> bytes | None:
    """Return a failing input to prefer to the shrunk one: one that the generator made, or the original."""
    small, large = weigh(shrunk.data), weigh(original)
    smaller = [each for each in sorted(map(weigh, made)) if each[:2] < large[:2]]
    if small in smaller:
        return shrunk.data
    near, far = list[bytes](), list[bytes]()
    for tokens, size, data in smaller:
        is_near = (
            tokens <= _FACTOR * small.tokens + _SPARE_TOKENS and size <= _FACTOR * small.size + _SPARE_BYTES
        )
        (near if is_near else far).append(data)
    if found := _first(near, shrunk.shape, first_failing):
        return found
    if shrunk.shape and len(near) >= _LEAST_WITNESSES and misses_a_rule(shrunk.shape, first_failing):
        return _first(far, shrunk.shape, first_failing) or original
    return None


def misses_a_rule(shape: Shape, first_failing: FirstFailing) -> bool:
    """Tell whether a learned shape's small inputs often fail.

    Ask this only if the generator's own all pass.
    """
    failures = 0
    with suppress(ConfigError):
        waiting = list(dict.fromkeys(generate(shape, seed, _DRAWN_SIZE) for seed in range(_DRAWS)))
        while failures < _TELLING_FAILURES and (hit := first_failing(waiting)) is not None:
            failures, waiting = failures + 1, waiting[hit + 1 :]
    return failures >= _TELLING_FAILURES


def _first(inputs: Sequence[bytes], shape: Shape | None, first_failing: FirstFailing) -> bytes | None:
    """Return the first that fails and has the shape. Few fail, so the shape is asked last."""
    deadline = time.monotonic() + _SECONDS
    for batch in batched(inputs[:_MOST_TRIES], _BATCH, strict=False):
        while (hit := first_failing(batch)) is not None:
            if not (shape and violation_of(shape, batch[hit])):
                return batch[hit]
            batch = batch[hit + 1 :]
        if time.monotonic() > deadline:
            break
    return None
