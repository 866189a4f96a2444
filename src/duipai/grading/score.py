"""Turns the tests' results into the verdict and the score that the problem's own judge would give."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from duipai.formats.problem import Aggregation, Dependence, Problem, Rules, Subtask
from duipai.grading.results import CaseResult, JudgeResult, SubtaskResult
from duipai.model import Verdict

_DIGITS = 6  # three thirds of 100 are 100


def score(problem: Problem, results: Sequence[CaseResult]) -> JudgeResult:
    """Score a solution, given its result on each of the problem's tests, in order."""
    rules, remaining = problem.rules, iter(results)
    subtasks = [_scored(s, tuple(islice(remaining, len(s.tests))), rules) for s in problem.subtasks]
    by_name = {result.name: result for result in subtasks}
    for position, subtask in enumerate(problem.subtasks):
        needed = [by_name[name] for name in subtask.needs if name in by_name]
        subtasks[position] = by_name[subtask.name] = _given(needed, subtasks[position], subtask.dependence)
    # Subtasks that block each other, or --stop-first, can leave no counted failure to blame.
    counted = [test.verdict for subtask in subtasks for test in subtask.tests[: subtask.counted]]
    complete = counted and Verdict.SKIPPED not in counted
    verdict = _overall(counted if complete else (test.verdict for test in results), rules)
    pairs = zip(problem.subtasks, subtasks, strict=True)
    failed = [subtask for subtask, result in pairs if _has_failed(result)]
    total = sum(subtask.score for subtask in subtasks)
    # Failing only tests that carry a penalty still counts as passing all the others.
    if rules.accepted_score is not None and all(subtask.penalty for subtask in failed):
        total = rules.accepted_score
    total -= sum(subtask.penalty for subtask in failed)
    full = round(problem.full_score, _DIGITS)
    return JudgeResult(verdict, round(total, _DIGITS), full, tuple(subtasks), problem.notes)


def _given(needed: Sequence[SubtaskResult], result: SubtaskResult, dependence: Dependence) -> SubtaskResult:
    """Cut a subtask's score down to what the results of the subtasks that it needs allow."""
    short = [other for other in needed if other.blocked_by or _has_failed(other)]
    if dependence is Dependence.CAPS_SHARE:
        short += [other for other in needed if other.score < other.full_score and other not in short]
    blocking = (other for other in short if dependence is Dependence.ALL_PASSED or not other.score)
    if blocked_by := tuple(other.name for other in blocking):
        return replace(result, score=0, counted=0, blocked_by=blocked_by)
    if dependence is Dependence.CAPS_SHARE and short:
        share = min(other.score / other.full_score for other in short)
        return replace(result, score=min(result.score, math.floor(round(result.full_score * share, _DIGITS))))
    return result


def _has_failed(result: SubtaskResult) -> bool:
    return result.verdict is not Verdict.AC and result.counted > 0


def _scored(subtask: Subtask, results: tuple[CaseResult, ...], rules: Rules) -> SubtaskResult:
    points = 0 if subtask.aggregation in (Aggregation.SUM, Aggregation.MAX) else subtask.points
    counted = 0
    for test, result in zip(subtask.tests, results, strict=True):
        if subtask.advisory or (rules.leaves_settled_subtasks and _is_settled(subtask, points)):
            break
        counted += 1
        earned = test.points * result.share
        if rules.whole_points and result.share != 1:
            earned = math.floor(round(earned, _DIGITS))
        points = _combined(subtask.aggregation, points, earned, result.share)
        if subtask.stops_at_failure and result.failed:
            break
    verdict = _overall((result.verdict for result in results[: counted or None]), rules)
    full = round(subtask.points, _DIGITS)
    return SubtaskResult(subtask.name, verdict, round(points, _DIGITS), full, results, counted)


def _combined(aggregation: Aggregation, points: float, earned: float, share: float) -> float:
    match aggregation:
        case Aggregation.SUM:
            return points + earned
        case Aggregation.MIN:
            return min(points, earned)
        case Aggregation.MAX:
            return max(points, earned)
        case Aggregation.PRODUCT:
            return points * share
        case Aggregation.ALL_OR_NOTHING:
            return points if share >= 1 else 0


def _is_settled(subtask: Subtask, points: float) -> bool:
    return points == {Aggregation.MIN: 0, Aggregation.MAX: subtask.points}.get(subtask.aggregation)


def _overall(verdicts: Iterable[Verdict], rules: Rules) -> Verdict:
    others = [verdict for verdict in verdicts if verdict is not Verdict.AC]
    failures = [verdict for verdict in others if verdict is not Verdict.SKIPPED]
    ranked = [verdict for verdict in reversed(rules.ranking) if verdict in failures]
    return [*ranked, *failures, *others, Verdict.AC][0]
