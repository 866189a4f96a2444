"""Shows the report of a search, which fits a screen."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal

from rich.console import Group, RenderableType
from rich.text import Text

from duipai.i18n import _, in_a_list, in_a_row, ngettext, with_commas
from duipai.judging.model import Origin, Outcome
from duipai.model import Role, Verdict
from duipai.report.audit import audit_report, finding_report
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
from duipai.search.results import Failure, Lead, SearchEnding, StressResult
from duipai.search.store import Saved
from duipai.search.tally import Slowest
from duipai.toolchains.locate import join_command
from duipai.units import format_bytes, format_seconds
from duipai.workspace.model import Setup

_INPUT_LINES = 6
_SHRUNK_LINES = 12
_CONVERSATION_LINES = 8
_MOST_RANGES = 8
_NOTABLE_SHARE_OF_TIME = 0.1


def stress_report(result: StressResult) -> Group:
    body = _failure_report(result, result.failure) if result.failure else _pass_report(result)
    leads = map(_lead_line, result.leads)
    return Group(*body, audit_report(result), *leads, *map(note_line, result.notes))


def lead_report(lead: Lead, setup: Setup) -> Group:
    failure = lead.failure
    heading = (
        _("The outputs differ, but the reference may be the wrong one")
        if lead.doubts_reference
        else _("{verdict}, on an input that may not be legal").format(
            verdict=verdict_name(failure.outcome.verdict)
        )
    )
    return Group(
        Text.assemble((_("Lead"), "bold yellow"), "  ", heading),
        indented(plain(lead.question, "yellow")),
        *_evidence(failure, setup),
        *([finding_report(lead.cause)] if lead.cause else []),
        *(_saved_report(failure, failure.saved, setup) if failure.saved else []),
    )


def _lead_line(lead: Lead) -> Text:
    path = [short_path(lead.failure.saved.input)] if lead.failure.saved else []
    line = plain("  ".join([*path, lead.question.splitlines()[0]]))
    return Text.assemble((_("Lead:"), "bold yellow"), " ", line)


def write_log(result: StressResult) -> None:
    """Keep the report beside the saved failure, unless the user has a file of that name."""
    assert result.failure and result.failure.saved
    with suppress(OSError), result.failure.saved.file(".log").open("x", encoding="utf-8") as log:
        console = new_console(file=log, width=100, color_system=None, force_terminal=False)
        console.print(setup_report(result.setup), stress_report(result), crop=False)


def _pass_report(result: StressResult) -> Iterator[RenderableType]:
    summary = result.summary
    if result.ending is SearchEnding.PASSED:
        nothing = _("The solution is right on this input, so there is nothing to shrink.")
        yield Text.assemble((_("Passed"), verdict_style(Verdict.AC)), "  ", nothing)
        return
    counted = ngettext("{tests:,} test in {time}", "{tests:,} tests in {time}", summary.tests).format(
        tests=summary.tests, time=format_seconds(summary.seconds)
    )
    if summary.explored:
        counted = _("{tests}, and {count:,} more explored").format(tests=counted, count=summary.explored)
    if result.ending is SearchEnding.INTERRUPTED:
        yield Text.assemble(
            (_("Interrupted"), "bold yellow"), "  ", _("no failure in {tests}").format(tests=counted)
        )
    elif result.leads:
        heading = ngettext("No failure, but {count} lead", "No failure, but {count} leads", len(result.leads))
        yield Text.assemble((heading.format(count=len(result.leads)), "bold yellow"), "  ", counted)
    else:
        yield Text.assemble((_("Passed"), verdict_style(Verdict.AC)), "  ", counted)
    if summary.tests:
        yield indented(Text("\n".join(_pass_details(result))))


def _pass_details(result: StressResult) -> Iterator[str]:
    summary = result.summary
    variety = (
        _("Distinct inputs: about {inputs:,}; answers: about {answers:,}.")
        if summary.estimated
        else _("Distinct inputs: {inputs:,}; answers: {answers:,}.")
    )
    memory = format_bytes(summary.peak_bytes) if summary.peak_bytes else _("not measured")
    yield in_a_row(
        variety.format(inputs=summary.distinct, answers=summary.distinct_answers),
        _slowest_sentence(summary.slowest, result.setup),
        _("Peak memory: {memory}.").format(memory=memory),
    )
    if covered := in_a_row(_ranges_line(result.coverage.ranges), *_sizes_sentence(result)):
        yield covered
    if result.ending is SearchEnding.DRY and Role.GENERATOR not in result.setup.programs:
        yield _("The interactor ran dry: it had long drawn nothing new.")
    elif result.ending is SearchEnding.DRY:
        yield _("The generator ran dry: it had long made nothing new. Widen its ranges to test more.")
    if not result.setup.programs.keys() & {Role.REFERENCE, Role.CHECKER, Role.INTERACTOR}:
        yield _("With no reference, only crashes and limits were checked, not the answers.")


def _ranges_line(ranges: Mapping[str, tuple[int | Decimal, int | Decimal]]) -> str:
    varied = [f"{name} {_short(low)}..{_short(high)}" for name, (low, high) in ranges.items() if low < high]
    values = with_commas(varied[:_MOST_RANGES] + ["..."] * (len(varied) > _MOST_RANGES))
    blind = (
        _("{name} was always {value}.").format(name=name, value=_short(low))
        for name, (low, high) in ranges.items()
        if low == high
    )
    return in_a_row(_("Values: {ranges}.").format(ranges=values) if varied else "", *blind)


def _short(number: int | Decimal) -> str:
    """Return the number as a statement would write it, such as 2e5."""
    return re.sub(r"^(-?[1-9])(0{5,})$", lambda found: f"{found[1]}e{len(found[2])}", str(number))


def _sizes_sentence(result: StressResult) -> Iterator[str]:
    compared, run = result.coverage.largest_compared, result.coverage.largest_run
    if 0 < compared < run:
        yield _("Compared up to size {compared:,}, run up to {run:,}.").format(compared=compared, run=run)
    elif run:
        yield _("Sizes up to {run:,}.").format(run=run)


def _slowest_sentence(slowest: Slowest, setup: Setup) -> str:
    if slowest.cpu_seconds < _NOTABLE_SHARE_OF_TIME * setup.limits.cpu_seconds:
        sentence = _("Slowest: {time}.")
    elif slowest.is_explored:
        sentence = _("Slowest: {time} of {limit}.")
    else:
        sentence = _("Slowest: {time} of {limit} (seed {seed}).")
    time, limit = map(format_seconds, (slowest.cpu_seconds, setup.limits.cpu_seconds))
    return sentence.format(time=time, limit=limit, seed=slowest.seed)


def _failure_report(result: StressResult, failure: Failure) -> Iterator[RenderableType]:
    verdict = failure.outcome.verdict
    yield Text.assemble(
        (verdict_name(verdict), verdict_style(verdict)), "  ", plain(where_it_failed(result, failure))
    )
    yield from _evidence(failure, result.setup)
    if failure.flaky:
        yield Text(flaky_remark(), "yellow")
    if failure.shrinkage:
        yield validity_report(failure.shrinkage)
    if failure.saved:
        yield from _saved_report(failure, failure.saved, result.setup)


def _evidence(failure: Failure, setup: Setup) -> Iterator[RenderableType]:
    played = failure.outcome.played
    if failure.input or not played:
        yield Text.assemble((_("Input"), "bold"), shrunk_from(failure))
        yield indented(Excerpt(failure.input, _SHRUNK_LINES if failure.shrinkage else _INPUT_LINES))
    if played:
        yield Text.assemble(
            (_("Conversation"), "bold"), "  ", (_("< sent to the solution, > written by it"), "dim")
        )
        yield indented(Excerpt(played.transcript.text, _CONVERSATION_LINES, from_end=True))
    elif failure.outcome.verdict is Verdict.WA:
        yield from _outputs(failure.outcome)
    yield from explain(failure.outcome, setup.limits).lines()


def where_it_failed(result: StressResult, failure: Failure) -> str:
    if failure.origin is Origin.EXPLORED and not failure.test.name:
        return _("on an input that duipai made, after {time}").format(
            time=format_seconds(result.summary.seconds)
        )
    if failure.outcome.verdict is Verdict.UB and failure.origin is Origin.GENERATED:
        return _("on seed {seed}, though no test gave a wrong answer").format(seed=failure.seed)
    if failure.origin is Origin.SAMPLE:
        return _("on the sample {name}").format(name=failure.test.name)
    if failure.origin is Origin.GIVEN:
        return _("on {name}").format(name=failure.test.name)
    if failure.origin in (Origin.SAVED, Origin.EXPLORED):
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
    files = short_path(saved.input)
    if others := in_a_list(saved.file(ending).name for ending in endings):
        files = _("{input}, {others}").format(input=files, others=others)
    solution = setup.solution
    assert solution
    is_command = solution.home or solution.tool or solution.arguments
    program = solution.name if is_command else short_path(solution.path)
    words = ["duipai", "run", program, *setup.run_options]
    words += ["--seed", str(failure.seed)] if failure.flaky else []
    given = saved.file(".sent") if failure.outcome.played else saved.input
    replay = f"{join_command(words)} < {join_command([short_path(given)])}"
    yield labelled(_("Saved:"), files)
    if given.exists():
        yield labelled(_("Replay:"), replay)
        if failure.outcome.verdict in (Verdict.RE, Verdict.UB):
            yield from debug_line(solution.path, setup.run_options, given)
