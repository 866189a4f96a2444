"""Shows the result of `verify` in the terminal, as JSON and as a page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from rich import box
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from duipai.grading.results import JudgeResult
from duipai.grading.time_limits import Bound, TimeLimits
from duipai.grading.verify import Verified, Verifying, VerifyResult
from duipai.i18n import _, in_a_row, ngettext, with_commas
from duipai.judging.verdicts import last_words
from duipai.model import Verdict
from duipai.report.judge_json import judge_json
from duipai.report.save import save_report
from duipai.report.terminal import indented, note_line, plain, short_path, verdict_style
from duipai.report.validate import validate_json, validate_report, validate_summary
from duipai.text import listed
from duipai.units import format_points, format_seconds

_MOST_MARKS = 120  # past this many tests, a subtask is shown by its count of passes


@contextmanager
def verify_progress(console: Console) -> Iterator[Callable[[Verifying], None]]:
    def show(event: Verifying) -> None:
        live.update(plain(f"{event.done + 1}/{event.total}  {event.name}", "cyan"))

    live = Live(Text(_("Building..."), "cyan"), console=console, transient=True)
    if console.is_terminal:
        live.start(refresh=True)
    try:
        yield show
    finally:
        live.stop()


def verify_report(result: VerifyResult) -> Group:
    return Group(
        Text.assemble(plain(result.name, "bold"), "  ", plain(_terms(result), "dim")),
        *map(note_line, result.notes),
        _table(result),
        *_details(result),
        *([validate_report(replace(result.validation, notes=()))] if result.validation else []),
        *map(plain, filter(None, [_on_time_limits(result.time_limits)])),
        plain(_headline(result), "bold green" if _all_agree(result) else "bold red"),
        *([plain(_("Saved {path}").format(path=short_path(result.page)))] if result.page else []),
    )


def verify_json(result: VerifyResult) -> dict[str, object]:
    least, most = result.time_limits
    return {
        "agrees": result.agrees,
        "layout": result.layout,
        "time_limit_ms": round(result.time_limit * 1000),
        "time_limits": {
            "least": least and _bound_json(least),
            "most": most and _bound_json(most),
            "separate": not result.time_limits.is_empty,
        },
        "solutions": list(map(_solution_json, result.solutions)),
        "validation": result.validation and validate_json(result.validation),
        "notes": result.notes,
        "page": result.page,
    }


def with_page(result: VerifyResult, folder: Path) -> VerifyResult:
    from duipai.report.page import render_page

    page = render_page(
        "verify.html",
        title=result.name,
        result=result,
        judged=[solution for solution in result.solutions if solution.result],
        terms=_terms(result),
        headline=_headline(result),
        all_agree=_all_agree(result),
        on_time_limits=_on_time_limits(result.time_limits),
        on_inputs=validate_summary(result.validation).plain if result.validation else "",
        points=format_points,
    )
    return replace(result, page=save_report(folder / "verify.html", page.encode()))


def _solution_json(solution: Verified) -> dict[str, object]:
    return {
        "name": solution.name,
        "declared": solution.declared or None,
        "agrees": solution.agrees,
        "differences": solution.differences,
        **(judge_json(solution.result) if solution.result else {}),
        **({"verdict": Verdict.SKIPPED, "error": solution.skipped} if solution.skipped else {}),
        **({"verdict": "ERROR", "error": solution.fault} if solution.fault else {}),
    }


def _bound_json(bound: Bound) -> dict[str, object]:
    return {"ms": round(bound.seconds * 1000), "solution": bound.solution, "exact": bound.is_exact}


def _terms(result: VerifyResult) -> str:
    count = max(len(each.result.tests) if each.result else 0 for each in result.solutions)
    tests = ngettext("{count:,} test", "{count:,} tests", count).format(count=count)
    return with_commas([result.layout, tests, format_seconds(result.time_limit)])


def _table(result: VerifyResult) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column(no_wrap=True)
    table.add_column(_("Solution"), overflow="fold")
    table.add_column(_("Declared"), overflow="fold")
    table.add_column(_("Verdict"), no_wrap=True)
    table.add_column(_("Score"), justify="right", no_wrap=True)
    table.add_column(_("CPU"), justify="right", no_wrap=True)
    table.add_column(_("Tests"), overflow="fold")
    for solution in (each for each in result.solutions if not each.skipped):
        judged, seconds = solution.result, solution.cpu_seconds
        table.add_row(
            Text("!" if solution.differences else "?" if solution.fault else "", "bold red"),
            plain(solution.name),
            plain(solution.declared, "dim"),
            Text(judged.verdict, verdict_style(judged.verdict)) if judged else "",
            format_points(judged.score) if judged else "",
            format_seconds(seconds) if seconds else "",
            _marks(judged) if judged and judged.verdict is not Verdict.CE else "",
        )
    return table


def _marks(result: JudgeResult) -> Text:
    """Draw a dot for each passed test and the verdict's first letter for any other, subtask by subtask."""
    groups = []
    for subtask in result.subtasks:
        if len(result.tests) > _MOST_MARKS:
            passed = sum(not test.failed for test in subtask.tests)
            groups.append(Text(f"{passed}/{len(subtask.tests)}", verdict_style(subtask.verdict)))
        else:
            marks = ((test.verdict[0], "red") if test.failed else (".", "green") for test in subtask.tests)
            groups.append(Text.assemble(*marks))
    return Text(" ", overflow="fold").join(groups)


