"""Writes the result of a search as JSON."""

from duipai.audit.findings import Finding
from duipai.model import Role
from duipai.search.coverage import Coverage
from duipai.search.results import Failure, Lead, StressResult


def stress_json(result: StressResult) -> dict[str, object]:
    summary = result.summary
    return {
        "verdict": result.verdict,
        "tests": summary.tests,
        "distinct": summary.distinct,
        "explored": summary.explored,
        "seconds": round(summary.seconds, 3),
        "failure": result.failure and _failure_json(result.failure),
        "findings": [
            *map(finding_json, result.audit.findings),
            *(_lead_json(lead, result.setup.name_of(Role.SOLUTION)) for lead in result.leads),
        ],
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
        "covered": _coverage_json(result.coverage),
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


def _lead_json(lead: Lead, solution: str) -> dict[str, object]:
    return {
        "kind": "lead",
        "file": solution,
        "line": lead.cause and lead.cause.line,
        "message": lead.question,
        "role": Role.SOLUTION,
        "input": lead.failure.saved and lead.failure.saved.input,
        "verdict": lead.failure.outcome.verdict,
    }


def _coverage_json(coverage: Coverage) -> dict[str, object] | None:
    if not coverage.ranges:
        return None
    return {
        "ranges": {
            name: [end if isinstance(end, int) else float(end) for end in ends]
            for name, ends in coverage.ranges.items()
        },
        "largest_compared": coverage.largest_compared,
        "largest_run": coverage.largest_run,
    }


def _failure_json(failure: Failure) -> dict[str, object]:
    return {
        "input": failure.saved and failure.saved.input,
        "original": failure.saved and failure.saved.original,
        "seed": failure.seed,
        "flaky": failure.flaky,
        "validity": failure.shrinkage and failure.shrinkage.validity,
    }
