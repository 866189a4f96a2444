"""Draw inputs from a shape: the shape as a generator."""

from collections import Counter
from collections.abc import Mapping
from random import Random

from duipai.shapes.dice import Dice
from duipai.shapes.draw.plan import plan_of
from duipai.shapes.extents import capped
from duipai.shapes.mistakes import Mistake, Unfit
from duipai.shapes.model import Shape
from duipai.shapes.records import Record, write_input

_FEWEST_TRIES, MOST_TRIES = 12, 300
_MOST_VALUES_WASTED = 200_000


def generate(
    shape: Shape,
    seed: int,
    size: int | None = None,
    *,
    largest: bool = False,
    caps: Mapping[str, int] | None = None,
) -> bytes:
    """Return one input, the same for the same arguments.

    `size` bounds every count and length, as far as the shape allows; `largest` makes them as large as that.
    `caps` lowers the upper bounds of single names, as a subtask does.
    """
    return draw_input(capped(shape, caps) if caps else shape, Dice(Random(seed), size, largest))


def draw_input(shape: Shape, dice: Dice) -> bytes:
    try:
        return write_input(shape, draw_record(shape, dice))
    except Mistake as mistake:
        raise mistake.as_error(shape.source) from None


def draw_record(shape: Shape, dice: Dice, tries: int = MOST_TRIES) -> Record:
    plan, failures, wasted = plan_of(shape), list[Unfit](), 0
    while len(failures) < tries and (len(failures) < _FEWEST_TRIES or wasted < _MOST_VALUES_WASTED):
        record: Record = {}
        try:
            plan.one(dice, record)
        except Unfit as unfit:
            wasted += dice.drawn
            dice.loosen(len(failures))
            failures.append(unfit.with_traceback(None))
        else:
            return record
    commonest = Counter(each.cause.place for each in failures).most_common(1)[0][0]
    raise next(each for each in failures if each.cause.place == commonest).as_mistake()
