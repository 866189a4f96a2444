"""Shows what an audit found, and how much it looked at."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from rich.console import Group, RenderableType
from rich.text import Text

from duipai.audit.findings import Check, Effort, Finding, FindingKind
from duipai.i18n import _, in_a_list, ngettext
from duipai.model import Role
from duipai.report.terminal import indented, note_line, plain, short_path, unbroken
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
        unbroken(label, " ", plain(_place_of(finding), "bold"), "  ", plain(finding.message)),
        *map(indented, details),
    )


def _effort_line(efforts: Sequence[Effort], programs: Mapping[Role, str]) -> str:
    checks = {check for each in efforts for check in each.checks}
    faults = {
        Check.MEMORY: _("bad memory use"),
        Check.ARITHMETIC: _("overflow"),
        Check.LIBRARY: _("STL misuse"),
        Check.UNINITIALISED: _("unset values"),
    }
    sought = [name for check, name in faults.items() if check in checks]
    sought = [_("undefined behaviour")] if len(sought) == len(faults) else sought
    sought += [_("coverage")] if Check.LINES in checks else []
    count = min(each.inputs for each in efforts)
    line = ngettext(
        "Audited {programs} on {count:,} input for {checks}.",
        "Audited {programs} on {count:,} inputs for {checks}.",
        count,
    )
    return line.format(
        programs=in_a_list(programs[each.role] for each in efforts), count=count, checks=in_a_list(sought)
    )


def _place_of(finding: Finding) -> str:
    """Return `file:line` as it counts from the current folder, so that it can be clicked."""
    return short_path(finding.folder / finding.place) if finding.folder else finding.place


def _unreached_report(findings: Sequence[Finding]) -> Iterator[RenderableType]:
    """Show the lines that never ran. Of those that follow each other, only the first is quoted."""
    yield plain(findings[0].message, "yellow")
    runs = groupby(enumerate(findings), lambda numbered: (numbered[1].line or 0) - numbered[0])
    stretches = [[finding for _position, finding in run] for _key, run in runs]
    for stretch in stretches[:_MOST_STRETCHES]:
        place = plain(_place_of(stretch[0]) + (f"-{stretch[-1].line}  " if len(stretch) > 1 else "  "))
        line = _code_line(stretch[0].code)
        yield indented(Text.assemble(place, line, no_wrap=True, overflow="ellipsis"))
    if rest := stretches[_MOST_STRETCHES:]:
        yield indented(Text(_("and lines {lines}").format(lines=in_a_list(map(_span, rest)))))


def _span(stretch: Sequence[Finding]) -> str:
    return f"{stretch[0].line}-{stretch[-1].line}" if len(stretch) > 1 else str(stretch[0].line)


def _code_line(code: str) -> Text:
    return Text.assemble(plain(code[:_MOST_CODE_CHARACTERS], "dim"), no_wrap=True, overflow="ellipsis")
