"""Shrinks a confirmed failure with the real programs, and confirms the result in its turn."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from threading import Event
from typing import NamedTuple

from duipai.audit.faults import fault_in
from duipai.audit.probe import Checks
from duipai.data import MOST_BYTES_HELD, is_blank
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.inputs.source import EmptyInputs, draw_inputs, draw_samples
from duipai.judging.judge import Judge
from duipai.judging.model import Origin, Outcome
from duipai.model import Request, Role, Verdict
from duipai.processes.threads import thread_pool
from duipai.runners.ladder import Ladder
from duipai.search.candidates import CandidateJudge, IsSame, hurried, same_kind_as
from duipai.search.confirm import failure_of, outcome_of
from duipai.search.context import Context
from duipai.search.explorer import programs_behind
from duipai.search.hidden_rules import safer_input
from duipai.search.results import Failure, Shrinkage, Shrinking, Validity
from duipai.shapes.model import Shape
from duipai.shapes.read import violation_of
from duipai.shapes.write import format_shape
from duipai.shrinking.gate import FirstFailing
from duipai.shrinking.shrink import SECONDS, ShrinkEnding, Shrunk, shrink_input
from duipai.units import format_bytes

_TICK_SECONDS = 0.1
_MORE_SEEDS, _MORE_SEEDS_SECONDS = 20_000, 3.0
_TRIES_OF_A_FLAKY_FAILURE = 20
_LARGE_BYTES, _LARGE_SECONDS = 64 << 10, 4.0  # a made-up input this large was needed for its size


class Terms(NamedTuple):
    """What a smaller input is held to, where that differs from the usual."""

    shape: Shape | None = None  # usually the problem's, or else one that is learned
    admits: Callable[[bytes], bool] = lambda _data: True
    seconds: float = SECONDS
    is_same: IsSame | None = None  # usually any outcome of the failure's kind will do


def shrink_failure(context: Context, failure: Failure, terms: Terms = Terms()) -> tuple[Failure, bool]:  # noqa: B008
    """Return the failure on as small an input as can be found, and whether Ctrl-C cut the work short."""
    if not isinstance(failure.input, bytes):
        note = _("The input was not shrunk, since it is larger than {size}.")
        context.notes.append(note.format(size=format_bytes(MOST_BYTES_HELD)))
        return failure, False
    is_large = failure.origin is Origin.EXPLORED and len(failure.input) > _LARGE_BYTES
    # Shrunk until it barely passes the limit, a slow input would show less than it does now.
    if is_blank(failure.input) or (is_large and failure.outcome.verdict is Verdict.TLE):
        return failure, False
    if is_large:
        terms = terms._replace(seconds=min(terms.seconds, _LARGE_SECONDS))
    guessed, admits = context.workspace.guessed_sizes_in, terms.admits
    if failure.test.legal and not (context.programs.validator or guessed(failure.input)):
        terms = terms._replace(admits=lambda data: admits(data) and not guessed(data))
    context = replace(context, programs=programs_behind(failure.outcome, context.programs))
    stop = Event()
    try:
        with ExitStack() as stack:
            if failure.outcome.verdict is Verdict.UB:
                checked = stack.enter_context(closing(Checks.of(context.workspace, Role.SOLUTION))).ladder()
                return shrink_undefined(context, failure, checked, terms) if checked else (failure, False)
            reference = stack.enter_context(closing(Checks.of(context.workspace, Role.REFERENCE, stop)))
            if failure.outcome.verdict is Verdict.WA:
                stack.enter_context(thread_pool(1, stop)).submit(reference.build)
            return _Job(context, failure, failure.input, terms, reference).run(
                [] if is_large else context.notes
            )
    except KeyboardInterrupt:
        return failure, True


def shrink_undefined(
    context: Context,
    failure: Failure,
    checked: Ladder,
    terms: Terms = Terms(),  # noqa: B008
) -> tuple[Failure, bool]:
    """Shrink an input on which this checked build reports a fault. The outcome is the plain solution's."""
    with_checks = context.programs.with_role(Role.SOLUTION, checked)
    outcome = outcome_of(with_checks, failure.test)
    if not (outcome and (fault := fault_in(outcome.run))):
        return failure, False
    terms = terms._replace(is_same=lambda other: fault.is_like(fault_in(other.run)))
    smaller, interrupted = shrink_failure(
        replace(context, programs=with_checks, notes=[]), replace(failure, outcome=outcome), terms
    )
    plain = outcome_of(context.programs, smaller.test) or failure.outcome
    return replace(smaller, outcome=plain._replace(verdict=Verdict.UB), flaky=False), interrupted


