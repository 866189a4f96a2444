"""Judges inputs that duipai made up.

Nobody vouches for these, so the validator filters them. And a brute force is written for small inputs, so
where it is slow, breaks down or is at fault, the input has no answer and the solution runs alone.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from threading import Event
from typing import NamedTuple

from duipai.audit.findings import Finding, FindingKind
from duipai.audit.probe import Checks
from duipai.audit.tracebacks import exception_in
from duipai.comparing.named import LINES
from duipai.data import Data, head_of, size_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.inputs.source import InputSource, Venture
from duipai.judging.judge import Judge, Result
from duipai.judging.model import Breakdown, Outcome, Test, passed
from duipai.judging.programs import Programs
from duipai.model import Request, Role, Verdict
from duipai.workspace.model import Workspace

# A program is given this much CPU time, on top of three times what it needs for an ordinary input.
_PATIENCE_SECONDS = {Venture.GUESSED: 0.1, Venture.SMALL: 0.1, Venture.LARGE: 0.6}
_ORDINARY_SECONDS = 3.0
_CHECKED_ONE_IN = 16
_WEIGHED_BYTES = 4096
_NEARLY = 0.7


class Tried(NamedTuple):
    """What came of one input."""

    test: Test  # marked as legal if the validator admits it
    result: Result | None  # None if the solution was not run on it
    obstacle: Breakdown | None = None  # why the validator rejects it, or the reference has no answer

    @property
    def fails(self) -> bool:
        return self.result is not None and not passed(self.result)

    @property
    def is_compared(self) -> bool:
        return self.result is not None and self.obstacle is None

    @property
    def is_excused(self) -> bool:
        """Whether the outputs differed on a legal input, but the audit found the reference at fault."""
        obstacle = self.obstacle
        if not (self.test.legal and obstacle and obstacle.culprit is Role.REFERENCE):
            return False
        return bool(obstacle.error.evidence) and not obstacle.run


class Outgrown(NamedTuple):
    """A constant of the reference that some inputs pass."""

    constant: int

    def explains(self, test: Test, outcome: Outcome) -> bool:
        """Tell whether this is a wrong answer whose numbers come near enough to the constant."""
        if outcome.verdict is not Verdict.WA or outcome.answer is None or outcome.played:
            return False
        return max(map(_total_of, (test.input, outcome.answer, outcome.run.output))) >= self.constant - 1


class _Weight(NamedTuple):
    """What makes an input hard for a brute force: the number of its values, and the longest of them."""

    values: float
    digits: int


class Explorer:
    """Judges made-up inputs, and learns which are too hard for the reference. Not thread-safe."""

    def __init__(
        self,
        workspace: Workspace,
        programs: Programs,
        source: InputSource,
        stop: Event | None = None,
        on_turn: Callable[[Role], None] = lambda _role: None,
    ) -> None:
        """`source` is the search's own."""
        self._programs, self._stop, self._on_turn = programs, stop, on_turn
        self._workspace, self._shape, self._source = workspace, workspace.shape, source
        self._closing = ExitStack()
        self._checks = {
            role: self._closing.enter_context(closing(Checks.of(workspace, role, stop)))
            for role in (Role.SOLUTION, Role.REFERENCE)
        }
        self._judges: dict[tuple[Venture, bool], Judge] = {}
        self._too_hard: list[tuple[_Weight, Breakdown]] = []

    def close(self) -> None:
        self._closing.close()

    def judge(
        self, tests: Sequence[Test], venture: Venture, outgrown: Sequence[Outgrown] = ()
    ) -> list[Tried]:
        """Return what came of each test, up to the first that fails and is known to be legal."""
        tried = self._validated(tests)
        for alone in (False, True):
            waiting = [at for at, each in enumerate(tried) if _awaits(each, venture, alone=alone)]
            for at, result in self._results(tried, waiting, venture, alone=alone):
                if not passed(result) and self._rests_on_a_guess(test := tried[at].test):
                    tried[at] = tried[at]._replace(test=test._replace(legal=False))
                tried[at] = self._weighed(tried[at], result, venture, outgrown)
                if tried[at].fails and tried[at].test.legal:
                    del tried[at + 1 :]
                    break
        return tried

    def _rests_on_a_guess(self, test: Test) -> bool:
        return not self._programs.validator and bool(self._workspace.guessed_sizes_in(test.input))

    def _validated(self, tests: Sequence[Test]) -> list[Tried]:
        if not self._programs.validator:
            return [Tried(test, None) for test in tests]
        judge = self._validating
        verdicts = (judge.objection_to(test) for test in tests)
        return [
            Tried(test._replace(legal=True), None, each) for test, each in zip(tests, verdicts, strict=True)
        ]

    def _results(
        self, tried: list[Tried], waiting: list[int], venture: Venture, *, alone: bool
    ) -> Iterator[tuple[int, Result]]:
        while waiting and not (alone and self._programs.interactor):
            if not alone and self._too_hard:
                hopeless = {at: found for at in waiting if (found := self._foreseen(tried[at].test.input))}
                yield from hopeless.items()
                waiting = [at for at in waiting if at not in hopeless]
            judge = self._judge_for(venture, alone=alone)
            results = judge.judge(judge.programs.solution, [tried[at].test for at in waiting])
            yield from zip(waiting, results, strict=False)
            waiting = waiting[len(results) :]

    def _weighed(self, tried: Tried, result: Result, venture: Venture, outgrown: Sequence[Outgrown]) -> Tried:
        """Return the entry with this result, after a look at it with the checks where that is due."""
        test = tried.test
        if isinstance(result, Breakdown):
            if result.culprit is not Role.REFERENCE:
                return tried._replace(result=result if test.legal else None)
            if result.run and result.run.exceeded and not self._foreseen(test.input):
                self._too_hard.append((_weight_of(test.input), result))
            return tried._replace(obstacle=result)
        if any(each.explains(test, result) for each in outgrown):
            error = BrokenProgramError(_("The reference may be wrong on such large values."), "")
            return tried._replace(obstacle=Breakdown(Role.REFERENCE, error))
        if result.verdict is Verdict.WA and not tried.obstacle:
            finding = self._checks[Role.REFERENCE].examine(test.request)
            if finding and finding.place != self._usual_fault:
                return tried._replace(obstacle=_breakdown_of(finding))
        elif passed(result) and _needs_checks(tried, venture):
            finding = self._checks[Role.SOLUTION].examine(test.request)
            if finding and finding.kind is FindingKind.UNDEFINED:
                result = result._replace(verdict=Verdict.UB)
        return tried._replace(result=result)

    def _foreseen(self, data: Data) -> Breakdown | None:
        """Return how the reference ran out of time on an input that was hardly harder, if it has."""
        values, digits = _weight_of(data)
        for hard, breakdown in self._too_hard:
            if values >= _NEARLY * hard.values and digits >= _NEARLY * hard.digits:
                return breakdown
        return None

    @cached_property
    def _validating(self) -> Judge:
        programs = replace(self._programs, shape=None, checker=LINES)
        return self._closing.enter_context(Judge(programs, self._stop, on_turn=self._on_turn))

    @cached_property
    def _ordinary(self) -> Request:
        """An input that the programs were surely written for."""
        if self._shape:
            from duipai.inputs.tiny import tiny_input

            return Request(tiny_input(self._shape, 0) or b"")
        return self._source.make_afresh(range(1)).tests[0].request

    @cached_property
    def _usual_fault(self) -> str | None:
        """Where the reference is at fault even on an ordinary input. Such a fault excuses no difference."""
        finding = self._checks[Role.REFERENCE].examine(self._ordinary)
        return finding.place if finding else None

    def _judge_for(self, venture: Venture, *, alone: bool) -> Judge:
        if (venture, alone) not in self._judges:
            programs = self._programs.without_validation()
            programs = (
                without_reference(programs) if alone else self._hurried(programs, Role.REFERENCE, venture)
            )
            if venture is Venture.GUESSED and not self._programs.validator:  # it may hang on an illegal input
                programs = self._hurried(programs, Role.SOLUTION, venture)
            judge = Judge(programs, self._stop, fresh=venture is Venture.LARGE, on_turn=self._on_turn)
            self._judges[venture, alone] = self._closing.enter_context(judge)
        return self._judges[venture, alone]

    def _hurried(self, programs: Programs, role: Role, venture: Venture) -> Programs:
        if not (ladder := programs.by_role.get(role)):
            return programs
        seconds = programs.solution.limits.cpu_seconds
        if not programs.interactor:
            with ladder.hurried(_ORDINARY_SECONDS).open_fresh(self._stop) as runner:
                run = runner.run_one(self._ordinary)
            usual = ladder.program.runtime.start_seconds if run.exceeded else run.cpu_seconds
            seconds = _PATIENCE_SECONDS[venture] + 3 * usual
        return programs.with_role(role, ladder.hurried(seconds))


