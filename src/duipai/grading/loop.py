"""The one judging loop."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from threading import Event

from duipai.formats.problem import StoredTest
from duipai.grading.examining import Exam, Examiner
from duipai.grading.parallel import Floor, in_order
from duipai.grading.results import CaseResult
from duipai.model import Verdict

# Programs that share a machine slow each other down, so a time between these shares of the limit is in doubt.
_NEAR, _FAR = 0.8, 1.5
_BUSY = 0.1  # a program that used this share of its limit may have been starved, not idle


def run_tests(
    exam: Exam,
    tests: Sequence[StoredTest],
    jobs: int,
    *,
    stop_first: bool = False,
    on_result: Callable[[CaseResult], None] = lambda _result: None,
    floor: Floor | None = None,
    stop: Event | None = None,
) -> list[CaseResult]:
    """A result for each test, the same at any number of jobs.

    Calls that run side by side share a floor, and an event that calls them off.
    """
    jobs = min(jobs, len(tests)) or 1
    work = partial(_examine_in_company, floor or Floor()) if floor or jobs > 1 else Examiner.examine
    results: list[CaseResult] = []
    has_failed = False
    with in_order(lambda own: Examiner(exam, stop or own), work, tests, jobs) as examined:
        for result in examined:
            on_result(result)
            results.append(result if result.failed and not has_failed else replace(result, evidence=None))
            has_failed |= result.failed
            if has_failed and stop_first:
                break
    return results + skipped(tests[len(results) :])


def skipped(tests: Sequence[StoredTest]) -> list[CaseResult]:
    return [CaseResult(test.name, Verdict.SKIPPED) for test in tests]


def _examine_in_company(floor: Floor, examiner: Examiner, test: StoredTest) -> CaseResult:
    with floor.taken(alone=False):
        result = examiner.examine(test, slack=_FAR)
    if not _is_in_doubt(result.verdict, (result.cpu_seconds or 0) / test.limits.cpu_seconds):
        return result
    with floor.taken(alone=True):
        return examiner.examine(test)


def _is_in_doubt(verdict: Verdict, share_of_limit: float) -> bool:
    if verdict is Verdict.ILE:
        return share_of_limit > _BUSY
    if verdict is Verdict.TLE:
        return share_of_limit < _FAR
    return share_of_limit > (_NEAR if verdict is Verdict.AC else 1)
