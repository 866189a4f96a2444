"""Inputs through validator, reference, solution and checker, a batch at a time."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from threading import Event
from typing import Self

from duipai.data import Data, bytes_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.judging.cast import Cast
from duipai.judging.checkers import Case, CheckerProgram, open_checker
from duipai.judging.outcomes import Breakdown, Outcome, passed
from duipai.judging.rulings import ACCEPTED, Ruling
from duipai.judging.verdicts import broken_by, rejected_by, verdict_of
from duipai.model import Request, Role, Run, Verdict
from duipai.runners.base import Runner
from duipai.runners.ladder import Ladder


class Bench:
    """For one thread. With `fresh`, each run is a new process, and so the truth."""

    def __init__(
        self,
        cast: Cast,
        stop: Event | None = None,
        *,
        fresh: bool = False,
        on_turn: Callable[[Role], None] = lambda _role: None,
    ) -> None:
        self.cast, self._on_turn = cast, on_turn
        self._closing = ExitStack()

        def opened(ladder: Ladder) -> Runner:
            runner: Runner = ladder.open_fresh(stop) if fresh else ladder.open(stop)
            self._closing.callback(runner.close)
            return runner

        self.solution = opened(cast.solution)
        self.reference = opened(cast.reference) if cast.reference else None
        self.validator = opened(cast.validator) if cast.validator else None
        self._checking = self._closing.enter_context(
            closing(open_checker(cast.checker, stop, fast=not fresh))
        )
        self._playing = None
        if cast.interactor:
            from duipai.judging.playing import Playing

            has_program = isinstance(cast.checker, CheckerProgram)
            self._playing = Playing(cast.interactor, self._checking if has_program else None, stop)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._closing.close()

    def judge(self, requests: Sequence[Request]) -> list[Outcome | Breakdown]:
        """A result for each request up to the first that does not pass."""
        shapely, misshapen = self._check_shape(requests)
        legal, illegal = self._validate(shapely)
        answers, broken = self._answer(legal)
        results = self.judge_against(legal[: len(answers)], answers)
        breakdown = broken or illegal or misshapen
        return [*results, breakdown] if breakdown and (not results or passed(results[-1])) else results

    def judge_against(
        self, requests: Sequence[Request], answers: Sequence[Data | None], test_seed: int | None = None
    ) -> list[Outcome | Breakdown]:
        """The same, where the answers are known. An interactor draws for `test_seed`, if that is given."""
        self._on_turn(Role.SOLUTION)
        if self._playing:
            return self._playing.judge(self.cast.solution, requests, answers, test_seed)
        runs = self.solution.run(requests, until_failure=True)
        ended_badly = runs.pop() if runs and not runs[-1].clean else None
        results: list[Outcome | Breakdown] = []
        for run, answer, ruling in zip(runs, answers, self.check(requests, runs, answers), strict=False):
            if isinstance(ruling, BrokenProgramError):
                return [*results, Breakdown(Role.CHECKER, ruling)]
            if not ruling.accepted:
                return [*results, Outcome(Verdict.WA, run, answer, ruling)]
            results.append(Outcome(Verdict.AC, run, answer, ruling))
        if ended_badly and (verdict := verdict_of(ended_badly)):
            results.append(Outcome(verdict, ended_badly, answers[len(runs)]))
        return results

    def check(
        self, requests: Sequence[Request], runs: Sequence[Run], answers: Sequence[Data | None]
    ) -> Sequence[Ruling | BrokenProgramError]:
        cases = zip(requests, runs, answers, strict=False)
        if isinstance(self.cast.checker, CheckerProgram):
            self._on_turn(Role.CHECKER)
            return self._checking.check(
                [Case(request.input, run.output, answer) for request, run, answer in cases]
            )
        # Nearly always the two are the same bytes, or there is no answer to compare with.
        return [
            ACCEPTED
            if answer is None or answer == run.output
            else self._checking.check([Case(request.input, run.output, answer)])[0]
            for request, run, answer in cases
        ]

    def _check_shape(self, requests: Sequence[Request]) -> tuple[Sequence[Request], Breakdown | None]:
        if shape := self.cast.shape:
            from duipai.shapes.read import violation_of

            for position, request in enumerate(requests):
                if violation := violation_of(shape, bytes_of(request.input)):
                    error = BrokenProgramError(
                        _("The input does not fit {name}.").format(name=shape.source),
                        _("Mend the generator, or the shape if the statement allows this input."),
                        violation,
                    )
                    return requests[:position], Breakdown(Role.GENERATOR, error)
        return requests, None

    def _validate(self, requests: Sequence[Request]) -> tuple[Sequence[Request], Breakdown | None]:
        if not (self.validator and self.cast.validator and requests):
            return requests, None
        self._on_turn(Role.VALIDATOR)
        runs = self.validator.run(requests, until_failure=True)
        if runs[-1].clean:
            return requests, None
        program, limits = self.cast.validator.program, self.cast.validator.limits
        if runs[-1].exceeded:
            breakdown = Breakdown(Role.VALIDATOR, broken_by(Role.VALIDATOR, program.name, runs[-1], limits))
        else:
            breakdown = Breakdown(Role.GENERATOR, rejected_by(program.name, runs[-1]))
        return requests[: len(runs) - 1], breakdown

    def _answer(self, requests: Sequence[Request]) -> tuple[Sequence[Data | None], Breakdown | None]:
        if not (self.reference and self.cast.reference and requests):
            return [None] * len(requests), None
        self._on_turn(Role.REFERENCE)
        if self._playing:
            return self._playing.answer(self.cast.reference, requests)
        cache = self.cast.answers
        runs = (
            cache.run(self.reference, requests) if cache else self.reference.run(requests, until_failure=True)
        )
        if runs[-1].clean:
            return [run.output for run in runs], None
        last, reference = runs.pop(), self.cast.reference
        error = broken_by(Role.REFERENCE, reference.program.name, last, reference.limits)
        return [run.output for run in runs], Breakdown(Role.REFERENCE, error, last)
