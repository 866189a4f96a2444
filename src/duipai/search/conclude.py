"""What follows a confirmed failure: shrink it, and save it."""

from dataclasses import replace

from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.judging.model import Origin
from duipai.model import Role, Verdict
from duipai.search.context import Context
from duipai.search.generator_audit import generator_audited
from duipai.search.results import Failure, SearchEnding, StressResult, Validity
from duipai.search.store import LEADS_FOLDER, FailureStore, Record, cut


def shrink_and_save(result: StressResult, failure: Failure, context: Context) -> StressResult:
    """Shrink and save the failure, and return the result with it."""
    interrupted = False
    try:
        with generator_audited(context, failure):
            # A sample is small already, and was judged by the statement's answer.
            if not (
                context.workspace.settings.no_shrink or failure.shrinkage or failure.origin is Origin.SAMPLE
            ):
                from duipai.search.shrink import shrink_failure

                failure, interrupted = shrink_failure(context, failure)
            if interrupted:
                raise KeyboardInterrupt  # so that the audit is not waited for
    except KeyboardInterrupt:
        interrupted = True
    except Exception as error:
        if not isinstance(error, BrokenProgramError):
            save_failure(context, failure)  # a fault of ours must not lose it
        raise
    failure = save_failure(context, failure)
    ending = SearchEnding.INTERRUPTED if interrupted else SearchEnding.FAILURE
    return replace(result, ending=ending, failure=failure, notes=tuple(dict.fromkeys(context.notes)))


def save_failure(context: Context, failure: Failure, culprit: Role = Role.SOLUTION) -> Failure:
    """Save the failure, and return it with its files. An unwritable folder costs only a note."""
    outcome = failure.outcome
    output = cut(outcome.run.output) if outcome.run.exceeded else outcome.run.output
    files = {
        ".in": failure.input,
        ".ans": outcome.answer,
        ".actual": output,
        ".stderr": outcome.run.errors or None,
    }
    if outcome.played:
        transcript = outcome.played.transcript
        files |= {
            ".ans": outcome.answer or None,
            ".transcript": transcript.text,
            ".sent": transcript.sent if transcript.whole else None,
        }
    original = failure.shrinkage.original if failure.shrinkage else failure.input
    is_explored = failure.origin is Origin.EXPLORED
    folder = context.workspace.failures / ("" if failure.test.legal else LEADS_FOLDER)
    # A search reruns the original first. So a failure with another one is new, even if it shrinks alike.
    is_rerun = failure.test.legal and culprit is Role.SOLUTION and outcome.verdict is not Verdict.UB
    try:
        saved = FailureStore(folder).save(original, files, _record_of(failure, culprit), is_rerun=is_rerun)
    except OSError as error:
        note = _(
            "The input could not be saved ({reason}). Once that is mended, --seed {seed} finds it again."
        )
        context.notes.append(
            note.format(reason=error, seed=context.source.seed if is_explored else failure.seed)
        )
        return failure
    return replace(failure, saved=saved)


def _record_of(failure: Failure, culprit: Role) -> Record:
    record: Record = {
        "seed": failure.seed,
        "verdict": failure.outcome.verdict,
        "flaky": failure.flaky,
        "drawn": failure.maker is not None,
        "validity": Validity.GENERATED if failure.origin is Origin.SAVED else failure.origin,
    }
    if failure.origin is Origin.EXPLORED:
        record["explored"] = True
    if failure.maker:
        record["generator"] = failure.maker
    if culprit is not Role.SOLUTION:
        record["culprit"] = culprit
    if shrinkage := failure.shrinkage:
        record["validity"] = shrinkage.validity
        if shrinkage.validity is Validity.INFERRED:
            record["shape"] = shrinkage.witness
        elif shrinkage.validity is Validity.VALIDATED:
            record["validator"] = shrinkage.witness
    return record
