"""The report of a search, which fits a screen."""

from collections.abc import Iterator
from contextlib import suppress

from rich.console import Group, RenderableType
from rich.text import Text

from duipai.i18n import _, ngettext
from duipai.judging.model import Origin, Outcome
from duipai.model import Role, Verdict
from duipai.report.audit import audit_report
from duipai.report.difference import Excerpt, SideBySide
from duipai.report.explain import debug_line, explain, flaky_remark
from duipai.report.setup import setup_report
from duipai.report.shrink import shrunk_from, validity_report
from duipai.report.terminal import (
    indented,
    labelled,
    new_console,
    note_line,
    plain,
    short_path,
    verdict_name,
    verdict_style,
)
from duipai.search.results import Ending, Failure, StressResult
from duipai.search.store import Saved
from duipai.search.tally import Summary
from duipai.toolchains.locate import join_command
from duipai.units import format_bytes, format_seconds
from duipai.workspace.model import Setup

_INPUT_LINES = 6
_SHRUNK_LINES = 12
_CONVERSATION_LINES = 8


def stress_report(result: StressResult) -> Group:
    body = _failure_report(result, result.failure) if result.failure else _pass_report(result)
    return Group(*body, audit_report(result), *map(note_line, result.notes))


def write_log(result: StressResult) -> None:
    """Keep the report beside the saved failure, unless the user has a file of that name."""
    assert result.failure and result.failure.saved
    with suppress(OSError), result.failure.saved.file(".log").open("x", encoding="utf-8") as log:
        console = new_console(file=log, width=100, color_system=None, force_terminal=False)
        console.print(setup_report(result.setup), stress_report(result), crop=False)


def _pass_report(result: StressResult) -> Iterator[RenderableType]:
    summary = result.summary
    if result.ending is Ending.PASSED:
        nothing = _("The solution is right on this input, so there is nothing to shrink.")
        yield Text.assemble((_("Passed"), verdict_style(Verdict.AC)), "  ", nothing)
        return
    counted = ngettext("{tests:,} test in {time}", "{tests:,} tests in {time}", summary.tests).format(
        tests=summary.tests, time=format_seconds(summary.seconds)
    )
    if result.ending is Ending.INTERRUPTED:
        yield Text.assemble(
            (_("Interrupted"), "bold yellow"), "  ", _("no failure in {tests}").format(tests=counted)
        )
    else:
        yield Text.assemble((_("Passed"), verdict_style(Verdict.AC)), "  ", counted)
    if summary.tests:
        yield indented(Text("\n".join(_pass_details(result))))


def _pass_details(result: StressResult) -> Iterator[str]:
    summary = result.summary
    variety = (
        _("Distinct inputs: about {inputs:,}. Distinct answers: about {answers:,}.")
        if summary.estimated
        else _("Distinct inputs: {inputs:,}. Distinct answers: {answers:,}.")
    )
    yield variety.format(inputs=summary.distinct, answers=summary.distinct_answers)
    yield _usage_line(summary)
    if result.ending is Ending.DRY and Role.GENERATOR not in result.setup.programs:
        yield _("The interactor ran dry: it had long drawn nothing new.")
    elif result.ending is Ending.DRY:
        yield _("The generator ran dry: it had long made nothing new. Widen its ranges to test more.")
    if not result.setup.programs.keys() & {Role.REFERENCE, Role.CHECKER, Role.INTERACTOR}:
        yield _("With no reference, only crashes and limits were checked, not the answers.")


def _usage_line(summary: Summary) -> str:
    return _("Slowest test: {time} (seed {seed}). Peak memory: {memory}.").format(
        time=format_seconds(summary.slowest.cpu_seconds),
        seed=summary.slowest.seed,
        memory=format_bytes(summary.peak_bytes) if summary.peak_bytes else _("not measured"),
    )


def _failure_report(result: StressResult, failure: Failure) -> Iterator[RenderableType]:
    verdict = failure.outcome.verdict
    yield Text.assemble(
        (verdict_name(verdict), verdict_style(verdict)), "  ", plain(where_it_failed(result, failure))
    )
    played = failure.outcome.played
    if failure.input or not played:
        yield Text.assemble((_("Input"), "bold"), shrunk_from(failure))
        yield indented(Excerpt(failure.input, _SHRUNK_LINES if failure.shrinkage else _INPUT_LINES))
    if played:
        yield Text.assemble(
            (_("Conversation"), "bold"), "  ", (_("< sent to the solution, > written by it"), "dim")
        )
        yield indented(Excerpt(played.transcript.text, _CONVERSATION_LINES, from_end=True))
    elif verdict is Verdict.WA:
        yield from _outputs(failure.outcome)
    yield from explain(failure.outcome, result.setup.limits).lines()
    if failure.flaky:
        yield Text(flaky_remark(), "yellow")
    if failure.shrinkage:
        yield validity_report(failure.shrinkage)
    if failure.saved:
        yield from _saved_report(failure, failure.saved, result.setup)


def where_it_failed(result: StressResult, failure: Failure) -> str:
    if failure.outcome.verdict is Verdict.UB:
        return _("on seed {seed}, though no test gave a wrong answer").format(seed=failure.seed)
    if failure.origin is Origin.SAMPLE:
        return _("on the sample {name}").format(name=failure.test.name)
    if failure.origin is Origin.GIVEN:
        return _("on {name}").format(name=failure.test.name)
    if failure.origin is Origin.SAVED:
        return _("again on {name}").format(name=failure.test.name)
    return _("on test {number:,} (seed {seed}), after {time}").format(
        number=result.summary.tests, seed=failure.seed, time=format_seconds(result.summary.seconds)
    )


def _outputs(outcome: Outcome) -> Iterator[RenderableType]:
    if outcome.answer is None:
        yield Text(_("Actual"), "bold")
        yield indented(Excerpt(outcome.run.output, _INPUT_LINES))
    else:
        yield SideBySide(outcome.answer, outcome.run.output, outcome.ruling and outcome.ruling.difference)


def _saved_report(failure: Failure, saved: Saved, setup: Setup) -> Iterator[RenderableType]:
    kinds = (".ans", ".actual", ".stderr", ".in.original", ".transcript", ".sent")
    endings = [ending for ending in kinds if saved.file(ending).exists()]
    files = [short_path(saved.input), *(saved.file(ending).name for ending in endings)]
    solution = setup.solution
    assert solution
    is_command = solution.home or solution.tool or solution.arguments
    program = solution.name if is_command else short_path(solution.path)
    words = ["duipai", "run", program, *setup.run_options]
    words += ["--seed", str(failure.seed)] if failure.flaky else []
    given = saved.file(".sent") if failure.outcome.played else saved.input
    replay = f"{join_command(words)} < {join_command([short_path(given)])}"
    yield labelled(_("Saved:"), ", ".join(files))
    if given.exists():
        yield labelled(_("Replay:"), replay)
        if failure.outcome.verdict in (Verdict.RE, Verdict.UB):
            yield from debug_line(solution.path, setup.run_options, given)
