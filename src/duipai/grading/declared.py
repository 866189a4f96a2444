"""Compares a solution's results with what is declared about it."""

from collections.abc import Iterable, Iterator

from duipai.formats.expectations import FAILURES, Expectation
from duipai.grading.results import JudgeResult
from duipai.i18n import _, said_of
from duipai.model import Verdict
from duipai.text import listed
from duipai.units import format_points

_SCORE_SLACK = 0.005  # a declared score is written with two decimals


def differences(expectations: Iterable[Expectation], result: JudgeResult) -> tuple[str, ...]:
    """Return a sentence for each way in which the result is not as declared."""
    expectations = list(expectations)
    if result.verdict is Verdict.CE:
        is_declared = any(Verdict.CE in each.overall for each in expectations)
        return () if is_declared else (_("It does not compile."),)
    found = (
        text for each in expectations for text in (*_in_verdicts(each, result), *_in_points(each, result))
    )
    return tuple(dict.fromkeys(found))


def _in_verdicts(expected: Expectation, result: JudgeResult) -> Iterator[str]:
    tests = [test for test in result.tests if expected.tests is None or test.name in expected.tests]
    if expected.overall and result.verdict not in expected.overall:
        message = _("It gets {verdict}, and should get {wanted}.")
        yield message.format(verdict=result.verdict, wanted=_either(expected.overall))
    if strays := [test for test in tests if expected.permitted and test.verdict not in expected.permitted]:
        names = [test.name for test in strays if test.verdict is strays[0].verdict]
        yield _("It gets {verdict} on {names}.").format(verdict=strays[0].verdict, names=listed(names, 3))
    if expected.required and tests and expected.required.isdisjoint(test.verdict for test in tests):
        wanted = "" if expected.required >= FAILURES else _either(expected.required)
        said = _("It never gets {wanted}.").format(wanted=wanted) if wanted else _("It fails no test.")
        yield said if expected.tests is None else said_of(listed([test.name for test in tests], 3), said)
    if expected.message and not any(expected.message in test.message for test in tests):
        yield _('The checker never says "{text}".').format(text=expected.message)


def _in_points(expected: Expectation, result: JudgeResult) -> Iterator[str]:
    score, names = result.score, expected.tests
    if names is not None:
        score = sum(each.score for each in result.subtasks if names.issuperset(t.name for t in each.tests))
    if expected.score and not expected.score[0] - _SCORE_SLACK <= score <= expected.score[1] + _SCORE_SLACK:
        wanted = "..".join(map(format_points, dict.fromkeys(expected.score)))
        yield _("It scores {score}, and should score {wanted}.").format(
            score=format_points(score), wanted=wanted
        )
    if expected.loses_points and result.score >= result.full_score:
        yield _("It gets the full score.")
    if expected.passed_subtasks is not None:
        passed = [each.name for each in result.subtasks if each.verdict is Verdict.AC and not each.blocked_by]
        if extra := [name for name in passed if name not in expected.passed_subtasks]:
            yield _("It also passes subtask {names}.").format(names=listed(extra))
        if lost := sorted(expected.passed_subtasks.difference(passed)):
            yield _("It does not pass subtask {names}.").format(names=listed(lost))


def _either(verdicts: frozenset[Verdict]) -> str:
    return "/".join(verdict for verdict in Verdict if verdict in verdicts)
