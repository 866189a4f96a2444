"""What the audit adds to the result of a search: the cause of a failure, or the faults behind a pass."""

from contextlib import closing, suppress
from dataclasses import replace

from duipai.audit.audit import Audit
from duipai.audit.carryover import carryover_in
from duipai.audit.faults import fault_in
from duipai.audit.findings import AuditResult, Finding
from duipai.errors import BrokenProgramError
from duipai.inputs.source import InputSource, draw_inputs
from duipai.judging.judge import Judge
from duipai.judging.model import Outcome, Test
from duipai.judging.programs import Programs
from duipai.model import Request, Role, Run, Verdict
from duipai.search.conclude import save_failure
from duipai.search.context import Context
from duipai.search.results import Auditing, Ending, Failure, StressResult

_LAYOUT_SAMPLES, _LAYOUT_SECONDS, _LAYOUT_BYTES = 30, 0.2, 64 << 10
_UNJUDGED = Outcome(Verdict.UB, Run(b""), None)


def add_audit_findings(result: StressResult, context: Context, audit: Audit) -> StressResult:
    """The result with what the audit finds. Ctrl-C keeps what is known by then."""
    try:
        context.on_event(Auditing(result))
        if not result.failure:
            result = replace(result, audit=audit.conclude(in_a_hurry=result.ending is Ending.INTERRUPTED))
        elif result.ending is not Ending.INTERRUPTED:
            result = replace(result, audit=_explain(result.failure, context, audit))
        for finding in result.audit.findings:
            if finding.request:
                result = _with_input_kept(result, finding, finding.request, context, audit)
    except KeyboardInterrupt:
        return replace(result, ending=Ending.INTERRUPTED)
    return result


def _explain(failure: Failure, context: Context, audit: Audit) -> AuditResult:
    request = failure.test.request
    found = audit.explain(request, failure.outcome.run)
    if context.workspace.settings.no_audit or failure.flaky:
        return found
    carryover = carryover_in(
        request, failure.outcome, context.programs, lambda: _samples(context.source, failure.seed)
    )
    return replace(found, findings=(*found.findings, carryover)) if carryover else found


def _samples(source: InputSource, seed: int) -> list[bytes]:
    inputs = draw_inputs(source, seed, _LAYOUT_SAMPLES, _LAYOUT_SECONDS)
    with suppress(BrokenProgramError), closing(inputs):
        return [data for data in inputs if len(data) < _LAYOUT_BYTES]
    return []


def _with_input_kept(
    result: StressResult, finding: Finding, request: Request, context: Context, audit: Audit
) -> StressResult:
    """The solution's undefined behaviour becomes the failure, unless there is a worse one."""
    shown, failure = (
        finding,
        Failure(Test(request.input, request.seed), _UNJUDGED, maker=context.source.identity),
    )
    if not context.workspace.settings.no_shrink:
        shown, failure, interrupted = _shrunk(finding, failure, replace(context, notes=[]), audit)
        result = replace(result, ending=Ending.INTERRUPTED) if interrupted else result
    outcome = _outcome_of(context.programs, failure) or failure.outcome
    notes = list(result.notes)
    failure = replace(failure, outcome=outcome._replace(verdict=Verdict.UB))
    failure = save_failure(replace(context, notes=notes), failure, finding.role)
    if finding.role is Role.SOLUTION and not result.failure:
        result, shown = replace(result, failure=failure), replace(shown, request=None)
    else:
        shown = replace(shown, request=request, saved=failure.saved.input if failure.saved else None)
    findings = tuple(shown if each is finding else each for each in result.audit.findings)
    return replace(result, notes=tuple(notes), audit=replace(result.audit, findings=findings))


def _shrunk(
    finding: Finding, failure: Failure, context: Context, audit: Audit
) -> tuple[Finding, Failure, bool]:
    """The finding and the failure on a smaller input, and whether Ctrl-C cut the work short."""
    from duipai.search.shrink import shrink_failure

    programs = audit.programs_with_checks(finding.role)
    outcome = _outcome_of(programs, failure)
    if not (outcome and (fault := fault_in(outcome.run))):
        return finding, failure, False

    def is_same(other: Outcome) -> bool:
        return fault.is_like(fault_in(other.run))

    checked = replace(context, programs=programs)
    smaller, interrupted = shrink_failure(checked, replace(failure, outcome=outcome), is_same)
    # The values in the message are those of the new input. Another line would be another fault.
    again = audit.examine(finding.role, smaller.test.request)
    if again and again.line == finding.line:
        return again, replace(smaller, flaky=False), interrupted
    return finding, failure, interrupted


def _outcome_of(programs: Programs, failure: Failure) -> Outcome | None:
    with Judge(programs, fresh=True) as judge:
        result = judge.judge_one(programs.solution, failure.test)
    return result if isinstance(result, Outcome) else None
