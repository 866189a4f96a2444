"""Writes the results of `judge` and `run` as JSON objects."""

from duipai.grading.results import CaseResult, JudgeResult
from duipai.report.stress_json import finding_json


def judge_json(result: JudgeResult) -> dict[str, object]:
    return {
        "verdict": result.verdict,
        "score": plain_number(result.score),
        "full_score": plain_number(result.full_score),
        "tests": [
            case_json(test) | {"subtask": subtask.name, "counted": position < subtask.counted}
            for subtask in result.subtasks
            for position, test in enumerate(subtask.tests)
        ],
        "subtasks": [
            {
                "name": s.name,
                "verdict": s.verdict,
                "score": plain_number(s.score),
                "full_score": plain_number(s.full_score),
            }
            for s in result.subtasks
        ],
        "findings": [finding_json(result.crash.cause)] if result.crash and result.crash.cause else [],
        "notes": result.notes,
        "compile_error": result.compile_error or None,
        "transcript": result.transcript,
    }


def case_json(test: CaseResult) -> dict[str, object]:
    return {
        "name": test.name,
        "verdict": test.verdict,
        "cpu_ms": None if test.cpu_seconds is None else round(test.cpu_seconds * 1000),
        "memory_kib": test.peak_bytes and test.peak_bytes >> 10,
        "message": test.message,
    }


def plain_number(points: float) -> float:
    """Return a whole number of points as an integer, so that it prints as 40 and not as 40.0."""
    return int(points) if points % 1 == 0 else points
