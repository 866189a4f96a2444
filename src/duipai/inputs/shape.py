"""`input.shape` as a source of inputs: the smallest inputs first, then as large as the reference can take."""

from dataclasses import dataclass
from itertools import pairwise
from math import isqrt

from duipai.inputs.seeds import GROWTH_PERIOD, place_in_period
from duipai.inputs.source import ComputedSource
from duipai.model import Request
from duipai.runners.ladder import Ladder
from duipai.shapes.generating import generate
from duipai.shapes.model import Shape

# What a factorial, an exponential and a polynomial reference can take. The steps are so far apart
# that the choice among them does not depend on how busy the machine is.
_SIZES = (8, 16, 64)
_PATIENCE_SECONDS = 0.25


@dataclass(frozen=True, kw_only=True)
class ShapeInputs(ComputedSource):
    shape: Shape
    largest_size: int

    def input_for(self, seed: int) -> bytes:
        return generate(self.shape, seed, self._size(seed))

    def _size(self, seed: int) -> int:
        place = place_in_period(seed)
        if place < GROWTH_PERIOD // 8:
            return min(1 + isqrt(place // 4), self.largest_size)
        return max(4, self.largest_size >> place % 4)


def inputs_of_shape(shape: Shape, reference: Ladder | None) -> ShapeInputs:
    """The shape's inputs, up to the size that the reference answers quickly."""
    if not reference:
        return ShapeInputs(shape=shape, largest_size=_SIZES[-1])
    with reference.hurried(
        _PATIENCE_SECONDS + reference.program.runtime.start_seconds
    ).open_fresh() as runner:
        for manageable, size in pairwise(_SIZES):
            requests = [Request(generate(shape, seed, size, largest=True), seed) for seed in range(2)]
            if runner.run(requests, until_failure=True)[-1].exceeded:
                return ShapeInputs(shape=shape, largest_size=manageable)
    return ShapeInputs(shape=shape, largest_size=_SIZES[-1])
