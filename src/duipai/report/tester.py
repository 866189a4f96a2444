"""Shows the results of `duipai-tester` in the words of Timus TESTER."""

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
from duipai.report.terminal import indented, note_line, plain, short_path, verdict_style
from duipai.report.validate import validate_summary
from duipai.units import format_points

# Scripts read the verdicts, the measures and the score, so these are the same in every language.
_VERDICTS = {
    Verdict.AC: "Accepted",
    Verdict.WA: "Wrong answer",
    Verdict.RE: "Runtime error",
    Verdict.TLE: "Time limit exceeded",
    Verdict.MLE: "Memory limit exceeded",
    Verdict.ILE: "Idleness limit exceeded",
    Verdict.OLE: "Output limit exceeded",
    Verdict.CE: "Compile error",
    Verdict.SKIPPED: "Skipped",
}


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
    memory = result.peak_bytes >> 10 if result.peak_bytes else "?"
    return f"wall {result.wall_seconds:.3f} s, CPU {result.cpu_seconds:.3f} s, {memory} KB"


def tested_report(tested: Tested, tester: TesterSettings) -> Group:
    result = tested.result
    word = {Verdict.AC: "ok", Verdict.RE: "crash"}.get(result.verdict, _VERDICTS[result.verdict].lower())
    line = Text.assemble(
        f"Test {result.name:>2}: ", (word, verdict_style(result.verdict)), (f"  ({measures(result)})", "dim")
    )
    return Group(line, *map(indented, _details(tested, tester)))


def tester_summary(result: JudgeResult, tester: TesterSettings) -> Group:
    lines = [*map(note_line, result.notes), Text(_VERDICTS[result.verdict], verdict_style(result.verdict))]
    if tester.scored:
        lines.append(Text(f"Score: {format_points(result.score)}"))
    return Group(*lines)


def validation_report(result: ValidateResult) -> Iterator[RenderableType]:
    for test in result.tests:
        word = ("correct", "green") if test.objection is None else ("incorrect", "bold red")
        yield Text.assemble(f"Test {test.name:>2}: ", word)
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
