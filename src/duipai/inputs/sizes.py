"""Inputs of a chosen size: from the folder's shape, or from a generator that takes the size."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from duipai.data import Data
from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.inputs.generator import Generator, with_size
from duipai.shapes.expressions import evaluate
from duipai.shapes.generating import generate
from duipai.shapes.model import Number, Shape, all_fields, all_lengths

_USUAL_LARGEST = 100_000


class Sizer(NamedTuple):
    draw: Callable[[int], Data]
    largest: int  # unless the user says otherwise


def sizes_up_to(largest: int) -> list[int]:
    """10, 30, 100, 300 and so on."""
    steps = (first * 10**power for power in range(largest >= 100, len(str(largest))) for first in (1, 3))
    return [*(size for size in steps if 3 * size <= 2 * largest), largest]


def sizer_for_shape(shape: Shape, seed: int) -> Sizer:
    highest: dict[str, float] = {}
    lengths = []
    for field in all_fields(shape.body):
        with suppress(KeyError, TypeError, ArithmeticError):  # its bound needs a whole array, or a position
            if isinstance(field.kind, Number):
                highest[field.name] = evaluate(field.kind.span.high, highest)
    for span in all_lengths(shape.body):
        with suppress(KeyError, TypeError, ArithmeticError):
            lengths.append(evaluate(span.high, highest))
    if not lengths:
        raise ConfigError(
            _("{name} has no count or length that could grow.").format(name=shape.source),
            _("Use a generator that takes the size as its second argument, and name it with --gen."),
        )
    return Sizer(lambda size: generate(shape, seed, size, largest=True), int(max(lengths)))


def sizer_for_generator(generator: Generator, seed: int) -> Sizer:
    def draw(size: int) -> Data:
        sized = generator.with_arguments(with_size(generator.ladder.program.arguments, size))
        return sized.tried_out().starting_at(seed).make_afresh(range(1)).whole()[0].input

    return Sizer(draw, _USUAL_LARGEST)
