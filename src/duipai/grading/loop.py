"""Runs a solution on stored tests, and turns the outcomes into results under the package's rules."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from duipai.data import size_of
from duipai.errors import BrokenProgramError
from duipai.formats.problem import Rules, StoredTest
from duipai.grading.results import CaseResult, FailedOutput
from duipai.grading.rules import Breaches
from duipai.i18n import _, in_a_row
from duipai.judging.judge import Judge
from duipai.judging.model import Breakdown, Origin, Outcome, Test
from duipai.judging.programs import Programs
from duipai.judging.verdicts import describe_ending, verdict_of
from duipai.model import FileIO, Run, Verdict
from duipai.runners.ladder import Ladder
from duipai.workers.local import local_pool
from duipai.workers.pool import Link, in_order

# Programs that share a machine slow each other down, so a time between these shares of the limit is in doubt.
_NEAR, _FAR = 0.8, 1.5
_BUSY = 0.1  # a program that used this share of its limit may have been starved, not idle

type _Unit = tuple[StoredTest, bool]  # and whether it runs alone


def run_tests(
    programs: Programs,
    solution: Ladder,
    rules: Rules,
    tests: Sequence[StoredTest],
    jobs: int,
    *,
    breaches: Breaches = Breaches(),  # noqa: B008 (it is a tuple)
    stop_first: bool = False,
    on_result: Callable[[CaseResult], None] = lambda _result: None,
) -> list[CaseResult]:
    """Return a result for each test, the same at any number of jobs."""
    jobs = min(jobs, len(tests)) or 1
    results: list[CaseResult] = []
    has_failed = False

    def alone_if_in_doubt(result: CaseResult | None) -> _Unit | None:
        return None if result else (tests[len(results)], True)

    with local_pool(partial(_job, programs, solution, rules, breaches), jobs) as pool:
        for result in in_order(pool, ((test, jobs == 1) for test in tests), alone_if_in_doubt):
            on_result(result)
            results.append(result if result.failed and not has_failed else replace(result, evidence=None))
            has_failed |= result.failed
            if has_failed and stop_first:
                break
    return results + skipped(tests[len(results) :])


def skipped(tests: Sequence[StoredTest]) -> list[CaseResult]:
    return [CaseResult(test.name, Verdict.SKIPPED) for test in tests]


def judge_stored_test(
    judge: Judge, solution: Ladder, rules: Rules, test: StoredTest, alone: bool
) -> CaseResult | None:
    """Return the result on one test, or None if its time is so near the limit that it has to run alone."""
    # Beside others it may run longer, to show how far over the limit it is.
    limits = replace(test.limits, cpu_seconds=test.limits.cpu_seconds * (1 if alone else _FAR))
    given = Test(
        test.input,
        answer=test.answer,
        origin=Origin.STORED,
        name=test.name,
        limits=limits,
        comparison=test.comparison,
        points=test.points,
        number=test.number,
        checker_arguments=test.checker_arguments,
    )
    outcome = judge.judge_one(solution, given)
    if isinstance(outcome, Breakdown):
        raise _on_test(test, outcome.error)
    if not alone and _is_in_doubt(outcome.verdict, outcome.run.cpu_seconds / test.limits.cpu_seconds):
        return None
    return _result_of(outcome, test, rules, solution.files)


@contextmanager
def _job(
    programs: Programs, solution: Ladder, rules: Rules, breaches: Breaches, link: Link
) -> Iterator[Callable[[_Unit], CaseResult | None]]:
    with Judge(programs, link.stop, fresh=True) as judge:
        yield lambda unit: breaches.result_on(unit[0]) or judge_stored_test(judge, solution, rules, *unit)


def _is_in_doubt(verdict: Verdict, share_of_limit: float) -> bool:
    if verdict is Verdict.ILE:
        return share_of_limit > _BUSY
    if verdict is Verdict.TLE:
        return share_of_limit < _FAR
    return share_of_limit > (_NEAR if verdict is Verdict.AC else 1)


def _result_of(outcome: Outcome, test: StoredTest, rules: Rules, files: FileIO) -> CaseResult:
    verdict, run, ruling = outcome.verdict, outcome.run, outcome.ruling
    share, message = (ruling.share, ruling.message) if ruling else (0, describe_ending(run, test.limits))
    if run.output_missing and rules.missing_output_is_crash:
        missing = _("It did not write {name}.").format(name=files.output_name)
        verdict, message = Verdict.RE, in_a_row(message, missing) if verdict_of(run) else missing
    if ruling and rules.refuses_points and re.search(r"(?m)^points ", message):
        error = BrokenProgramError(
            _("The checker gives points, but the package does not say what a test is worth."),
            _('Give each <test> in problem.xml its worth, like this: points="10"'),
            message,
        )
        raise _on_test(test, error)
    if verdict is Verdict.AC and rules.pass_earns_all:
        share = 1
    difference = ruling.difference if ruling else None
    if played := outcome.played:
        evidence = FailedOutput(
            played.output, None, run.errors, difference, played.transcript.text, played.hint
        )
    else:
        hint = _file_hint(run, files)
        evidence = FailedOutput(run.output, test.answer, run.errors, difference, None, hint, outcome.printed)
    usage = (run.cpu_seconds, run.wall_seconds, run.peak_bytes)
    return CaseResult(test.name, rules.renamed.get(verdict, verdict), share, *usage, message, evidence)


def _file_hint(run: Run, files: FileIO) -> str:
    if run.output_missing:
        return _("In this problem the solution reads {input} and writes {output}.").format(
            input=files.input_name or "stdin", output=files.output_name
        )
    if run.files_written and files.required and not files.output_name and not size_of(run.output):
        message = _("The solution wrote {name}, but this problem takes its output from stdout.")
        return message.format(name=run.files_written[0])
    return ""


def _on_test(test: StoredTest, error: BrokenProgramError) -> BrokenProgramError:
    message = _("Test {name}: {message}").format(name=test.name, message=error.message)
    return BrokenProgramError(message, error.hint, error.evidence)
