"""Inputs of a chosen size: from the folder's shape, or from a generator that takes the size."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from duipai.data import Data
from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.inputs.generator import Generator, with_size
from duipai.inputs.large import LargeInputs
from duipai.inputs.tryout import tried_out
from duipai.shapes.extents import largest_size
from duipai.shapes.model import Shape
from duipai.shapes.probes import large_input

_USUAL_LARGEST = 100_000


class Sizer(NamedTuple):
    """Draws the inputs of a given size."""

    draw: Callable[[int], Iterable[Data]]
    largest: int  # unless the user says otherwise


def sizes_up_to(largest: int) -> list[int]:
    """Return the sizes 10, 30, 100, 300 and so on, ending with the largest."""
    steps = (first * 10**power for power in range(largest >= 100, len(str(largest))) for first in (1, 3))
    return [*(size for size in steps if 3 * size <= 2 * largest), largest]


def sizer_for_shape(shape: Shape, constants: tuple[int, ...]) -> Sizer:
    if not (largest := largest_size(shape)):
        raise ConfigError(
            _("{name} has no count or length that could grow.").format(name=shape.source),
            _("Use a generator that takes the size as its second argument, and name it with --gen."),
        )

    def draw(size: int) -> Iterator[Data]:
        source = LargeInputs(shape=shape, constants=constants, sizes=(size,))
        patterns = (source.input_at(index, 0) for index in range(1, source.patterned))
        # A shape that cannot be drawn at all is an error, and only this call says why.
        return chain([large_input(shape, 0, size, constants)], filter(None, patterns))

    return Sizer(draw, largest)


def sizer_for_generator(generator: Generator, seed: int) -> Sizer:
    def draw(size: int) -> list[Data]:
        sized = generator.with_arguments(with_size(generator.ladder.program.arguments, size))
        return [test.input for test in tried_out(sized).starting_at(seed).make_afresh(range(1)).whole()]

    return Sizer(draw, _USUAL_LARGEST)
