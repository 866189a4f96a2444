"""Shows time and memory against size, drawn as bars whose whole length is the limit."""

from collections.abc import Iterator

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from duipai.i18n import _
from duipai.model import Limits, Verdict
from duipai.report.audit import finding_report
from duipai.report.explain import explain
from duipai.report.setup import setup_report
from duipai.report.stress_json import finding_json
from duipai.report.terminal import indented, labelled, short_path, verdict_name, verdict_style
from duipai.search.scale import ScaleEvent, ScaleResult, Timing
from duipai.units import format_bytes, format_seconds
from duipai.workspace.model import Setup

_NUMBER_CELLS = 10
_LEAST_BAR_CELLS, _MOST_BAR_CELLS = 4, 30
_CLOSE = 0.5  # of a limit; a judge may well be twice as slow


class ScaleDisplay:
    """Prints each row as soon as it is measured."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._limits = Limits()
        self._bar_cells = max(
            _LEAST_BAR_CELLS, min(_MOST_BAR_CELLS, (console.width - 4 * _NUMBER_CELLS - 6) // 2)
        )

    def show(self, event: ScaleEvent) -> None:
        if isinstance(event, Setup):
            self._limits = event.limits
            self._console.print(setup_report(event))
            self._row("bold", _("size"), _("input"), _("time"), "", _("memory"), "")
            return
        run = event.outcome.run
        self._row(
            "",
            f"{event.size:,}",
            format_bytes(event.input_bytes),
            format_seconds(run.cpu_seconds),
            self._bar(run.cpu_seconds / self._limits.cpu_seconds),
            format_bytes(run.peak_bytes) if run.peak_bytes else "?",
            self._bar((run.peak_bytes or 0) / self._limits.memory_bytes),
        )

    def _row(self, style: str, *cells: str | Text) -> None:
        row = Table.grid(padding=(0, 1))
        for is_bar in (False, False, False, True, False, True):
            row.add_column(width=self._bar_cells if is_bar else _NUMBER_CELLS, justify="right", no_wrap=True)
        row.add_row(*cells, style=style)
        self._console.print(row)

    def _bar(self, share: float) -> Text:
        filled = min(self._bar_cells, round(share * self._bar_cells))
        colour = "red" if share > 1 else "yellow" if share > _CLOSE else "green"
        block = "#" if self._console.options.ascii_only else "█"
        return Text.assemble((block * filled, colour), ("." * (self._bar_cells - filled), "dim"))


def scale_report(result: ScaleResult) -> Group:
    last = result.timings[-1]
    passed = result.verdict is Verdict.AC
    heading = _("Within the limits") if passed else verdict_name(result.verdict)
    where = _("at size {size:,}").format(size=last.size)
    limits = result.setup.limits
    details = _margin(last, limits) if passed else explain(last.outcome, limits).lines()
    return Group(
        Text.assemble((heading, verdict_style(result.verdict)), "  ", where),
        *map(indented, (*details, *_growth(result))),
        *([finding_report(result.cause)] if result.cause else []),
        *([labelled(_("Saved:"), short_path(result.saved.input))] if result.saved else []),
    )


def _margin(timing: Timing, limits: Limits) -> Iterator[RenderableType]:
    run = timing.outcome.run
    time_share = run.cpu_seconds / limits.cpu_seconds
    yield Text(_("It used {share:.0%} of the time limit.").format(share=time_share))
    if run.peak_bytes:
        yield Text(
            _("It used {share:.0%} of the memory limit.").format(share=run.peak_bytes / limits.memory_bytes)
        )
    if time_share > _CLOSE:
        yield Text(_("That is close: a slower judge may not pass it."), "yellow")
    yield Text(_("Each row is the slowest input that was tried. The worst case may be slower."), "dim")


def _growth(result: ScaleResult) -> Iterator[RenderableType]:
    if result.exponent is not None:
        yield Text(_("The time grows about like size^{exponent:.1f}.").format(exponent=result.exponent))
    if result.verdict is Verdict.AC and result.timings[-1].size < result.largest:
        yield Text(_("The input did not grow past this size."), "yellow")


def scale_json(result: ScaleResult) -> dict[str, object]:
    return {
        "verdict": result.verdict,
        "seed": result.setup.seed,
        "sizes": [
            {
                "size": timing.size,
                "input_bytes": timing.input_bytes,
                "verdict": timing.outcome.verdict,
                "cpu_ms": round(timing.outcome.run.cpu_seconds * 1000, 3),
                "memory_kib": timing.outcome.run.peak_bytes and timing.outcome.run.peak_bytes >> 10,
            }
            for timing in result.timings
        ],
        "exponent": result.exponent and round(result.exponent, 2),
        "findings": [finding_json(result.cause)] if result.cause else [],
        "failure": result.saved and {"input": result.saved.input},
    }
