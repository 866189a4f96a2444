"""Shows what an audit found, and how much it looked at."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from rich.console import Group, RenderableType
from rich.text import Text

from duipai.audit.findings import Check, Effort, Finding, FindingKind
from duipai.i18n import _, ngettext, with_commas
from duipai.model import Role
from duipai.report.terminal import indented, note_line, plain, short_path
from duipai.search.results import StressResult

_MOST_STRETCHES = 5
_MOST_CODE_CHARACTERS = 200


def audit_report(result: StressResult) -> Group:
    audit, programs = result.audit, result.setup.programs
    efforts = () if result.failure else audit.efforts
    alike = groupby(efforts, lambda effort: set(effort.checks) - {Check.LINES})
    unreached = [finding for finding in audit.findings if finding.kind is FindingKind.NEVER_RAN]
    return Group(
        *(indented(plain(_effort_line(list(group), programs))) for _checks, group in alike),
        *(finding_report(finding) for finding in audit.findings if finding.kind is not FindingKind.NEVER_RAN),
        *(_unreached_report(unreached) if unreached else ()),
        *map(note_line, audit.notes),
    )


def finding_report(finding: Finding) -> Group:
    if finding.kind is FindingKind.SAME_ANSWERS:
        return Group(plain(finding.message, "yellow"))
    is_cause = finding.role is Role.SOLUTION and not finding.request
    heading = _("Cause:") if is_cause else _("Undefined behaviour:")
    details = [_code_line(finding.code)] if finding.code else []
    is_suspect = finding.kind is FindingKind.SUSPECT
    label = (_("Suspect:"), "bold yellow") if is_suspect else (heading, "bold red")
    if finding.role is Role.REFERENCE and not is_suspect:
        details.append(Text(_("This is the reference, so its answers cannot be trusted."), "yellow"))
    if finding.saved:
        details.append(plain(_("It happens on {path}.").format(path=short_path(finding.saved))))
    return Group(
        Text.assemble(label, " ", plain(finding.place, "bold"), "  ", plain(finding.message)),
        *map(indented, details),
    )


def _effort_line(efforts: Sequence[Effort], programs: Mapping[Role, str]) -> str:
    names = {
        Check.MEMORY: _("memory"),
        Check.ARITHMETIC: _("overflow, indices"),
        Check.LIBRARY: _("STL"),
        Check.UNINITIALISED: _("unset values"),
        Check.LINES: _("coverage"),
    }
    counts = (
        ngettext("{name} on {count:,} input", "{name} on {count:,} inputs", each.inputs).format(
            name=programs[each.role], count=each.inputs
        )
        for each in efforts
    )
    checks = (name for check, name in names.items() if any(check in each.checks for each in efforts))
    return _("Audited {programs}: {checks}.").format(programs=with_commas(counts), checks=with_commas(checks))


def _unreached_report(findings: Sequence[Finding]) -> Iterator[RenderableType]:
    """Show the lines that never ran. Of those that follow each other, only the first is quoted."""
    yield plain(findings[0].message, "yellow")
    runs = groupby(enumerate(findings), lambda numbered: (numbered[1].line or 0) - numbered[0])
    stretches = [[finding for _position, finding in run] for _key, run in runs]
    for stretch in stretches[:_MOST_STRETCHES]:
        place = plain(f"{stretch[0].file}:{_span(stretch)}  ")
        line = _code_line(stretch[0].code)
        yield indented(Text.assemble(place, line, no_wrap=True, overflow="ellipsis"))
    if rest := stretches[_MOST_STRETCHES:]:
        yield indented(Text(_("and lines {lines}").format(lines=", ".join(map(_span, rest)))))


def _span(stretch: Sequence[Finding]) -> str:
    return f"{stretch[0].line}-{stretch[-1].line}" if len(stretch) > 1 else str(stretch[0].line)


def _code_line(code: str) -> Text:
    return Text.assemble(plain(code[:_MOST_CODE_CHARACTERS], "dim"), no_wrap=True, overflow="ellipsis")
