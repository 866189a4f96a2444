"""Shrinks a confirmed failure with the real programs, and confirms the result in its turn."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from duipai.data import MOST_BYTES_HELD, is_blank
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.inputs.source import EmptyInputs, draw_inputs, draw_samples
from duipai.judging.judge import Judge
from duipai.judging.model import Outcome
from duipai.judging.programs import Programs
from duipai.model import Request, Role
from duipai.search.candidates import CandidateJudge, IsSame, hurried, same_kind_as
from duipai.search.confirm import failure_of
from duipai.search.context import Context
from duipai.search.results import Failure, Shrinkage, Shrinking, Validity
from duipai.shapes.read import violation_of
from duipai.shapes.write import format_shape
from duipai.shrinking.shrink import Ending, Shrunk, shrink_input
from duipai.units import format_bytes

_TICK_SECONDS = 0.1
_MORE_SEEDS, _MORE_SEEDS_SECONDS = 20_000, 3.0
_TRIES_OF_A_FLAKY_FAILURE = 20


def shrink_failure(context: Context, failure: Failure, is_same: IsSame | None = None) -> tuple[Failure, bool]:
    """The failure on as small an input as can be found, and whether Ctrl-C cut the work short.

    `is_same` says which outcomes show the failure; by default, those of its kind.
    """
    if not isinstance(failure.input, bytes):
        note = _("The input was not shrunk, since it is larger than {size}.")
        context.notes.append(note.format(size=format_bytes(MOST_BYTES_HELD)))
        return failure, False
    if is_blank(failure.input):
        return failure, False
    job = _Job(context, failure, failure.input, is_same or same_kind_as(failure.outcome))
    try:
        return job.run(context.notes)
    except KeyboardInterrupt:
        return failure, True


class _Job:
    def __init__(self, context: Context, failure: Failure, original: bytes, is_same: IsSame) -> None:
        self._programs, self._source = context.programs, context.source
        self._failure, self._original = failure, original
        self._on_event, self._is_same = context.on_event, is_same
        workspace = context.workspace
        self._is_shape_certain = workspace.shape_is_certain
        # A generator shows rules that a partly read statement lacks.
        shape = (
            workspace.shape if workspace.shape_is_certain or Role.GENERATOR not in workspace.roles else None
        )
        self._shape = shape if shape and not violation_of(shape, original) else None
        self._progress = Shrinking(*[len(original.split())] * 2)
        self._next_tick = 0.0

    def run(self, notes: list[str]) -> tuple[Failure, bool]:
        self._on_event(self._progress)
        samples = self._samples()
        programs = self._programs
        # A short limit or a resident process can show a failure that is not there. Then do without both.
        for fresh in (False, True):
            judges = (
                programs if fresh else hurried(programs, self._failure.outcome, self._reference_seconds())
            )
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
        if not (self._shape or isinstance(self._source, EmptyInputs)):
            with suppress(BrokenProgramError):  # the failure in hand matters more
                return draw_samples(self._source, self._failure.seed)
        return []

    def _more_inputs(self) -> Iterator[bytes]:
        if not isinstance(self._source, EmptyInputs):
            with suppress(BrokenProgramError):
                yield from draw_inputs(self._source, self._failure.seed, _MORE_SEEDS, _MORE_SEEDS_SECONDS)

    def _reference_seconds(self) -> float:
        reference = self._programs.reference
        if not reference or self._programs.interactor:
            return self._programs.solution.limits.cpu_seconds
        with reference.open_fresh() as runner:
            return runner.run_one(Request(self._original, self._failure.seed)).cpu_seconds

    def _shrink(self, programs: Programs, samples: list[bytes], fresh: bool) -> Shrunk:
        with closing(CandidateJudge(programs, self._failure.seed, self._is_same, fresh=fresh)) as judge:
            if not (programs.validator or self._shape):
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
                validated=bool(programs.validator),
                more_inputs=self._more_inputs(),
                on_smaller=self._note_smaller,
            )

    def _note_smaller(self, tokens: int) -> None:
        self._progress = replace(self._progress, tokens=tokens)

    def _confirmed(self, shrunk: Shrunk) -> Failure | None:
        test = self._failure.test._replace(input=shrunk.data)
        may_repeat = self._failure.flaky and not self._failure.outcome.run.exceeded
        with Judge(self._programs, fresh=True) as judge:
            for tries in range(_TRIES_OF_A_FLAKY_FAILURE if may_repeat else 1):
                outcome = judge.judge_one(self._programs.solution, test)
                if isinstance(outcome, Outcome) and self._is_same(outcome):
                    flaky = tries > 0 or failure_of(judge, test, outcome).flaky
                    shrinkage = self._shrinkage(shrunk)
                    return replace(
                        self._failure, test=test, outcome=outcome, flaky=flaky, shrinkage=shrinkage
                    )
        return None

    def _shrinkage(self, shrunk: Shrunk) -> Shrinkage:
        if validator := self._programs.validator:
            return Shrinkage(self._original, Validity.VALIDATED, validator.program.name)
        if self._shape and self._is_shape_certain:
            return Shrinkage(self._original, Validity.VALIDATED, self._shape.source)
        if shrunk.shape:
            return Shrinkage(self._original, Validity.INFERRED, format_shape(shrunk.shape))
        return Shrinkage(self._original, Validity.GENERATED)
