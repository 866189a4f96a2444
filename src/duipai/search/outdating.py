"""A saved input may come from a generator that was itself wrong, and has been mended since."""

from contextlib import suppress
from enum import Enum, auto

from duipai.data import bytes_of, digest_of
from duipai.errors import BrokenProgramError
from duipai.inputs.base import NoGenerator, drawn_afresh
from duipai.inputs.samples import draw_samples
from duipai.model import Request
from duipai.search.plan import Plan
from duipai.shapes.learn.layout import find_layout
from duipai.shapes.model import Block, all_counts
from duipai.shapes.read import Violation, read_lines, split_lines, violation_of


class Age(Enum):
    CURRENT = auto()  # or known to be legal
    EARLIER = auto()  # its seed now gives another input
    MISFIT = auto()  # and nothing like it comes any more


def age_of(request: Request, plan: Plan) -> Age:
    if plan.cast.validator or plan.generator.chained or isinstance(plan.generator, NoGenerator):
        return Age.CURRENT
    if plan.shape and not violation_of(plan.shape, bytes_of(request.input)):
        return Age.CURRENT
    now = {digest_of(run.output) for run in drawn_afresh(plan.generator, [request.seed or 0] * 2)}
    if digest_of(request.input) in now or len(now) > 1:  # of one that never repeats itself, nothing is known
        return Age.CURRENT
    with suppress(BrokenProgramError):
        if _is_unlike(bytes_of(request.input), draw_samples(plan.generator, request.seed or 0)):
            return Age.MISFIT
    return Age.EARLIER


def _is_unlike(data: bytes, samples: list[bytes]) -> bool:
    """Only the layout counts. Narrower ranges or fewer operations make no earlier input illegal."""
    if b"0" in data.split():  # a size of 0 can take a whole line away
        return False
    given, others = split_lines(data), list(map(split_lines, dict.fromkeys(samples)))
    if not (others and all(each.tokens for each in others) and (own := find_layout(others))):
        return False
    with suppress(Violation):
        read_lines(own[0], given)
        return False
    shared = find_layout([given, *others]) if given.tokens else None
    return not shared or _uncounted(shared[0]) > _uncounted(own[0])


def _uncounted(layout: Block) -> int:
    """With enough lists of any length, a layout fits anything."""
    return sum(count.span.exact is None for count in all_counts(layout))
