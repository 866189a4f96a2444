"""Inputs of a shape whose values lie at and beside the places where programs go wrong."""

from contextlib import suppress
from dataclasses import dataclass
from math import isqrt

from duipai.errors import ConfigError
from duipai.inputs.source import ExploringSource
from duipai.shapes.model import Shape
from duipai.shapes.probes import edge_input

# Mostly what an exponential reference can take.
_SIZES = (3, 8, 4, 16, 6, 8, 32, 5, 12, 64, 7)


@dataclass(frozen=True, kw_only=True)
class EdgeInputs(ExploringSource):
    """Draws small inputs with values at the shape's bounds and at the programs' constants."""

    shape: Shape
    constants: tuple[int, ...] = ()  # see `literals.constants_of`

    def input_at(self, index: int, seed: int) -> bytes | None:
        with suppress(ConfigError):  # the rules may leave no input with such values
            return edge_input(self.shape, seed, size_for(index), self.constants)
        return None


def size_for(index: int) -> int:
    """Return the most items in a list of a small input. It grows over the first few thousand."""
    return min(2 + isqrt(index), _SIZES[index % len(_SIZES)])
