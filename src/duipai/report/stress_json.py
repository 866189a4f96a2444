"""The result of a search as JSON."""

from duipai.search.results import Failure, StressResult


def stress_json(result: StressResult) -> dict[str, object]:
    summary = result.summary
    return {
        "verdict": result.verdict,
        "tests": summary.tests,
        "distinct": summary.distinct,
        "seconds": round(summary.seconds, 3),
        "failure": result.failure and _failure_json(result.failure),
        "findings": [],
        "ending": result.ending,
        "seed": result.lineup.seed,
        "programs": result.lineup.programs,
        "distinct_answers": summary.distinct_answers,
        "slowest_ms": round(summary.slowest.cpu_seconds * 1000, 3),
        "peak_kib": summary.peak_bytes and summary.peak_bytes >> 10,
        "notes": result.notes,
    }


def _failure_json(failure: Failure) -> dict[str, object]:
    return {
        "input": failure.saved and failure.saved.input,
        "original": failure.saved and failure.saved.original,
        "seed": failure.seed,
        "flaky": failure.flaky,
    }
