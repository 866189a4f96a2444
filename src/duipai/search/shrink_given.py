"""Shrink an input that comes from elsewhere, such as a judge's test."""

import time
from dataclasses import replace
from pathlib import Path

from duipai.audit.audit import Audit
from duipai.data import as_typed, is_blank
from duipai.errors import BrokenProgramError, ConfigError
from duipai.folders import FAILURES_FOLDER
from duipai.i18n import _
from duipai.judging.bench import Bench
from duipai.judging.outcomes import Breakdown, passed
from duipai.model import Request, Role
from duipai.search.auditing import Aftermath
from duipai.search.concluding import concluded
from duipai.search.confirm import failure_of
from duipai.search.plan import Plan, find_sources, lineup_of, make_plan
from duipai.search.results import Ending, Lineup, OnEvent, Origin, StressResult
from duipai.search.store import Saved
from duipai.search.tally import Summary
from duipai.workspace.settings import Settings


def shrink_given(path: Path, settings: Settings, on_event: OnEvent) -> StressResult:
    data = as_typed(path)
    if is_blank(data):
        raise ConfigError(
            _("{name} is empty.").format(name=path), _("Give the input on which the solution fails.")
        )
    if settings.seed is None and path.parent.name == FAILURES_FOLDER:
        settings = replace(settings, seed=Saved(path).record().get("seed"))
    sources = find_sources(settings, needs_inputs=False)
    lineup = lineup_of(settings, sources, settings.seed)
    on_event(lineup)
    with Audit(settings, sources) as audit:
        plan = make_plan(settings, sources)
        audit.begin(plan.cast)
        result = _judged(path, Request(data, lineup.seed), plan, lineup)
        if not result.failure:
            return result
        result = concluded(result, result.failure, plan, settings, on_event)
        return Aftermath(audit, plan, settings, on_event).added_to(result)


def _judged(path: Path, request: Request, plan: Plan, lineup: Lineup) -> StressResult:
    started = time.perf_counter()
    # A judge's test may well be larger than the shape that was written for the reference.
    with Bench(replace(plan.cast, shape=None), fresh=True) as bench:
        [outcome] = bench.judge([request])
        if isinstance(outcome, Breakdown):
            raise _cannot_judge(path, outcome)
        result = StressResult(lineup, Ending.PASSED, Summary(1, 1, 1, seconds=time.perf_counter() - started))
        if passed(outcome):
            return result
        failure = replace(failure_of(bench, request, outcome), origin=Origin.GIVEN, origin_name=str(path))
    return replace(result, ending=Ending.FAILURE, failure=failure)


def _cannot_judge(path: Path, breakdown: Breakdown) -> BrokenProgramError:
    culprit, error, _run = breakdown
    if culprit is Role.GENERATOR:
        message = _("The validator rejects {name}.").format(name=path)
        return BrokenProgramError(message, _("Only a legal input can be shrunk."), error.evidence)
    hint = _("The solution was not judged on {name}.").format(name=path)
    return BrokenProgramError(error.message, f"{hint}\n{error.hint}", error.evidence)
