"""What the audit adds to the result of a search: the cause of a failure, or the faults behind a pass."""

from contextlib import closing, suppress
from dataclasses import dataclass, replace

from duipai.audit.audit import Audit
from duipai.audit.carryover import carryover_in
from duipai.audit.faults import fault_in
from duipai.audit.findings import AuditResult, Finding
from duipai.errors import BrokenProgramError
from duipai.judging.bench import Bench
from duipai.judging.cast import Cast
from duipai.judging.outcomes import Outcome
from duipai.model import Request, Role, Run, Verdict
from duipai.search.concluding import saved_failure
from duipai.search.plan import Plan
from duipai.search.results import Auditing, Ending, Failure, OnEvent, StressResult
from duipai.workspace.settings import Settings

_LAYOUT_SAMPLES, _LAYOUT_SECONDS, _LAYOUT_BYTES = 30, 0.2, 64 << 10
_UNJUDGED = Outcome(Verdict.UB, Run(b""), None)


@dataclass(frozen=True)
class Aftermath:
    audit: Audit
    plan: Plan
    settings: Settings
    on_event: OnEvent

    def added_to(self, result: StressResult) -> StressResult:
        """Ctrl-C keeps what is known by then."""
        try:
            self.on_event(Auditing(result))
            if not result.failure:
                result = replace(
                    result, audit=self.audit.conclude(in_a_hurry=result.ending is Ending.INTERRUPTED)
                )
            elif result.ending is not Ending.INTERRUPTED:
                result = replace(result, audit=self._explain(result.failure))
            for finding in result.audit.findings:
                if finding.request:
                    result = self._with_input_kept(result, finding, finding.request)
        except KeyboardInterrupt:
            return replace(result, ending=Ending.INTERRUPTED)
        return result

    def _explain(self, failure: Failure) -> AuditResult:
        found = self.audit.explain(failure.request, failure.outcome.run)
        if self.settings.no_audit or failure.flaky:
            return found
        carryover = carryover_in(
            failure.request, failure.outcome, self.plan.cast, lambda: self._samples(failure.seed)
        )
        return replace(found, findings=(*found.findings, carryover)) if carryover else found

    def _samples(self, seed: int) -> list[bytes]:
        from duipai.inputs.samples import draw_inputs

        inputs = draw_inputs(self.plan.generator, seed, _LAYOUT_SAMPLES, _LAYOUT_SECONDS)
        with suppress(BrokenProgramError), closing(inputs):
            return [data for data in inputs if len(data) < _LAYOUT_BYTES]
        return []

    def _with_input_kept(self, result: StressResult, finding: Finding, request: Request) -> StressResult:
        """The solution's undefined behaviour becomes the failure, unless there is a worse one."""
        shown, failure = finding, Failure(request.input, request.seed or 0, _UNJUDGED)
        if not self.settings.no_shrink:
            shown, failure, interrupted = self._shrunk(finding, failure)
            result = replace(result, ending=Ending.INTERRUPTED) if interrupted else result
        outcome = _outcome_of(self.plan.cast, failure) or failure.outcome
        failure = replace(failure, outcome=outcome._replace(verdict=Verdict.UB))
        notes = list(result.notes)
        failure = saved_failure(self.settings.folder, failure, notes, finding.role)
        if finding.role is Role.SOLUTION and not result.failure:
            result, shown = replace(result, failure=failure), replace(shown, request=None)
        else:
            shown = replace(shown, request=request, saved=failure.saved.input if failure.saved else None)
        findings = tuple(shown if each is finding else each for each in result.audit.findings)
        return replace(result, notes=tuple(notes), audit=replace(result.audit, findings=findings))

    def _shrunk(self, finding: Finding, failure: Failure) -> tuple[Finding, Failure, bool]:
        """Both on a smaller input, and whether Ctrl-C cut the work short."""
        from duipai.search.shrink_failure import shrink_failure

        cast = self.audit.cast_with_checks(finding.role)
        outcome = _outcome_of(cast, failure)
        if not (outcome and (fault := fault_in(outcome.run))):
            return finding, failure, False

        def is_same(other: Outcome) -> bool:
            return fault.is_like(fault_in(other.run))

        smaller, interrupted = shrink_failure(
            replace(self.plan, cast=cast), replace(failure, outcome=outcome), self.on_event, [], is_same
        )
        # The values in the message are those of the new input. Another line would be another fault.
        again = self.audit.examine(finding.role, smaller.request)
        if again and again.line == finding.line:
            return again, replace(smaller, flaky=False), interrupted
        return finding, failure, interrupted


def _outcome_of(cast: Cast, failure: Failure) -> Outcome | None:
    with Bench(cast, fresh=True) as bench:
        [result] = bench.judge([failure.request])
    return result if isinstance(result, Outcome) else None