def _details(result: VerifyResult) -> Iterator[RenderableType]:
    skipped = [solution.name for solution in result.solutions if solution.skipped]
    if skipped:
        message = _("These cannot be built on this machine, and are not judged: {names}.")
        yield note_line(message.format(names=listed(skipped)))
    for solution in result.solutions:
        if solution.fault:
            yield Text.assemble(("? ", "bold red"), plain(solution.name, "bold"))
            yield indented(plain(solution.fault))
        if solution.result and solution.differences:
            said = plain(in_a_row(*solution.differences))
            yield Text.assemble(("! ", "bold red"), plain(solution.name, "bold"), "  ", said)
            failure = solution.result.first_failure
            if evidence := solution.result.compile_error or (failure and failure.message):
                yield indented(plain(last_words(evidence.encode(errors="replace")), "dim"))


def _on_time_limits(limits: TimeLimits) -> str:
    least, most = limits
    reasons = [
        (_("{name} needs {time}") if bound.is_exact else _("{name} needs over {time}")).format(
            name=bound.solution, time=format_seconds(bound.seconds)
        )
        for bound in filter(None, limits)
    ]
    if limits.is_empty:
        message = _("No time limit separates the accepted from the slow: {reasons}.")
    elif least and most:
        message = _(
            "A time limit between {least} and {most} separates the accepted from the slow: {reasons}."
        )
    elif least:
        message = _("The time limit has to be above {least}: {reasons}.")
    elif most:
        message = _("The time limit has to be below {most}: {reasons}.")
    else:
        return ""
    ends = {name: bound and format_seconds(bound.seconds) for name, bound in limits._asdict().items()}
    return message.format(reasons=with_commas(reasons), **ends)


def _all_agree(result: VerifyResult) -> bool:
    return not any(solution.differences or solution.fault for solution in result.solutions)


def _headline(result: VerifyResult) -> str:
    declared = [solution for solution in result.solutions if solution.declared]
    count, agreeing = len(declared), sum(bool(solution.agrees) for solution in declared)
    headline = _("Solutions that do as declared: {agreeing} of {count}.").format(
        agreeing=agreeing, count=count
    )
    if unjudged := sum(not solution.result for solution in result.solutions):
        headline = in_a_row(headline, _("Not judged: {count}.").format(count=unjudged))
    return headline
