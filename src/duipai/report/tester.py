"""What `duipai-tester` prints, in the words of Timus TESTER."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from duipai.data import size_of
from duipai.formats.timus import TesterSettings
from duipai.grading.results import CaseResult, JudgeResult
from duipai.grading.tester import Tested
from duipai.grading.validate import ValidateResult
from duipai.i18n import _
from duipai.model import Verdict
from duipai.report.difference import Excerpt
from duipai.report.judging import format_points, note_line
from duipai.report.terminal import indented, plain, short_path, verdict_name, verdict_style
from duipai.report.validating import validate_summary


def usage() -> str:
    return _(
        "duipai-tester                   judge by !test.ini in this folder\n"
        "duipai-tester PROGRAM [ARGS]    judge this program instead of RunProgram\n"
        "duipai-tester -v [PROGRAM ...]  validate the inputs: exit code 0 means valid\n"
        "duipai-tester -ini:FILE ...     take the settings from another file\n"
        "duipai-tester -run:COMMAND      run one command and show its time and memory\n"
        "duipai-tester -genini           write a new !test.ini\n"
        "duipai-tester -?                show this help\n"
        "Exit code: 0 all tests passed, 1 a test failed, 2 an error."
    )


def measures(result: CaseResult) -> str:
    return _("wall {wall:.3f} s, CPU {cpu:.3f} s, {memory} KB").format(
        wall=result.wall_seconds,
        cpu=result.cpu_seconds,
        memory=result.peak_bytes >> 10 if result.peak_bytes else "?",
    )


def tested_report(tested: Tested, tester: TesterSettings) -> Group:
    result = tested.result
    word = {Verdict.AC: _("ok"), Verdict.RE: _("crash")}.get(
        result.verdict, verdict_name(result.verdict).lower()
    )
    title = _("Test {name}").format(name=result.name.rjust(2))
    line = Text.assemble(
        title, ": ", (word, verdict_style(result.verdict)), (f"  ({measures(result)})", "dim")
    )
    return Group(line, *map(indented, _details(tested, tester)))


def tester_summary(result: JudgeResult, tester: TesterSettings) -> Group:
    lines = [*map(note_line, result.notes), Text(verdict_name(result.verdict), verdict_style(result.verdict))]
    if tester.scored:
        lines.append(Text(_("Score: {score}").format(score=format_points(result.score))))
    return Group(*lines)


def validation_report(result: ValidateResult) -> Iterator[RenderableType]:
    for test in result.tests:
        word = (_("correct"), "green") if test.objection is None else (_("incorrect"), "bold red")
        yield Text.assemble(_("Test {name}").format(name=test.name.rjust(2)), ": ", word)
        if test.objection:
            yield indented(plain(test.objection))
    yield from map(note_line, result.notes)
    yield validate_summary(result)


def _details(tested: Tested, tester: TesterSettings) -> Iterator[RenderableType]:
    result, evidence = tested.result, tested.result.evidence
    if evidence and not tester.hide_program_output:
        yield from (Excerpt(said, 20) for said in (evidence.printed, evidence.errors) if size_of(said))
    if result.message and not (tester.hide_checker_output and result.verdict in (Verdict.AC, Verdict.WA)):
        yield plain(result.message)
    if tested.answer_written:
        yield plain(_("Wrote the answer {path}").format(path=short_path(tested.answer_written)), "yellow")
