"""Draw inputs from a shape: the shape as a generator."""

from collections import Counter
from collections.abc import Mapping
from random import Random

from duipai.i18n import _
from duipai.shapes.draw.dice import Dice, Unfit
from duipai.shapes.draw.statements import Draw
from duipai.shapes.mistakes import Mistake
from duipai.shapes.model import (
    Place,
    Shape,
)
from duipai.shapes.records import Record, write_input

_TRIES_OF_AN_INPUT = 300
_MOST_VALUES_WASTED = 200_000


def generate(
    shape: Shape,
    seed: int,
    size: int | None = None,
    *,
    largest: bool = False,
    caps: Mapping[str, int] | None = None,
) -> bytes:
    """One input, the same for the same arguments.

    `size` bounds every count and length, as far as the shape allows; `largest` makes them as large as that.
    `caps` lowers the upper bounds of single names, as a subtask does.
    """
    try:
        return write_input(shape, draw_record(shape, seed, size, largest=largest, caps=caps))
    except Mistake as mistake:
        raise mistake.as_error(shape.source) from None


def draw_record(
    shape: Shape,
    seed: int,
    size: int | None = None,
    *,
    largest: bool = False,
    caps: Mapping[str, int] | None = None,
    tries: int = _TRIES_OF_AN_INPUT,
) -> Record:
    dice = Dice(Random(seed), size, largest, caps or {})
    faults: Counter[tuple[str, Place]] = Counter()
    for attempt in range(tries):
        try:
            return Draw(shape, dice).block(shape.body, {}, {}, {})
        except Unfit as unfit:
            faults[unfit.message, unfit.place] += 1
        if attempt >= 4 and dice.drawn > _MOST_VALUES_WASTED:
            break
        dice.loosen(attempt)
    message, place = faults.most_common(1)[0][0]
    raise Mistake(message, place, _("Check the bounds and the rules that lead up to it."))
