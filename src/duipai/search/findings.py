"""What the audit adds to the result of a search: the cause of a failure, or the faults behind a pass."""

from contextlib import closing, suppress
from dataclasses import replace

from duipai.audit.audit import Audit
from duipai.audit.carryover import carryover_in
from duipai.audit.findings import AuditResult, Finding
from duipai.data import digest_of
from duipai.errors import BrokenProgramError
from duipai.inputs.source import ExploringSource, InputSource, draw_inputs
from duipai.judging.model import Origin, Outcome, Test
from duipai.model import Request, Role, Run, Verdict
from duipai.search.conclude import save_failure
from duipai.search.confirm import outcome_of
from duipai.search.context import Context, KnownTest
from duipai.search.explorer import programs_behind
from duipai.search.results import Auditing, Failure, SearchEnding, StressResult

_LAYOUT_SAMPLES, _LAYOUT_SECONDS, _LAYOUT_BYTES = 30, 0.2, 64 << 10
_UNJUDGED = Outcome(Verdict.UB, Run(b""), None)


def add_audit_findings(result: StressResult, context: Context, audit: Audit) -> StressResult:
    """Return the result with what the audit finds. Ctrl-C keeps what is known by then."""
    try:
        context.on_event(Auditing(result))
        if not result.failure:
            result = replace(
                result, audit=audit.conclude(in_a_hurry=result.ending is SearchEnding.INTERRUPTED)
            )
        elif result.ending is not SearchEnding.INTERRUPTED:
            result = replace(result, audit=_explain(result.failure, context, audit))
        for finding in result.audit.findings:
            if finding.request:
                result = _with_input_kept(result, finding, finding.request, context, audit)
    except KeyboardInterrupt:
        return replace(result, ending=SearchEnding.INTERRUPTED)
    return result


def _explain(failure: Failure, context: Context, audit: Audit) -> AuditResult:
    request = failure.test.request
    found = audit.explain(request, failure.outcome)
    if context.workspace.settings.no_audit or failure.flaky:
        return found
    carryover = carryover_in(
        request,
        failure.outcome,
        programs_behind(failure.outcome, context.programs),
        lambda: _samples(context.source, failure.seed),
    )
    return replace(found, findings=(*found.findings, carryover)) if carryover else found


def _samples(source: InputSource, seed: int) -> list[bytes]:
    inputs = draw_inputs(source, seed, _LAYOUT_SAMPLES, _LAYOUT_SECONDS)
    with suppress(BrokenProgramError), closing(inputs):
        return [data for data in inputs if len(data) < _LAYOUT_BYTES]
    return []


def _test_behind(request: Request, context: Context) -> KnownTest:
    """Return where an audited input came from. The audit keeps only the input and its seed."""
    if known := context.replayed.get(request):
        return known[0]._replace(answer=None), known[1]
    source, test = context.source, Test(request.input, request.seed)
    is_explored = isinstance(source, ExploringSource)
    if not is_explored and source.follows_seed and not source.is_chained:
        # Only a shape or a validator lets a made-up input into the audit.
        is_possible = context.workspace.shape or context.programs.validator
        again = source.starting_at(test.seed or 0).make_afresh(range(1)).tests if is_possible else [test]
        is_explored = digest_of(again[0].input) != digest_of(test.input)
    return (test._replace(origin=Origin.EXPLORED), None) if is_explored else (test, source.identity)


def _with_input_kept(
    result: StressResult, finding: Finding, request: Request, context: Context, audit: Audit
) -> StressResult:
    """Shrink and save a finding's input. The solution's becomes the failure, if there is no other."""
    test, maker = _test_behind(request, context)
    outcome = (outcome_of(context.programs, test) or _UNJUDGED)._replace(verdict=Verdict.UB)
    shown, failure = finding, Failure(test, outcome, maker=maker)
    if not context.workspace.settings.no_shrink:
        from duipai.search.shrink import shrink_undefined

        smaller, interrupted = shrink_undefined(context, failure, audit.checked(finding.role))
        result = replace(result, ending=SearchEnding.INTERRUPTED) if interrupted else result
        # The values in the message are those of the new input. Another line would be another fault.
        again = smaller.shrinkage and audit.examine(finding.role, smaller.test.request)
        if again and again.line == finding.line:
            shown, failure = again, smaller
    notes = list(result.notes)
    failure = save_failure(replace(context, notes=notes), failure, finding.role)
    if finding.role is Role.SOLUTION and not result.failure:
        result, shown = replace(result, failure=failure), replace(shown, request=None)
    else:
        shown = replace(shown, request=request, saved=failure.saved.input if failure.saved else None)
    findings = tuple(shown if each is finding else each for each in result.audit.findings)
    return replace(result, notes=tuple(notes), audit=replace(result.audit, findings=findings))
