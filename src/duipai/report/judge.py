"""Shows a row for each test as it ends, then the subtasks, the first failure and the score."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from rich.cells import cell_len, set_cell_size
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from duipai.comparing.hints import hint_for
from duipai.formats.problem import Problem, name_of
from duipai.grading.results import CaseResult, FailedOutput, GradingStarted, JudgeResult, SubtaskResult
from duipai.i18n import _, in_a_list, ngettext, with_commas
from duipai.judging.verdicts import last_words
from duipai.model import Role, Verdict
from duipai.report.audit import finding_report
from duipai.report.difference import Excerpt, SideBySide
from duipai.report.explain import Explanation, debug_line
from duipai.report.run import time_and_memory
from duipai.report.terminal import indented, note_line, plain, short_path, verdict_name, verdict_style
from duipai.text import listed
from duipai.units import format_bytes, format_points, format_seconds

_MOST_NAME_CELLS = 32
_REDRAW_SECONDS = 0.1
_FEW_TESTS = 50


class JudgeDisplay:
    """Prints a row for each test, with one live line below them.

    Rows are not redrawn, so a table can scroll.
    """

    def __init__(self, console: Console) -> None:
        self._console = console
        self._live = Live(Text(_("Building..."), "cyan"), console=console, transient=True)
        self._notes: set[str] = set()
        self._rows: list[Text] = []
        self._drawn = 0.0

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start(refresh=True)
        return self

    def __exit__(self, *_exception: object) -> None:
        self._flush()
        self._live.stop()

    def show(self, event: GradingStarted | CaseResult) -> None:
        if isinstance(event, GradingStarted):
            self._start(event)
            return
        if heading := self._headings.get(self._done):
            self._rows.append(plain(heading, "bold"))
        self._rows.append(self._row(event))
        self._done += 1
        # Drawing costs more than a small test runs, so in a long run rows are drawn together.
        if self._total - self._done < _FEW_TESTS or time.monotonic() - self._drawn > _REDRAW_SECONDS:
            self._flush()

    def finish(self, result: JudgeResult) -> None:
        self._print_notes(result.notes)
        self._console.print(Group(*_conclusion(result)))

    def _start(self, started: GradingStarted) -> None:
        self._flush()
        problem, tests = started.problem, started.problem.tests
        self._console.print(_setup(started))
        self._print_notes(problem.notes)
        self._done, self._total = 0, len(tests)
        self._width = min(
            _MOST_NAME_CELLS, max(cell_len(name) for name in [_("Test"), *(t.name for t in tests)])
        )
        self._headings = dict(_subtask_headings(problem))
        titles = self._cells(_("Test"), _("Verdict"), _("CPU"), _("Memory"))
        self._console.print(Text("\n" + "".join(titles).rstrip(), "dim"))
        self._live.update(Text(_("Judging..."), "cyan"))

    def _print_notes(self, notes: tuple[str, ...]) -> None:
        for note in notes:
            if note not in self._notes:
                self._notes.add(note)
                self._console.print(note_line(note))

    def _cells(self, name: str, verdict: str, cpu: str, memory: str) -> list[str]:
        while cell_len(name) > self._width:  # the end of a name tells tests apart
            name = "..." + name[4:]
        padded = set_cell_size(name, self._width)
        right = [" " * (10 - cell_len(text)) + text for text in (cpu, memory)]
        return [f"  {padded}  ", set_cell_size(verdict, 7), *right]

    def _row(self, result: CaseResult) -> Text:
        name, verdict, cpu, memory = self._cells(result.name, result.verdict, *time_and_memory(result))
        message = result.message.partition("\n")[0]
        if 0 < result.share < 1:
            message = f"{result.share:.0%} {message}"
        row = Text.assemble(plain(name), (verdict, verdict_style(result.verdict)), cpu, memory)
        row.append_text(plain(f"  {message}".rstrip(), "" if result.failed else "dim"))
        if self._console.is_terminal:
            row.truncate(self._console.width, overflow="ellipsis")
        return row

    def _flush(self) -> None:
        if self._rows:
            progress = _("{done:,} of {total:,} tests judged").format(done=self._done, total=self._total)
            self._live.update(Text(progress, "cyan"))
            self._console.print(Text("\n").join(self._rows), soft_wrap=True)
            self._rows, self._drawn = [], time.monotonic()


def _setup(started: GradingStarted) -> Table:
    problem, tests = started.problem, started.problem.tests
    count = ngettext("{count:,} test", "{count:,} tests", len(tests)).format(count=len(tests))
    times, sizes = (
        sorted({t.limits.cpu_seconds for t in tests}),
        sorted({t.limits.memory_bytes for t in tests}),
    )
    limits = [_span(list(map(format_seconds, times))), _span(list(map(format_bytes, sizes)))]
    files = [name for name in (problem.files.input_name, problem.files.output_name) if name]
    rows = {
        Role.SOLUTION.word: started.program,
        _("problem"): with_commas([problem.layout, count, *limits, *files]),
    }
    if flags := [*problem.rules.cxxflags, *problem.rules.flags]:
        rows[_("judge's flags")] = " ".join(flags)
    if problem.grader:
        rows[_("grader")] = listed([path.name for path in problem.grader])
    if problem.interactor:
        rows[Role.INTERACTOR.word] = name_of(problem.interactor.source)
    if problem.checker:
        rows[Role.CHECKER.word] = name_of(problem.checker.source)
    elif not problem.interactor:
        rows[Role.CHECKER.word] = in_a_list(
            dict.fromkeys((t.comparison or problem.comparison).name for t in tests)
        )
    table = Table.grid(padding=(0, 2))
    for label, text in rows.items():
        table.add_row(Text(label, "dim"), plain(text))
    return table


def _span(values: list[str]) -> str:
    return values[0] if len(values) == 1 else f"{values[0]} - {values[-1]}"


def _subtask_headings(problem: Problem) -> Iterator[tuple[int, str]]:
    position = 0
    for subtask in problem.subtasks if len(problem.subtasks) > 1 else ():
        yield position, _("Subtask {name}").format(name=subtask.name)
        position += len(subtask.tests)


def _conclusion(result: JudgeResult) -> Iterator[RenderableType]:
    if result.compile_error:
        yield plain(result.compile_error)
    if (failure := result.first_failure) and failure.evidence:
        yield ""
        title = _("{verdict} on test {name}").format(verdict=verdict_name(failure.verdict), name=failure.name)
        yield plain(title, "bold")
        yield indented(Group(*_evidence(failure, failure.evidence, result.transcript)))
    if (crash := result.crash) and crash.cause:
        yield indented(finding_report(crash.cause))
    if crash and crash.input:
        yield from map(indented, debug_line(crash.source, crash.run_options, crash.input))
    remarks = list(map(_remark, result.subtasks))
    if (len(result.subtasks) > 1 or any(remarks)) and not result.compile_error:
        table = Table.grid(padding=(0, 2))
        for subtask, remark in zip(result.subtasks, remarks, strict=True):
            points = f"{format_points(subtask.score)}/{format_points(subtask.full_score)}"
            verdict = Text(subtask.verdict, verdict_style(subtask.verdict))
            table.add_row(
                plain(_("Subtask {name}").format(name=subtask.name)), verdict, points, plain(remark, "dim")
            )
        yield from ("", table)
    summary = _("score {score}/{full}, {passed:,} of {count:,} tests passed").format(
        score=format_points(result.score),
        full=format_points(result.full_score),
        passed=sum(test.verdict is Verdict.AC for test in result.tests),
        count=len(result.tests),
    )
    yield ""
    yield Text.assemble((verdict_name(result.verdict), verdict_style(result.verdict)), "  ", summary)


def _remark(subtask: SubtaskResult) -> str:
    if subtask.blocked_by:
        return _("It needs subtask {names}.").format(names=in_a_list(subtask.blocked_by))
    failures = [position for position, test in enumerate(subtask.tests) if test.failed]
    if failures and failures[0] >= subtask.counted:
        return _("The judge does not count the tests that failed.")
    return ""


def _evidence(
    failure: CaseResult, evidence: FailedOutput, transcript: Path | None
) -> Iterator[RenderableType]:
    answer, output, difference = evidence.answer, evidence.output, evidence.difference
    hint = evidence.hint
    if evidence.transcript is not None:
        yield Excerpt(evidence.transcript, from_end=True)
    elif failure.verdict is Verdict.WA:
        yield Excerpt(output) if answer is None else SideBySide(answer, output, difference)
        hint = hint or (answer is not None and difference and hint_for(answer, output, difference)) or ""
    yield from Explanation(failure.message, last_words(evidence.errors), hint).lines()
    if transcript:
        yield plain(_("The transcript is saved as {path}").format(path=short_path(transcript)))
