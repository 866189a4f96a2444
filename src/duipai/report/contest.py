"""Shows a contest's standings in the terminal and as a page."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from rich import box
from rich.console import Console, Group, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from duipai.contests.results import ContestResult, Mark, OnProgress
from duipai.i18n import _, in_a_list, ngettext
from duipai.model import Verdict
from duipai.report.contest_data import contest_csv
from duipai.report.page import render_page
from duipai.report.save import save_report
from duipai.report.terminal import indented, plain, short_path, verdict_name
from duipai.units import format_points


@contextmanager
def contest_progress(console: Console) -> Iterator[OnProgress]:
    columns = (
        _("Judging"),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        _("(Ctrl-C stops; the next run goes on)"),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)
        yield lambda progress: bar.update(task, completed=progress.done, total=progress.total)


def contest_report(result: ContestResult) -> Group:
    work = _("Sources judged now: {judged}; results reused: {kept}.")
    return Group(
        Text.assemble(plain(result.title, "bold"), "  ", (_summary(result), "dim")),
        _standings(result),
        *_remarks(result),
        *(plain(note, "yellow") for note in result.notes),
        Text(work.format(judged=result.judged, kept=result.kept), "dim"),
        *(plain(_("Saved {path}").format(path=short_path(path))) for path in result.reports),
    )


def saved_reports(result: ContestResult, folder: Path) -> ContestResult:
    contents = {"standings.html": _page(result).encode(), "standings.csv": contest_csv(result)}
    return replace(result, reports=tuple(save_report(folder / name, data) for name, data in contents.items()))


def _page(result: ContestResult) -> str:
    words = {"summary": _summary(result), "points": format_points, "cell": _cell, "state": _state}
    return render_page("contest.html", title=result.title, result=result, **words)


def _summary(result: ContestResult) -> str:
    people, tasks = len(result.standings), len(result.tasks)
    return " · ".join(
        [
            ngettext("{count} contestant", "{count} contestants", people).format(count=people),
            ngettext("{count} task", "{count} tasks", tasks).format(count=tasks),
        ]
    )


def _cell(mark: Mark) -> str:
    if mark.fault:
        return "?"
    return {None: "-", Verdict.CE: Verdict.CE.value}.get(mark.verdict, format_points(mark.score))


def _state(mark: Mark) -> str:
    if mark.fault:
        return _("Not judged")
    return verdict_name(mark.verdict) if mark.verdict else _("No source")


def _standings(result: ContestResult) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(_("Rank"), justify="right", style="dim")
    table.add_column(_("Contestant"), overflow="fold")
    table.add_column(_("Total"), justify="right", style="bold", no_wrap=True)
    for task in result.tasks:
        table.add_column(plain(task.title), justify="right", overflow="fold")
    for standing in result.standings:
        cells = (
            Text.assemble(
                ("! " if mark.remarks else "", "bold yellow"),
                (_cell(mark), "green" if mark.score >= task.full_score else "" if mark.score else "red"),
            )
            for task, mark in zip(result.tasks, standing.marks, strict=True)
        )
        table.add_row(str(standing.rank), plain(standing.name), format_points(standing.score), *cells)
    return table


def _remarks(result: ContestResult) -> Iterator[RenderableType]:
    unjudged: dict[str, list[str]] = {}
    for standing in result.standings:
        for task, mark in zip(result.tasks, standing.marks, strict=True):
            whose = f"{standing.name} / {task.title}"
            for remark in mark.remarks:
                yield Text.assemble(("! ", "bold yellow"), plain(whose, "bold"), "  ", plain(remark))
            if mark.fault:
                unjudged.setdefault(mark.fault, []).append(whose)
    for fault, names in unjudged.items():
        yield plain("? " + _("Not judged: {names}").format(names=in_a_list(names)), "bold red")
        yield indented(plain(fault))
