"""Shrinks an input that comes from elsewhere, such as a judge's test."""

import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from duipai.audit.audit import Audit
from duipai.data import as_typed, is_blank
from duipai.errors import BrokenProgramError, ConfigError
from duipai.folders import FAILURES_FOLDER
from duipai.i18n import _
from duipai.judging.judge import Judge
from duipai.judging.model import Breakdown, Origin, Test, passed
from duipai.model import Role
from duipai.search.conclude import shrink_and_save
from duipai.search.confirm import failure_of
from duipai.search.context import Context
from duipai.search.findings import add_audit_findings
from duipai.search.results import OnEvent, SearchEnding, StressResult
from duipai.search.store import Saved
from duipai.search.surveyor import surveying
from duipai.search.tally import Summary
from duipai.workspace.model import Workspace


def shrink_given(path: Path, workspace: Workspace, on_event: OnEvent) -> StressResult:
    """Judge the solution on the input in this file and, if it fails, shrink and save that input."""
    data, seed = as_typed(path), workspace.settings.seed
    if is_blank(data):
        raise ConfigError(
            _("{name} is empty.").format(name=path), _("Give the input on which the solution fails.")
        )
    if seed is None and FAILURES_FOLDER in path.parts[-3:]:
        seed = Saved(path).record().get("seed")
    setup = workspace.setup(seed)
    on_event(setup)
    test = Test(data, setup.seed, None, Origin.GIVEN, str(path))
    with Audit(workspace) as audit, ExitStack() as stack:
        programs, source = workspace.build_for_search(setup.seed)
        surveyor = stack.enter_context(surveying(workspace, source))
        context = Context(workspace, programs, source, on_event, surveyor=surveyor)
        audit.begin(context.programs)
        started = time.perf_counter()
        # A judge's test may well be larger than the shape that was written for the reference.
        with Judge(replace(context.programs, shape=None), fresh=True) as judge:
            outcome = judge.judge_one(context.programs.solution, test)
            if isinstance(outcome, Breakdown):
                raise _cannot_judge(path, outcome)
            result = StressResult(
                setup, SearchEnding.PASSED, Summary(1, 1, 1, seconds=time.perf_counter() - started)
            )
            if passed(outcome):
                return result
            failure = failure_of(judge, test, outcome)
        return add_audit_findings(shrink_and_save(result, failure, context), context, audit)


def _cannot_judge(path: Path, breakdown: Breakdown) -> BrokenProgramError:
    culprit, error, _run = breakdown
    if culprit is Role.GENERATOR:
        message = _("The validator rejects {name}.").format(name=path)
        return BrokenProgramError(message, _("Only a legal input can be shrunk."), error.evidence)
    hint = _("The solution was not judged on {name}.").format(name=path)
    return BrokenProgramError(error.message, f"{hint}\n{error.hint}", error.evidence)
