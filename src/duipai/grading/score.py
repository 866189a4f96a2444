"""From the result of each test to the verdict and the score that the problem's own judge would give."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from duipai.formats.problem import Aggregation, Problem, Rules, Subtask
from duipai.grading.results import CaseResult, JudgeResult, SubtaskResult
from duipai.model import Verdict

_DIGITS = 6  # three thirds of 100 are 100


def score(problem: Problem, results: Sequence[CaseResult]) -> JudgeResult:
    """There is a result for each of the problem's tests, in order."""
    rules, remaining = problem.rules, iter(results)
    subtasks = [_scored(s, tuple(islice(remaining, len(s.tests))), rules) for s in problem.subtasks]
    failed = {subtask.name for subtask in subtasks if subtask.verdict is not Verdict.AC and subtask.counted}
    for position, subtask in enumerate(problem.subtasks):
        if blocked_by := tuple(name for name in subtask.needs if name in failed):
            failed.add(subtask.name)
            subtasks[position] = replace(subtasks[position], score=0, counted=0, blocked_by=blocked_by)
    # Subtasks that block each other, or --stop-first, can leave no counted failure to blame.
    counted = [test.verdict for subtask in subtasks for test in subtask.tests[: subtask.counted]]
    complete = counted and Verdict.SKIPPED not in counted
    verdict = _overall(counted if complete else (test.verdict for test in results), rules)
    total = sum(subtask.score for subtask in subtasks)
    if verdict is Verdict.AC and rules.accepted_score is not None:
        total = rules.accepted_score
    full = round(problem.full_score, _DIGITS)
    return JudgeResult(verdict, round(total, _DIGITS), full, tuple(subtasks), problem.notes)


def _scored(subtask: Subtask, results: tuple[CaseResult, ...], rules: Rules) -> SubtaskResult:
    points = subtask.points if subtask.aggregation is Aggregation.MIN else 0
    counted = 0
    for test, result in zip(subtask.tests, results, strict=True):
        if subtask.advisory or (rules.leaves_settled_subtasks and _is_settled(subtask, points)):
            break
        counted += 1
        earned = test.points * result.share
        if rules.whole_points and result.share != 1:
            earned = math.floor(round(earned, _DIGITS))
        points = _combined(subtask.aggregation, points, earned)
        if subtask.stops_at_failure and result.failed:
            break
    verdict = _overall((result.verdict for result in results[: counted or None]), rules)
    full = round(subtask.points, _DIGITS)
    return SubtaskResult(subtask.name, verdict, round(points, _DIGITS), full, results, counted)


def _combined(aggregation: Aggregation, points: float, earned: float) -> float:
    match aggregation:
        case Aggregation.SUM:
            return points + earned
        case Aggregation.MIN:
            return min(points, earned)
        case Aggregation.MAX:
            return max(points, earned)


def _is_settled(subtask: Subtask, points: float) -> bool:
    return points == {Aggregation.MIN: 0, Aggregation.MAX: subtask.points}.get(subtask.aggregation)


def _overall(verdicts: Iterable[Verdict], rules: Rules) -> Verdict:
    others = [verdict for verdict in verdicts if verdict is not Verdict.AC]
    failures = [verdict for verdict in others if verdict is not Verdict.SKIPPED]
    ranked = [verdict for verdict in reversed(rules.ranking) if verdict in failures]
    return [*ranked, *failures, *others, Verdict.AC][0]
