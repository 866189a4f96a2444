"""Shows a search while it runs: the programs once, then one live line."""

from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from duipai.audit.findings import Finding
from duipai.i18n import _
from duipai.report.audit import audit_report, finding_report
from duipai.report.setup import setup_report
from duipai.report.shrink import shrinking_line
from duipai.report.stress import lead_report, stress_report
from duipai.report.terminal import labelled, plain, short_path
from duipai.search.results import Auditing, Lead, SearchEvent, Shrinking, StressResult, Suspected
from duipai.search.tally import Summary, Wait
from duipai.units import format_seconds
from duipai.workspace.model import Setup, TrialProgress


class SearchDisplay:
    """Shows the events of one search on a console, and then its result."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._live = Live(console=console, transient=True, auto_refresh=False)
        self._failure_shown = False

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._live.stop()

    def show(self, event: SearchEvent) -> None:
        match event:
            case TrialProgress(built, total):
                line = _("Finding the solution: {built} of {total} built. To skip this: duipai NAME")
                self._status(line.format(built=built, total=total))
            case Setup():
                self._setup = event
                self._console.print(setup_report(event))
                self._status(_("Building..."))
            case Summary(waiting=Wait(role, seconds)):
                line = _("{tests:,} tests; waiting for {name} for {seconds:.0f} s  (Ctrl-C stops)")
                self._status(line.format(tests=event.tests, name=self._setup.name_of(role), seconds=seconds))
            case Suspected(seed):
                self._status(_("Seed {seed} seems to fail. Repeating it alone...").format(seed=seed))
            case Summary():
                self._status(_progress_line(event))
            case Shrinking():
                self._status(shrinking_line(event))
            case Finding():
                going_on = Text(
                    _("The search for a wrong answer goes on. Ctrl-C ends it and saves this input."), "dim"
                )
                self._console.print(finding_report(event), going_on)
            case Lead():
                self._console.print(lead_report(event, self._setup))
            case Auditing(result):
                self._failure_shown = result.failure is not None
                if self._failure_shown:
                    self._console.print(stress_report(result))
                self._status(_("Looking for the cause...") if self._failure_shown else _("Auditing..."))

    def finish(self, result: StressResult) -> None:
        """Print what has not been shown yet."""
        self._console.print(audit_report(result) if self._failure_shown else stress_report(result))
        if result.page:
            self._console.print(Group(labelled(_("Page:"), short_path(result.page))))

    def _status(self, line: str) -> None:
        self._live.update(
            Text.assemble(plain(line, "cyan"), no_wrap=True, overflow="ellipsis"),
            refresh=self._live.is_started,
        )


def _progress_line(summary: Summary) -> str:
    return _(
        "{tests:,} tests, {distinct:,} distinct, {rate:,.0f}/s, slowest {slowest}  (Ctrl-C stops)"
    ).format(
        tests=summary.tests,
        distinct=summary.distinct,
        rate=summary.tests / summary.seconds if summary.seconds else 0,
        slowest=format_seconds(summary.slowest.cpu_seconds),
    )