def without_reference(programs: Programs) -> Programs:
    """Return the programs for inputs that have no answer. A checker that is used to one is left out too."""
    if not programs.reference:
        return programs
    return replace(programs.with_role(Role.REFERENCE, None), checker=LINES, answers=None)


def programs_behind(outcome: Outcome, programs: Programs) -> Programs:
    """Return the programs that gave this outcome: without the reference, if it had no answer."""
    return without_reference(programs) if outcome.answer is None and not outcome.played else programs


def cause_of(workspace: Workspace, programs: Programs, test: Test, outcome: Outcome) -> Finding | None:
    """Return the line at which the solution goes wrong, if it crashes or has undefined behaviour."""
    if outcome.verdict not in (Verdict.RE, Verdict.UB, Verdict.MLE):
        return None
    with closing(Checks.of(workspace, Role.SOLUTION)) as checks:
        found = checks.examine(test.request)
    return replace(found, request=None) if found else exception_in(outcome.run, programs.solution.program)


def _breakdown_of(finding: Finding) -> Breakdown:
    message = _("The reference {name} has undefined behaviour.").format(name=finding.file)
    return Breakdown(Role.REFERENCE, BrokenProgramError(message, _("Mend it, and run again."), finding.text))


def _awaits(tried: Tried, venture: Venture, *, alone: bool) -> bool:
    """Tell whether the solution is still to run on this input, with the reference or alone."""
    if not (alone and tried.obstacle):
        return not (alone or tried.obstacle)
    culprit, _error, run = tried.obstacle
    # Where an input may be illegal, the reference's failure is one more sign that it is.
    is_credible = tried.test.legal or (venture is not Venture.GUESSED and not (run and run.crash))
    return culprit is Role.REFERENCE and is_credible


def _needs_checks(tried: Tried, venture: Venture) -> bool:
    """Tell whether to run the checks here. The audit takes only small legal inputs with answers."""
    if venture is not Venture.SMALL:
        return venture is Venture.LARGE
    return not (tried.test.legal and not tried.obstacle) and (tried.test.seed or 0) % _CHECKED_ONE_IN == 0


def _total_of(data: Data) -> int:
    """Return about the sum of the sizes of the numbers in a text, plus its length."""
    head = head_of(data, _WEIGHED_BYTES)
    return sum(map(int, re.findall(rb"\d{1,40}", head)), len(head)) * size_of(data) // max(1, len(head))


def _weight_of(data: Data) -> _Weight:
    head = head_of(data, _WEIGHED_BYTES)
    values = re.findall(rb"\d{1,19}|[^\s-]", head)
    return _Weight(len(values) * size_of(data) / max(1, len(head)), max(map(len, values), default=0))
