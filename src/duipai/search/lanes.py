"""Chooses the sources that a search explores beside its own."""

from collections.abc import Iterator

from duipai.inputs.edges import EdgeInputs
from duipai.inputs.large import LargeInputs
from duipai.inputs.literals import constants_of
from duipai.inputs.lowered import LoweredInputs
from duipai.inputs.source import ExploringSource, Venture
from duipai.inputs.survey import Survey
from duipai.inputs.tiny import TinyInputs
from duipai.search.context import Context
from duipai.search.plan import Lane
from duipai.shapes.extents import largest_size
from duipai.shapes.model import Shape

_MIDDLE_SIZES = (100, 1000, 10_000)  # at which a brute force may still answer
_PATTERNS_IN_A_ROUND = 4


def lanes_for(context: Context) -> list[Lane]:
    """Return the lanes for the problem's shape, or else for what a survey of its generator shows."""
    if shape := context.workspace.shape:
        return list(_lanes_of_shape(context, shape))
    return list(_lanes_of_generator(context, context.surveyor.result())) if context.surveyor else []


def _lanes_of_shape(context: Context, shape: Shape) -> Iterator[Lane]:
    """Yield the lanes for a problem's own limits: small values first, then every bound, then large sizes."""
    seed, legal, constants = context.source.seed, context.workspace.shape_is_certain, _constants(context)
    if not isinstance(context.source, ExploringSource):
        yield Lane(TinyInputs(seed=seed, shape=shape, legal=legal), 100, 50)
        yield Lane(EdgeInputs(seed=seed, shape=shape, legal=legal, constants=constants), 400, 500)
    largest = largest_size(shape)
    for sizes in ((None,) * bool(largest), tuple(size for size in _MIDDLE_SIZES if 2 * size <= largest)):
        source = LargeInputs(seed=seed, shape=shape, legal=legal, constants=constants, sizes=sizes)
        if sizes:
            yield Lane(source, _PATTERNS_IN_A_ROUND * len(sizes), len(sizes), source.patterned)


def _lanes_of_generator(context: Context, survey: Survey) -> Iterator[Lane]:
    """Yield the lanes for a generator alone. What assumes the least about the problem comes first."""
    seed, constants, learned = context.source.seed, _constants(context), survey.learned

    def edges(shape: Shape) -> EdgeInputs:
        return EdgeInputs(seed=seed, shape=shape, constants=constants, legal=False, venture=Venture.GUESSED)

    if learned:
        yield Lane(edges(learned.cautious), 500, 200)
    yield Lane(LoweredInputs(seed=seed, inputs=tuple(survey.lowered)), 400, 200)
    if learned:
        yield Lane(TinyInputs(seed=seed, shape=learned.wide, legal=False, venture=Venture.GUESSED), 100, 20)
        yield Lane(edges(learned.wide), 200, 80)


def _constants(context: Context) -> tuple[int, ...]:
    return constants_of(ladder.program for ladder in context.programs.by_role.values())
