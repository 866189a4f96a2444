"""What follows a confirmed failure: shrink it, and save it."""

from dataclasses import replace
from pathlib import Path

from duipai.i18n import _
from duipai.model import Role
from duipai.search.plan import Plan
from duipai.search.results import Ending, Failure, OnEvent, Origin, StressResult, Validity
from duipai.search.store import FailureStore, Record
from duipai.workspace.settings import Settings


def concluded(
    result: StressResult, failure: Failure, plan: Plan, settings: Settings, on_event: OnEvent
) -> StressResult:
    notes, interrupted = list(result.notes), False
    # A sample is small already, and was judged by the statement's answer.
    if not settings.no_shrink and failure.origin is not Origin.SAMPLE:
        from duipai.search.shrink_failure import shrink_failure

        try:
            failure, interrupted = shrink_failure(plan, failure, on_event, notes)
        except Exception:
            saved_failure(settings.folder, failure, notes)  # a fault of ours must not lose it
            raise
    failure = saved_failure(settings.folder, failure, notes)
    ending = Ending.INTERRUPTED if interrupted else Ending.FAILURE
    return replace(result, ending=ending, failure=failure, notes=tuple(notes))


def saved_failure(folder: Path, failure: Failure, notes: list[str], culprit: Role = Role.SOLUTION) -> Failure:
    """A folder that cannot be written costs the files, but not the report."""
    outcome = failure.outcome
    record: Record = {
        "seed": failure.seed,
        "verdict": outcome.verdict,
        "flaky": failure.flaky,
        "drawn": failure.drawn,
        "validity": Validity.GENERATED if failure.origin is Origin.SAVED else failure.origin,
    }
    if culprit is not Role.SOLUTION:
        record["culprit"] = culprit
    if shrinkage := failure.shrinkage:
        record["validity"] = shrinkage.validity
        if shrinkage.validity is Validity.INFERRED:
            record["shape"] = shrinkage.witness
        elif shrinkage.validity is Validity.VALIDATED:
            record["validator"] = shrinkage.witness
    files = {".in": failure.input, ".ans": outcome.answer, ".actual": outcome.run.output}
    if outcome.played:
        transcript = outcome.played.transcript
        files |= {
            ".ans": outcome.answer or None,
            ".transcript": transcript.text,
            ".sent": transcript.sent if transcript.whole else None,
        }
    original = shrinkage.original if shrinkage else failure.input
    try:
        return replace(failure, saved=FailureStore(folder).save(original, files, record))
    except OSError as error:
        note = _(
            "The input could not be saved ({reason}). Once that is mended, --seed {seed} finds it again."
        )
        notes.append(note.format(reason=error, seed=failure.seed))
        return failure
