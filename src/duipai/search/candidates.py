"""Whether a candidate still shows the failure that is being shrunk."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from duipai.comparing.comparison import Comparison
from duipai.comparing.named import TOKENS
from duipai.comparing.tolerance import Tolerance
from duipai.comparing.whitespace import Spacing
from duipai.judging.judge import Judge
from duipai.judging.model import Outcome, Test
from duipai.judging.programs import Programs
from duipai.model import Request, Role, Verdict
from duipai.runners.ladder import Ladder
from duipai.search.habits import Habits

IsSame = Callable[[Outcome], bool]

_LENIENT = (
    TOKENS,
    *(
        Comparison("lenient", Spacing.TOKENS, Tolerance(error, error, exact_integers=True), ignore_case=True)
        for error in (1e-6, 1e-3)
    ),
)
_LEAST_SECONDS = 0.03
_LEAST_REFERENCE_SECONDS = 0.25
_EXCEPTION = re.compile(rb"\b\w*(?:Error|Exception)\b")


def same_kind_as(failure: Outcome) -> IsSame:
    """Return a test for the same verdict, the same kind of crash, and a difference that is no milder."""

    def kind(outcome: Outcome) -> object:
        run = outcome.run
        crash = (run.crash, run.exit_code, _EXCEPTION.findall(run.errors)[-1:])
        return crash if outcome.verdict is Verdict.RE else outcome.verdict

    wanted, severity = kind(failure), _severity(failure)
    return lambda outcome: kind(outcome) == wanted and _severity(outcome) >= severity


def _severity(outcome: Outcome) -> int:
    """Return how many ever more lenient comparisons still reject the output."""
    if not (outcome.ruling and outcome.ruling.difference) or outcome.answer is None:
        return 0
    return sum(bool(each.first_difference(outcome.answer, outcome.run.output)) for each in _LENIENT)


def hurried(programs: Programs, test: Test, failure: Outcome) -> Programs:
    """Return the programs with limits to suit small inputs, so that one that hangs costs little."""

    def limited(ladder: Ladder, seconds: float) -> Ladder:
        return ladder.hurried(seconds + ladder.program.runtime.start_seconds)

    needed = 0 if failure.verdict in (Verdict.TLE, Verdict.ILE) else 3 * failure.run.cpu_seconds
    reference = programs.reference and limited(
        programs.reference, _LEAST_REFERENCE_SECONDS + 3 * _reference_seconds(programs, test)
    )
    solution = limited(programs.solution, _LEAST_SECONDS + needed)
    return programs.with_role(Role.SOLUTION, solution).with_role(Role.REFERENCE, reference)


def _reference_seconds(programs: Programs, test: Test) -> float:
    if not programs.reference or programs.interactor:
        return programs.solution.limits.cpu_seconds
    with programs.reference.open_fresh() as runner:
        return runner.run_one(test.request).cpu_seconds


class CandidateJudge:
    """Runs candidates with the failure's own seed, so that a solution that uses chance repeats itself."""

    def __init__(
        self,
        programs: Programs,
        seed: int,
        is_same: IsSame,
        admits: Callable[[bytes], bool] = lambda _data: True,
        *,
        fresh: bool = False,
    ) -> None:
        self._seed, self._is_same, self._admits = seed, is_same, admits
        # The validator is slow and nearly always agrees, so it only sees what has already failed.
        self._programs = replace(programs.without_validation(), answers=None)
        self._judge = Judge(self._programs, fresh=fresh)
        self._validator = programs.validator.open() if programs.validator else None
        self._habits: Habits | None = None
        self.runs = 0

    def close(self) -> None:
        self._judge.close()
        if self._validator:
            self._validator.close()

    def watch_reference(self, legal: Iterable[bytes]) -> None:
        if (reference := self._programs.reference) and not self._programs.interactor:
            self._habits = Habits(self._judge.runner_of(reference), self._seed, legal)

    def first_failing(self, inputs: Sequence[bytes]) -> int | None:
        done = 0
        while done < len(inputs):
            tests = [Test(data, self._seed) for data in inputs[done:]]
            for result in self._judge.judge(self._programs.solution, tests):
                self.runs += 1
                if (
                    isinstance(result, Outcome)
                    and self._is_same(result)
                    and self._is_legal(inputs[done], result)
                ):
                    return done
                done += 1
        return None

    def _is_legal(self, data: bytes, outcome: Outcome) -> bool:
        if not self._admits(data):
            return False
        if self._validator:
            return self._validator.run([Request(data, self._seed)])[0].clean
        return not self._habits or outcome.answer is None or self._habits.kept_on(data, outcome.answer)
