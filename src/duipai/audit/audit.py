"""The audit of a search: solution and reference, each built with checks and watched by a thread."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from threading import Event
from typing import Self

from duipai.audit.auditor import Auditor
from duipai.audit.census import AnswerCensus
from duipai.audit.findings import AuditResult, Finding, Kind
from duipai.audit.inspector import Inspector
from duipai.audit.instrument import without_lines
from duipai.audit.probe import cast_with
from duipai.audit.suspects import suspects_in
from duipai.audit.tracebacks import exception_in
from duipai.data import Data
from duipai.judging.cast import Cast
from duipai.model import Limit, Request, Role, Run
from duipai.processes.threads import result_of
from duipai.toolchains.locate import Source
from duipai.workspace.settings import Settings

_SHARE = 0.03  # of the search's cores, for each of the two programs


class Audit:
    """Create it before the programs are built, `begin` with the search, and `explain` or `conclude` after."""

    def __init__(self, settings: Settings, sources: Mapping[Role, Source]) -> None:
        self._settings, self._solution_name = settings, sources[Role.SOLUTION].name
        self._closing = ExitStack()
        self._search_ended = Event()
        self._census = AnswerCensus()
        self._known: list[Request] = []
        self._told: set[Role] = set()
        self._auditors: dict[Role, Auditor] = {}
        for role in () if settings.no_audit else (Role.SOLUTION, Role.REFERENCE):
            if (
                role in sources
                and (auditor := Auditor(role, sources[role], settings, self._closing)).is_possible
            ):
                self._auditors[role] = auditor
        self._closing.callback(self._search_ended.set)
        # The solution is what gets edited, and the cause of its failure is wanted at once.
        if (solution := self._auditors.get(Role.SOLUTION)) and solution.sees_faults:
            solution.start_building()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._closing.close()

    def begin(self, cast: Cast) -> None:
        self._cast = cast
        for auditor in self._auditors.values():
            auditor.start_patrol(cast, min(0.5, _SHARE * self._settings.jobs), self._search_ended)

    def offer(self, requests: Sequence[Request], answers: Sequence[Data]) -> None:
        """Tests that passed, of which some will be audited."""
        self._census.add(requests, answers)
        for auditor in self._auditors.values():
            auditor.backlog.add(requests)

    def insist_on(self, request: Request) -> None:
        """A sample or an earlier failure that passed. The solution is audited on each of these."""
        self._known.append(request)

    def news(self) -> Iterator[Finding]:
        """What was found since the last call."""
        for role, auditor in self._auditors.items():
            if role not in self._told and auditor.inspector and (finding := auditor.inspector.finding):
                self._told.add(role)
                yield finding

    def explain(self, request: Request, run: Run) -> AuditResult:
        """Why the solution failed in this run, and what was found on other inputs before."""
        self._search_ended.set()
        exception = exception_in(run, self._cast.solution.program)
        # An idle or flooding run would only wait or flood once more.
        is_worth_repeating = run.exceeded not in (Limit.WALL, Limit.OUTPUT)
        causes = [
            auditor.then(lambda inspector: inspector.explain(request, run))
            for auditor in self._auditors.values()
            if auditor.sees_faults and is_worth_repeating
        ]
        return self._with_suspects([AuditResult((exception,) if exception else ()), *map(result_of, causes)])

    def explain_breakdown(self, role: Role, request: Request) -> Finding | None:
        """Why a trusted program crashed on this input."""
        self._search_ended.set()
        if not ((auditor := self._auditors.get(role)) and auditor.sees_faults):
            return None
        found = auditor.then(lambda inspector: AuditResult(tuple(filter(None, [inspector.examine(request)]))))
        return next(iter(result_of(found).findings), None)

    def conclude(self, *, in_a_hurry: bool) -> AuditResult:
        """What there is to say of a search without a failure. In a hurry, no build is waited for."""
        self._search_ended.set()
        conclusions = [
            auditor.then(partial(Inspector.conclude, known=self._known if role is Role.SOLUTION else ()))
            for role, auditor in self._auditors.items()
            if auditor.is_built or not in_a_hurry
        ]
        results = list(map(result_of, conclusions))
        if not self._settings.no_audit and not self._cast.interactor and (same := self._census.complaint()):
            results.append(
                AuditResult((Finding(Kind.SAME_ANSWERS, Role.SOLUTION, self._solution_name, same),))
            )
        return self._with_suspects(results)

    def cast_with_checks(self, role: Role) -> Cast:
        """For shrinking a finding's input: in this cast, that program's faults are the solution's crashes."""
        return cast_with(without_lines(self._inspector_of(role).program), self._cast)

    def examine(self, role: Role, request: Request) -> Finding | None:
        return self._inspector_of(role).examine(request)

    def _with_suspects(self, results: Sequence[AuditResult]) -> AuditResult:
        """What the compiler suspects is worth saying only of a program in which no check found a fault."""
        found = _joined(results)
        at_fault = {
            finding.role for finding in found.findings if finding.kind in (Kind.UNDEFINED, Kind.CRASH)
        }
        ladders = {Role.SOLUTION: self._cast.solution, Role.REFERENCE: self._cast.reference}
        suspects = [
            finding
            for role, ladder in ladders.items()
            if ladder and role in self._auditors.keys() - at_fault
            for finding in suspects_in(ladder.program, role)
        ]
        return replace(found, findings=(*found.findings, *suspects))

    def _inspector_of(self, role: Role) -> Inspector:
        inspector = self._auditors[role].inspector
        assert inspector, "only a program with a finding is asked for"
        return inspector


def _joined(results: Sequence[AuditResult]) -> AuditResult:
    return AuditResult(
        tuple(finding for result in results for finding in result.findings),
        tuple(effort for result in results for effort in result.efforts),
        tuple(note for result in results for note in result.notes),
    )
