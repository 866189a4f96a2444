"""Shows the reports of making tests and of exporting them."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from duipai.authoring.results import Activity, ExportResult, MakeResult, OnEvent
from duipai.i18n import _, ngettext
from duipai.model import Verdict
from duipai.report.setup import setup_report
from duipai.report.terminal import indented, note_line, plain, short_path, verdict_name, verdict_style
from duipai.units import format_bytes
from duipai.workspace.model import Setup


@contextmanager
def showing_steps(console: Console) -> Iterator[OnEvent]:
    with console.status(_("Building...")) as status:

        def show(event: Setup | Activity) -> None:
            if isinstance(event, Setup):
                console.print(setup_report(event, with_seed=bool(event.seed)))
            else:
                status.update(plain(event.description, "cyan"))

        yield show


def make_report(result: MakeResult) -> Group:
    table = Table(box=None, header_style="dim", pad_edge=False)
    table.add_column(_("test"))
    table.add_column(_("input"), justify="right")
    for name in result.tests[0].verdicts:
        table.add_column(plain(name), overflow="fold")
    for test in result.tests:
        verdicts = (Text(verdict, verdict_style(verdict)) for verdict in test.verdicts.values())
        table.add_row(test.name, format_bytes(test.input_bytes), *verdicts)
    added = (
        plain(
            _("Test {name} was added to defeat {solution}.").format(name=test.name, solution=test.added_for)
        )
        for test in result.tests
        if test.added_for
    )
    count = len(result.tests)
    made = ngettext("{count} test in {folder}", "{count} tests in {folder}", count)
    heading = _heading(_("Made"), made.format(count=count, folder=short_path(result.folder)))
    return Group(indented(table), heading, *map(indented, added), *map(note_line, result.notes))


def export_report(result: ExportResult) -> Group:
    written = ngettext("{path}, with {count} test", "{path}, with {count} tests", result.tests)
    judged = (
        _("On the package, {name} scores {score:g} ({verdict}).").format(
            name=each.name, score=round(each.score, 2), verdict=verdict_name(each.verdict)
        )
        for each in result.judged
    )
    return Group(
        _heading(_("Exported"), written.format(path=short_path(result.path), count=result.tests)),
        *(indented(plain(line)) for line in judged),
        *map(note_line, result.notes),
    )


def _heading(word: str, rest: str) -> Text:
    return Text.assemble((word, verdict_style(Verdict.AC)), "  ", plain(rest))
