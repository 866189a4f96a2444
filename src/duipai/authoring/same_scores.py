"""Compares how a package scores with how the problem that it was made from does."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from duipai.data import digest_of
from duipai.formats.problem import FULL_SCORE, Problem
from duipai.grading.results import CaseResult, JudgeResult
from duipai.grading.score import score
from duipai.i18n import _
from duipai.model import Verdict
from duipai.units import format_points

_ROUNDING = 1 + 1e-6  # points, since most judges take only whole ones
_MOST_TESTS_TRIED = 100
_PASSED, _FAILED = CaseResult("", Verdict.AC, 1), CaseResult("", Verdict.WA, 0)
_HALF_RIGHT = CaseResult("", Verdict.WA, 0.5)


class InputScorer:
    """Scores a problem from results that are known by their inputs, since a package renames its tests."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.inputs = [digest_of(test.input) for test in problem.tests]

    def score(self, results: Mapping[int, CaseResult]) -> JudgeResult:
        """Score these results, in which a test that has none is taken to pass."""
        tests = zip(self._problem.tests, self.inputs, strict=True)
        return score(self._problem, [replace(results.get(key, _PASSED), name=t.name) for t, key in tests])


def out_of_100(result: JudgeResult) -> float:
    return FULL_SCORE * result.score / (result.full_score or 1)


def score_change(
    original: Problem,
    packaged: Problem,
    solutions: Mapping[str, Mapping[int, CaseResult]],
    *,
    has_partial_points: bool,
) -> str | None:
    """Return a note on the first solution, real or imagined, whose score the package changes."""
    scorers = InputScorer(original), InputScorer(packaged)
    for name, results in (*solutions.items(), *_imagined(original, has_partial_points)):
        before, after = (out_of_100(scorer.score(results)) for scorer in scorers)
        if abs(after - before) > _ROUNDING:
            note = _("The package scores differently: {solution} gets {after} out of 100, and not {before}.")
            return note.format(solution=name, after=format_points(after), before=format_points(before))
    return None


def _imagined(problem: Problem, has_partial_points: bool) -> Iterator[tuple[str, dict[int, CaseResult]]]:
    """Yield solutions that are right on all tests but one, each with its description."""
    faults = {_("a solution that fails only test {name}"): _FAILED}
    if has_partial_points:
        faults[_("a solution that is half right on test {name}")] = _HALF_RIGHT
    ends = [subtask.tests[k] for k in (0, -1) for subtask in problem.subtasks]
    for test in ends[:_MOST_TESTS_TRIED]:
        key = digest_of(test.input)
        for description, result in faults.items():
            yield description.format(name=test.name), {key: result}
