"""Writes a failure as one HTML page, to read at leisure or to send to somebody."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from duipai.audit.findings import Finding, FindingKind
from duipai.data import Data, head_of, size_of
from duipai.i18n import _, said_of
from duipai.judging.verdicts import last_words
from duipai.model import Role
from duipai.report import pictures
from duipai.report.explain import explain, flaky_remark
from duipai.report.page import render_page
from duipai.report.page_diff import side_by_side
from duipai.report.save import save_report
from duipai.report.shrink import shrunk_from
from duipai.report.stress import where_it_failed
from duipai.report.terminal import verdict_name
from duipai.search.exhibits import Exhibits
from duipai.search.results import Failure, StressResult
from duipai.shapes.figures import Figure, Graph, Grid, Points
from duipai.text import decode, printable
from duipai.units import format_bytes

_MOST_DATA_BYTES = 16 << 10
_MOST_SOURCE_BYTES = 256 << 10
_MOST_GRID_SIDE = 40
_SHADES = 6


class _Listing(NamedTuple):
    role: Role
    name: str
    lines: list[str]
    findings: dict[int | None, list[Finding]]


def write_page(result: StressResult, exhibits: Exhibits) -> Path:
    """Save it beside the failure's other files."""
    assert result.failure and result.failure.saved
    page = failure_page(result, result.failure, exhibits)
    return save_report(result.failure.saved.file(".html"), page.encode())


def failure_page(result: StressResult, failure: Failure, exhibits: Exhibits) -> str:
    _verdict, run, answer, ruling, played, _printed = failure.outcome
    compared = ruling and answer is not None and not played and not ruling.accepted
    return render_page(
        "failure.html",
        title=said_of(result.setup.programs[Role.SOLUTION], verdict_name(result.verdict)),
        result=result,
        where=where_it_failed(result, failure),
        remarks=list(_remarks(result, failure)),
        shrunk_from=shrunk_from(failure).plain.strip(),
        input=_excerpt(failure.input),
        pictures=list(filter(None, map(_picture, exhibits.figures))),
        radius=pictures.RADIUS,
        conversation=played and _excerpt(played.transcript.text),
        comparison=compared and side_by_side(answer or b"", run.output, ruling and ruling.difference),
        output=None if compared or played else _excerpt(run.output),
        errors=last_words(run.errors),
        listings=list(_listings(exhibits, result.audit.findings)),
        findings=[finding for finding in result.audit.findings if finding.kind is not FindingKind.NEVER_RAN],
    )


def _remarks(result: StressResult, failure: Failure) -> Iterator[str]:
    explanation = explain(failure.outcome, result.setup.limits)
    yield from filter(None, [explanation.statement, explanation.hint])
    if failure.flaky:
        yield flaky_remark()
    yield from result.notes


def _excerpt(data: Data) -> str:
    text = printable(head_of(data, _MOST_DATA_BYTES).replace(b"\r\n", b"\n")) or _("(empty)")
    if size_of(data) > _MOST_DATA_BYTES:
        return text + "\n" + _("... ({size} in all)").format(size=format_bytes(size_of(data)))
    return text


def _listings(exhibits: Exhibits, findings: Sequence[Finding]) -> Iterator[_Listing]:
    for role in (Role.SOLUTION, Role.REFERENCE):
        if (path := exhibits.sources.get(role)) and size_of(path) <= _MOST_SOURCE_BYTES:
            by_line = defaultdict(list)
            for finding in findings:
                if (finding.role, finding.file) == (role, path.name):
                    by_line[finding.line].append(finding)
            text = decode(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
            yield _Listing(role, path.name, text.rstrip().split("\n"), dict(by_line))


def _picture(figure: Figure) -> dict[str, object] | None:
    """Return what the template needs to draw it, unless it is too large to take in."""
    match figure:
        case Graph(vertices, edges) if vertices and len(edges) <= pictures.MOST_EDGES:
            if not vertices[pictures.MOST_VERTICES :]:
                return {"kind": "graph", "drawing": pictures.draw_graph(figure), "arrows": figure.directed}
        case Points(places) if len(places) <= pictures.MOST_POINTS:
            return {"kind": "points", "drawing": pictures.draw_points(figure)}
        case Grid(rows) if max(len(rows), *map(len, rows)) <= _MOST_GRID_SIDE:
            # What usually means "nothing here" stays unshaded.
            filled = sorted({cell for row in rows for cell in row} - {".", "0"})
            shades = {cell: k for k, cell in enumerate(filled)} if len(filled) <= _SHADES else {}
            return {"kind": "grid", "rows": rows, "shades": shades}
    return None
