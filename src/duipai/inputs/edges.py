"""Inputs of a shape whose values lie at and beside the places where programs go wrong."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from math import isqrt

from duipai.errors import ConfigError
from duipai.inputs.literals import constants_in
from duipai.inputs.source import ExploringSource
from duipai.shapes.model import Shape
from duipai.shapes.probes import edge_input
from duipai.text import decode
from duipai.toolchains.program import Program

# Mostly what an exponential reference can take.
_SIZES = (3, 8, 4, 16, 6, 8, 32, 5, 12, 64, 7)
_MOST_CONSTANTS = 24
_LEAST_CONSTANT = 10  # smaller values are drawn anyway


@dataclass(frozen=True, kw_only=True)
class EdgeInputs(ExploringSource):
    """Draws small inputs with values at the shape's bounds and at the programs' constants."""

    shape: Shape
    constants: tuple[int, ...] = ()  # see `constants_of`

    def input_at(self, index: int, seed: int) -> bytes | None:
        with suppress(ConfigError):  # the rules may leave no input with such values
            return edge_input(self.shape, seed, size_for(index), self.constants)
        return None


def size_for(index: int) -> int:
    """Return the most items in a list of a small input. It grows over the first few thousand."""
    return min(2 + isqrt(index), _SIZES[index % len(_SIZES)])


def constants_of(programs: Iterable[Program]) -> tuple[int, ...]:
    """Return the numbers that these programs spell out, such as a modulus, the largest first."""
    sources = (each.source for each in programs if each.source and each.source.is_file())
    found = {value for source in sources for value in constants_in(decode(source.read_bytes()))}
    return tuple(sorted((each for each in found if each >= _LEAST_CONSTANT), reverse=True)[:_MOST_CONSTANTS])
