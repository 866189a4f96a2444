"""The result of a search as JSON."""

from duipai.audit.findings import Finding
from duipai.search.results import Failure, StressResult


def stress_json(result: StressResult) -> dict[str, object]:
    summary = result.summary
    return {
        "verdict": result.verdict,
        "tests": summary.tests,
        "distinct": summary.distinct,
        "seconds": round(summary.seconds, 3),
        "failure": result.failure and _failure_json(result.failure),
        "findings": list(map(finding_json, result.audit.findings)),
        "audited": {
            each.role: {"inputs": each.inputs, "checks": each.checks} for each in result.audit.efforts
        },
        "html": result.page,
        "ending": result.ending,
        "seed": result.setup.seed,
        "programs": result.setup.programs,
        "distinct_answers": summary.distinct_answers,
        "slowest_ms": round(summary.slowest.cpu_seconds * 1000, 3),
        "peak_kib": summary.peak_bytes and summary.peak_bytes >> 10,
        "notes": (*result.notes, *result.audit.notes),
    }


def finding_json(finding: Finding) -> dict[str, object]:
    return {
        "kind": finding.kind,
        "file": finding.file,
        "line": finding.line,
        "message": finding.message,
        "role": finding.role,
        "input": finding.saved,
    }


def _failure_json(failure: Failure) -> dict[str, object]:
    return {
        "input": failure.saved and failure.saved.input,
        "original": failure.saved and failure.saved.original,
        "seed": failure.seed,
        "flaky": failure.flaky,
        "validity": failure.shrinkage and failure.shrinkage.validity,
    }