class _Job:
    """Shrinks one failure, with fast runners first and with fresh processes if those mislead."""

    def __init__(
        self, context: Context, failure: Failure, original: bytes, terms: Terms, reference: Checks
    ) -> None:
        self._programs, self._source, self._on_event = context.programs, context.source, context.on_event
        self._failure, self._original, self._terms, self._reference = failure, original, terms, reference
        self._is_same = terms.is_same or same_kind_as(failure.outcome)
        workspace = context.workspace
        # A generator shows rules that a partly read statement lacks.
        is_trusted = workspace.shape_is_certain or Role.GENERATOR not in workspace.roles
        shape = terms.shape or (workspace.shape if is_trusted else None)
        self._shape = shape if shape and not violation_of(shape, original) else None
        self._is_shape_certain = bool(self._shape and not terms.shape and workspace.shape_is_certain)
        self._surveyor = None if self._is_shape_certain or self._programs.validator else context.surveyor
        self._guards_reference = False
        self._progress = Shrinking(*[len(original.split())] * 2)
        self._next_tick = 0.0

    def run(self, notes: list[str]) -> tuple[Failure, bool]:
        self._on_event(self._progress)
        if self._surveyor and self._surveyor.may_hide_rules:
            self._surveyor.start()
        samples = self._samples()
        # A short limit or a resident process can show a failure that is not there. Then do without both.
        for fresh in (False, True):
            shrunk, is_lowered = self._shrink(samples, fresh)
            if shrunk.ending is not ShrinkEnding.INTERRUPTED and self._misled_by_reference(shrunk.data):
                self._guards_reference = True
                shrunk, is_lowered = self._shrink(samples, fresh)
            interrupted = shrunk.ending is ShrinkEnding.INTERRUPTED
            if shrunk.data == self._original:
                break
            if smaller := self._confirmed(shrunk.data, self._shrinkage(shrunk, is_lowered)):
                if shrunk.ending is ShrinkEnding.OUT_OF_TIME:
                    notes.append(
                        _("Shrinking ran out of time. Run duipai shrink on the saved input to go on.")
                    )
                return smaller, interrupted
            if interrupted:
                break
        return self._failure, interrupted

    def _misled_by_reference(self, data: bytes) -> bool:
        """Tell whether the reference is at fault on the small input only.

        Checking each candidate costs more.
        """
        if self._failure.outcome.verdict is not Verdict.WA or data == self._original:
            return False
        return self._faults_reference(data) and not self._faults_reference(self._original)

    def _faults_reference(self, data: bytes) -> bool:
        return self._reference.examine(Request(data, self._failure.seed)) is not None

    def _admits(self, data: bytes) -> bool:
        return self._terms.admits(data) and not (self._guards_reference and self._faults_reference(data))

    def _samples(self) -> list[bytes]:
        if not (self._shape or isinstance(self._source, EmptyInputs)):
            with suppress(BrokenProgramError):  # the failure in hand matters more
                return draw_samples(self._source, self._failure.seed)
        return []

    def _more_inputs(self) -> Iterator[bytes]:
        if not isinstance(self._source, EmptyInputs):
            with suppress(BrokenProgramError):
                yield from draw_inputs(self._source, self._failure.seed, _MORE_SEEDS, _MORE_SEEDS_SECONDS)

    def _shrink(self, samples: list[bytes], fresh: bool) -> tuple[Shrunk, bool]:
        """Return the result, and whether it is the lowered generator's."""
        programs, failure = self._programs, self._failure
        programs = programs if fresh else hurried(programs, failure.test, failure.outcome)
        judge = CandidateJudge(programs, failure.seed, self._is_same, self._admits, fresh=fresh)
        with closing(judge):
            if not (programs.validator or self._shape):
                judge.watch_reference([self._original, *samples])

            def first_failing(inputs: Sequence[bytes]) -> int | None:
                if time.monotonic() > self._next_tick:
                    self._next_tick = time.monotonic() + _TICK_SECONDS
                    self._on_event(replace(self._progress, runs=judge.runs))
                return judge.first_failing(inputs)

            shrunk = shrink_input(
                self._original,
                samples,
                first_failing,
                shape=self._shape,
                validated=bool(programs.validator),
                more_inputs=self._more_inputs(),
                on_smaller=self._note_smaller,
                seconds=self._terms.seconds,
            )
            try:
                safer = self._safer_than(shrunk, first_failing)
            except KeyboardInterrupt:
                return replace(shrunk, ending=ShrinkEnding.INTERRUPTED), False
            return (replace(shrunk, data=safer), True) if safer else (shrunk, False)

    def _safer_than(self, shrunk: Shrunk, first_failing: FirstFailing) -> bytes | None:
        surveyor = self._surveyor
        if (
            not surveyor
            or shrunk.ending is ShrinkEnding.INTERRUPTED
            or (shrunk.shape and not surveyor.may_hide_rules)
        ):
            return None
        samples, lowered, _learned = surveyor.result()
        return safer_input(shrunk, self._original, {*lowered, *samples}, first_failing)

    def _note_smaller(self, tokens: int) -> None:
        self._progress = replace(self._progress, tokens=tokens)

    def _confirmed(self, data: bytes, shrinkage: Shrinkage) -> Failure | None:
        test = self._failure.test._replace(input=data)
        may_repeat = self._failure.flaky and not self._failure.outcome.run.exceeded
        with Judge(self._programs, fresh=True) as judge:
            for tries in range(_TRIES_OF_A_FLAKY_FAILURE if may_repeat else 1):
                outcome = judge.judge_one(self._programs.solution, test)
                if isinstance(outcome, Outcome) and self._is_same(outcome):
                    flaky = tries > 0 or failure_of(judge, test, outcome).flaky
                    return replace(
                        self._failure, test=test, outcome=outcome, flaky=flaky, shrinkage=shrinkage
                    )
        return None

    def _shrinkage(self, shrunk: Shrunk, is_lowered: bool) -> Shrinkage:
        if is_lowered:
            return Shrinkage(self._original, Validity.LOWERED)
        if validator := self._programs.validator:
            return Shrinkage(self._original, Validity.VALIDATED, validator.program.name)
        if self._shape and self._is_shape_certain:
            return Shrinkage(self._original, Validity.VALIDATED, self._shape.source)
        if shrunk.shape:
            return Shrinkage(self._original, Validity.INFERRED, format_shape(shrunk.shape))
        return Shrinkage(self._original, Validity.GENERATED)
