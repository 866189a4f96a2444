"""Shrink a confirmed failure with the real programs, and confirm the result in its turn."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from duipai.data import MOST_BYTES_HELD, is_blank
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.inputs.base import NoGenerator
from duipai.inputs.samples import draw_inputs, draw_samples
from duipai.judging.bench import Bench
from duipai.judging.cast import Cast
from duipai.judging.outcomes import Outcome
from duipai.model import Request
from duipai.search.confirm import failure_of
from duipai.search.plan import Plan
from duipai.search.results import Failure, OnEvent, Shrinkage, Shrinking, Validity
from duipai.search.shrink_judging import CandidateJudge, IsSame, hurried, same_kind_as
from duipai.shapes.read import violation_of
from duipai.shapes.write import format_shape
from duipai.shrinking.shrink import Ending, Shrunk, shrink_input
from duipai.units import format_bytes

_TICK_SECONDS = 0.1
_MORE_SEEDS, _MORE_SEEDS_SECONDS = 20_000, 3.0
_TRIES_OF_A_FLAKY_FAILURE = 20


def shrink_failure(
    plan: Plan, failure: Failure, on_event: OnEvent, notes: list[str], is_same: IsSame | None = None
) -> tuple[Failure, bool]:
    """The failure on as small an input as can be found, and whether Ctrl-C cut the work short.

    `is_same` says which outcomes show the failure; by default, those of its kind.
    """
    if not isinstance(failure.input, bytes):
        note = _("The input was not shrunk, since it is larger than {size}.")
        notes.append(note.format(size=format_bytes(MOST_BYTES_HELD)))
        return failure, False
    if is_blank(failure.input):
        return failure, False
    job = _Job(plan, failure, failure.input, on_event, is_same or same_kind_as(failure.outcome))
    try:
        return job.run(notes)
    except KeyboardInterrupt:
        return failure, True


class _Job:
    def __init__(
        self, plan: Plan, failure: Failure, original: bytes, on_event: OnEvent, is_same: IsSame
    ) -> None:
        self._plan, self._failure, self._original = plan, failure, original
        self._on_event, self._is_same = on_event, is_same
        self._shape = plan.shape if plan.shape and not violation_of(plan.shape, original) else None
        self._progress = Shrinking(*[len(original.split())] * 2)
        self._next_tick = 0.0

    def run(self, notes: list[str]) -> tuple[Failure, bool]:
        self._on_event(self._progress)
        samples = self._samples()
        cast = self._plan.cast
        # A short limit or a resident process can show a failure that is not there. Then do without both.
        for fresh in (False, True):
            judges = cast if fresh else hurried(cast, self._failure.outcome, self._reference_seconds())
            shrunk = self._shrink(judges, samples, fresh)
            interrupted = shrunk.ending is Ending.INTERRUPTED
            if shrunk.data == self._original:
                break
            if smaller := self._confirmed(shrunk):
                if shrunk.ending is Ending.OUT_OF_TIME:
                    notes.append(
                        _("Shrinking ran out of time. Run duipai shrink on the saved input to go on.")
                    )
                return smaller, interrupted
            if interrupted:
                break
        return self._failure, interrupted

    def _samples(self) -> list[bytes]:
        if not (self._shape or isinstance(self._plan.generator, NoGenerator)):
            with suppress(BrokenProgramError):  # the failure in hand matters more
                return draw_samples(self._plan.generator, self._failure.seed)
        return []

    def _more_inputs(self) -> Iterator[bytes]:
        if not isinstance(self._plan.generator, NoGenerator):
            with suppress(BrokenProgramError):
                yield from draw_inputs(
                    self._plan.generator, self._failure.seed, _MORE_SEEDS, _MORE_SEEDS_SECONDS
                )

    def _reference_seconds(self) -> float:
        reference = self._plan.cast.reference
        if not reference or self._plan.cast.interactor:
            return self._plan.cast.solution.limits.cpu_seconds
        with reference.open_fresh() as runner:
            return runner.run_one(Request(self._original, self._failure.seed)).cpu_seconds

    def _shrink(self, cast: Cast, samples: list[bytes], fresh: bool) -> Shrunk:
        with closing(CandidateJudge(cast, self._failure.seed, self._is_same, fresh=fresh)) as judge:
            if not (cast.validator or self._shape):
                judge.watch_reference([self._original, *samples])

            def first_failing(inputs: Sequence[bytes]) -> int | None:
                if time.monotonic() > self._next_tick:
                    self._next_tick = time.monotonic() + _TICK_SECONDS
                    self._on_event(replace(self._progress, runs=judge.runs))
                return judge.first_failing(inputs)

            return shrink_input(
                self._original,
                samples,
                first_failing,
                shape=self._shape,
                validated=bool(cast.validator),
                more_inputs=self._more_inputs(),
                on_smaller=self._note_smaller,
            )

    def _note_smaller(self, tokens: int) -> None:
        self._progress = replace(self._progress, tokens=tokens)

    def _confirmed(self, shrunk: Shrunk) -> Failure | None:
        request = Request(shrunk.data, self._failure.seed)
        may_repeat = self._failure.flaky and not self._failure.outcome.run.exceeded
        with Bench(self._plan.cast, fresh=True) as bench:
            for tries in range(_TRIES_OF_A_FLAKY_FAILURE if may_repeat else 1):
                [outcome] = bench.judge([request])
                if isinstance(outcome, Outcome) and self._is_same(outcome):
                    flaky = tries > 0 or failure_of(bench, request, outcome).flaky
                    shrinkage = self._shrinkage(shrunk)
                    return replace(
                        self._failure, input=shrunk.data, outcome=outcome, flaky=flaky, shrinkage=shrinkage
                    )
        return None

    def _shrinkage(self, shrunk: Shrunk) -> Shrinkage:
        if validator := self._plan.cast.validator:
            return Shrinkage(self._original, Validity.VALIDATED, validator.program.name)
        if self._shape:
            return Shrinkage(self._original, Validity.VALIDATED, self._shape.source)
        if shrunk.shape:
            return Shrinkage(self._original, Validity.INFERRED, format_shape(shrunk.shape))
        return Shrinkage(self._original, Validity.GENERATED)
