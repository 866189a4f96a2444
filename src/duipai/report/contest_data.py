"""Writes a contest's standings for other programs, as CSV and JSON."""

import csv
import io
import re
import unicodedata

from duipai.contests.results import ContestResult, Mark, Standing
from duipai.i18n import _, said_of
from duipai.model import Verdict
from duipai.report.judge_json import case_json, plain_number
from duipai.text import escaped

# Excel would turn 007 into 7, 3-1 into a date, and a long student number into 2.02E+11.
_MANGLED = re.compile(r"0\d+|\d{12,}|\d+(?:[-/:.eE]\d+)+")


def contest_csv(result: ContestResult) -> bytes:
    """Return the standings as CSV with a BOM, without which a Chinese Excel reads the file as GBK."""
    headings = [_("Rank"), _("Contestant"), _("Total"), *(task.title for task in result.tasks), _("Remarks")]
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_as_text, headings))
    for standing in result.standings:
        scores = map(_cell, standing.marks)
        name, remarks = _as_text(standing.name), _as_text(_remarks_of(standing, result))
        writer.writerow([standing.rank, name, _number(standing.score), *scores, remarks])
    return text.getvalue().encode("utf-8-sig")


def contest_json(result: ContestResult) -> dict[str, object]:
    return {
        "title": result.title,
        "tasks": [task._asdict() for task in result.tasks],
        "standings": [
            {
                "rank": standing.rank,
                "name": standing.name,
                "score": _number(standing.score),
                "tasks": list(map(_mark_json, standing.marks)),
            }
            for standing in result.standings
        ],
        "judged": result.judged,
        "kept": result.kept,
        "notes": result.notes,
        "reports": result.reports,
    }


def _cell(mark: Mark) -> float | str:
    if mark.fault:
        return "?"
    return {None: _("No source"), Verdict.CE: Verdict.CE.value}.get(mark.verdict, _number(mark.score))


def _mark_json(mark: Mark) -> dict[str, object]:
    return {
        "score": _number(mark.score),
        "verdict": "ERROR" if mark.fault else mark.verdict,
        "file": mark.file or None,
        "message": mark.fault or mark.compiler_message,
        "remarks": mark.remarks,
        "tests": list(map(case_json, mark.tests)),
    }


def _remarks_of(standing: Standing, result: ContestResult) -> str:
    marks = zip(result.tasks, standing.marks, strict=True)
    return " ".join(said_of(task.title, remark) for task, mark in marks for remark in mark.remarks)


def _number(score: float) -> float:
    return plain_number(round(score, 2))


def _as_text(text: str) -> str:
    """Return a cell that a spreadsheet shows as it is, and never computes."""
    text = "".join(map(escaped, text))
    if unicodedata.normalize("NFKC", text).lstrip().startswith(("=", "+", "-", "@")):
        return f"'{text}"
    return f"{text}\t" if _MANGLED.fullmatch(text) else text
