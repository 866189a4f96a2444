"""Shrink one failing input, by the shape of its kind."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from random import Random

from duipai.shapes.learn.learn import MOST_SAMPLE_BYTES, learn_shapes
from duipai.shapes.learn.spans import Caution
from duipai.shapes.model import Shape
from duipai.shapes.read import Violation, read_input
from duipai.shrinking.drop import drop_and_compensate, drop_letters, drop_pairs, drop_runs
from duipai.shrinking.explore import explore
from duipai.shrinking.gate import Candidate, FirstFailing, Gate, OutOfTime, Weight, weigh
from duipai.shrinking.lower import (
    FEW_CELLS,
    lower_each_value,
    lower_equal_values,
    lower_parameters_fully,
    lower_together,
)
from duipai.shrinking.reducer import Reducer

SECONDS = 20.0

# With no validator, a statement may forbid what no sample shows: n = 1, say. So the most cautious shape
# goes first, and its result stands unless a bolder one saves more than a few tokens.
_CAUTIONS = (
    Caution(least_size=3, loose_sizes=True, loose_parameters=True),
    Caution(least_size=2, loose_sizes=True, loose_parameters=True),
    Caution(loose_parameters=True),
)
# About one short line. That much padding is easily read past, while an illegal input sends its reader after
# a bug that is not there. Larger savings come from grids and tables, which seldom have a minimum above 1.
_TOKENS_FOR_CAUTION = 4
_BYTES_FOR_CAUTION = 24  # for strings, which are one token at any length
_SEEDS_IN_A_BATCH = 32
_FEW_TOKENS = 30


class ShrinkEnding(StrEnum):
    """Says why shrinking stopped."""

    DONE = "done"
    OUT_OF_TIME = "out-of-time"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class Shrunk:
    """Holds the simplest failing input that was found."""

    data: bytes
    shape: Shape | None  # the shape that `data` was kept to; None if it came from the generator as it is
    ending: ShrinkEnding


def shrink_input(
    original: bytes,
    samples: Sequence[bytes],
    first_failing: FirstFailing,
    *,
    shape: Shape | None = None,
    validated: bool = False,
    more_inputs: Iterable[bytes] = (),
    on_smaller: Callable[[int], None] = lambda _tokens: None,
    seconds: float = SECONDS,
) -> Shrunk:
    """Return the simplest input found that `first_failing` accepts. Ctrl-C ends the work and keeps the best.

    The shape is learned from `samples` and the original, unless one is given. `validated` says that
    `first_failing` asks a validator. Where no shape fits, `more_inputs` is searched for a smaller failure.
    """
    work = _Work(original, Gate(first_failing, seconds), on_smaller)
    ending = ShrinkEnding.DONE
    try:
        shapes = [shape] if shape else _learned(original, samples, [Caution()] if validated else _CAUTIONS)
        for each in shapes:
            work.reduce(each, is_first=each is shapes[0], is_last=each is shapes[-1])
        if not shapes or (work.result()[0] == original and work.original.tokens > _FEW_TOKENS):
            work.search(more_inputs)
    except OutOfTime:
        ending = ShrinkEnding.OUT_OF_TIME
    except KeyboardInterrupt:
        ending = ShrinkEnding.INTERRUPTED
    return Shrunk(*work.result(), ending)


def _learned(original: bytes, samples: Sequence[bytes], cautions: Sequence[Caution]) -> list[Shape]:
    if len(original) > MOST_SAMPLE_BYTES:  # it is evidence enough, and reading more like it is slow
        samples = [sample for sample in samples if len(sample) <= MOST_SAMPLE_BYTES]
    return list(dict.fromkeys(learn_shapes([original, *samples], cautions)))


class _Work:
    def __init__(self, original: bytes, gate: Gate, on_smaller: Callable[[int], None]) -> None:
        self.gate = gate
        self.on_smaller = on_smaller
        self.original = self.least = weigh(original)
        self.bests: dict[Shape | None, Weight] = {}  # from the most cautious shape to the boldest

    def result(self) -> tuple[bytes, Shape | None]:
        for shape, weight in self.bests.items():
            near = weight.tokens <= self.least.tokens + _TOKENS_FOR_CAUTION
            if near and weight.size <= self.least.size + _BYTES_FOR_CAUTION:
                # The original is known to be legal, and other digits make only a few values easier to read.
                is_lower = weight.tokens <= FEW_CELLS and weight < self.original
                if is_lower or weight[:2] < self.original[:2]:
                    return weight.text, shape
                break
        return self.original.text, None

    def _note(self, shape: Shape | None, weight: Weight) -> None:
        if weight.tokens < self.least.tokens or weight.size < 0.9 * self.least.size:
            self.gate.note_progress()
        self.bests[shape] = self.least = weight
        self.on_smaller(weight.tokens)

    def reduce(self, shape: Shape, is_first: bool, is_last: bool) -> None:
        with suppress(Violation):
            start = Candidate(self.least, read_input(shape, self.least.text))
            self.bests[shape] = self.least
            reducer = Reducer(shape, self.gate, start, lambda step: self._note(shape, step.weight))
            rng = Random(0)
            _descend(reducer)
            # A fresh input of a size that only a bold shape allows would as likely fail for being illegal.
            while (is_first or is_last) and explore(reducer, rng, afresh=is_first and not reducer.untouched):
                _descend(reducer)

    def search(self, inputs: Iterable[bytes]) -> None:
        inputs = iter(inputs)
        while batch := list(islice(inputs, _SEEDS_IN_A_BATCH)):
            smaller = sorted(weight for weight in map(weigh, batch) if weight[:2] < self.least[:2])
            hit = self.gate.first_failing([weight.text for weight in smaller])
            if hit is not None:
                self.bests.clear()
                self._note(None, smaller[hit])


def _descend(reducer: Reducer) -> None:
    """Run the passes until none helps, going back to the cheap ones after each success of a dear one."""
    passes = (
        drop_letters,
        lower_together,
        drop_pairs,
        drop_and_compensate,
        lower_equal_values,
        lower_each_value,
        lower_parameters_fully,
    )
    drop_runs(reducer)
    while any(each(reducer) for each in passes if not reducer.gate.is_tired):
        drop_runs(reducer)
