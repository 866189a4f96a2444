"""The audit of a search: runs checked builds of the solution and the reference beside it, in threads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from threading import Event
from typing import Self

from duipai.audit.backlog import Backlog
from duipai.audit.findings import AuditResult, Finding, FindingKind
from duipai.audit.inspector import Inspector
from duipai.audit.instrument import Instrumented, can_instrument, instrument, without_lines
from duipai.audit.probe import RunsRequests, limits_with_checks
from duipai.audit.same_answers import AnswerCounts
from duipai.audit.suspects import suspects_in
from duipai.audit.tracebacks import exception_in
from duipai.data import Data
from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.judging.judge import Judge
from duipai.judging.model import Origin, Outcome, Test
from duipai.judging.programs import Programs
from duipai.model import Limit, Limits, Request, Role, Run
from duipai.processes.threads import result_of, thread_pool
from duipai.runners.ladder import Ladder
from duipai.toolchains.program import Program
from duipai.workspace.model import Workspace

_SHARE = 0.03  # of the search's cores, for each of the two programs
_HEAD_START_SECONDS = 0.25  # most failures show by then, and nothing should compete with finding them


class Audit:
    """Create it before the programs are built, `begin` with the search, and `explain` or `conclude` after."""

    def __init__(self, workspace: Workspace) -> None:
        settings, sources = workspace.settings, workspace.roles
        self._settings, self._solution_name = settings, sources[Role.SOLUTION].name
        self._closing = ExitStack()
        self._search_ended = Event()
        self._answers = AnswerCounts()
        self._known: list[Request] = []
        self._told: set[Role] = set()
        self._auditors: dict[Role, _Auditor] = {}
        for role in () if settings.no_audit else (Role.SOLUTION, Role.REFERENCE):
            if role in sources and (auditor := _Auditor(role, workspace, self._closing)).is_possible:
                self._auditors[role] = auditor
        self._closing.callback(self._search_ended.set)
        # The solution is what gets edited, and the cause of its failure is wanted at once.
        if (solution := self._auditors.get(Role.SOLUTION)) and solution.sees_faults:
            solution.start_building()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._closing.close()

    def begin(self, programs: Programs) -> None:
        self._programs = programs
        for auditor in self._auditors.values():
            auditor.start_auditing(programs, min(0.5, _SHARE * self._settings.jobs), self._search_ended)

    def offer(self, tests: Sequence[Test], answers: Sequence[Data]) -> None:
        """Hand over legal tests of one source that passed, of which some will be audited."""
        requests = [test.request for test in tests]
        self._answers.add(requests[: len(answers)], answers)
        for role, auditor in self._auditors.items():
            # A brute force need not cope with an input that its author never gave it.
            if role is Role.SOLUTION or (tests and tests[0].origin is not Origin.EXPLORED):
                auditor.backlog.add(requests)

    def insist_on(self, request: Request) -> None:
        """Have the solution audited on this input for certain, as on a sample or an earlier failure."""
        self._known.append(request)

    def news(self) -> Iterator[Finding]:
        """Yield what was found since the last call."""
        for role, auditor in self._auditors.items():
            if role not in self._told and auditor.inspector and (finding := auditor.inspector.finding):
                self._told.add(role)
                yield finding

    def explain(self, request: Request, outcome: Outcome) -> AuditResult:
        """Return why the solution failed on this input, and what was found on other inputs before."""
        self._search_ended.set()
        run, was_answered = outcome.run, outcome.answer is not None
        exception = exception_in(run, self._programs.solution.program)
        # An idle or flooding run would only wait or flood once more.
        is_worth_repeating = run.exceeded not in (Limit.WALL, Limit.OUTPUT)
        causes = [
            auditor.then(lambda inspector: inspector.explain(request, run))
            for role, auditor in self._auditors.items()
            if auditor.sees_faults and is_worth_repeating and (was_answered or role is Role.SOLUTION)
        ]
        return self._with_suspects([AuditResult((exception,) if exception else ()), *map(result_of, causes)])

    def explain_breakdown(self, role: Role, request: Request) -> Finding | None:
        """Return why a trusted program crashed on this input."""
        self._search_ended.set()
        if not ((auditor := self._auditors.get(role)) and auditor.sees_faults):
            return None
        found = auditor.then(lambda inspector: AuditResult(tuple(filter(None, [inspector.examine(request)]))))
        return next(iter(result_of(found).findings), None)

    def conclude(self, *, in_a_hurry: bool) -> AuditResult:
        """Return the findings of a search without a failure. In a hurry, no build is waited for."""
        self._search_ended.set()
        conclusions = [
            auditor.then(partial(Inspector.conclude, known=self._known if role is Role.SOLUTION else ()))
            for role, auditor in self._auditors.items()
            if auditor.is_built or not in_a_hurry
        ]
        results = list(map(result_of, conclusions))
        if (
            not self._settings.no_audit
            and not self._programs.interactor
            and (same := self._answers.complaint())
        ):
            results.append(
                AuditResult((Finding(FindingKind.SAME_ANSWERS, Role.SOLUTION, self._solution_name, same),))
            )
        return self._with_suspects(results)

    def checked(self, role: Role) -> Ladder:
        """Return the checked build of a program with a finding. Run as a solution, its faults are crashes."""
        limits = limits_with_checks(self._programs.solution.limits)
        return Ladder(without_lines(self._inspector_of(role).program), limits, self._settings.file_hints)

    def examine(self, role: Role, request: Request) -> Finding | None:
        return self._inspector_of(role).examine(request)

    def _with_suspects(self, results: Sequence[AuditResult]) -> AuditResult:
        """Join the results, with the compiler's suspects for each program that has no fault at a line."""
        found = _joined(results)
        at_fault = {
            each.role
            for each in found.findings
            if each.kind in (FindingKind.UNDEFINED, FindingKind.CRASH) and each.line
        }
        ladders = {Role.SOLUTION: self._programs.solution, Role.REFERENCE: self._programs.reference}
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


class _Auditor:
    """Builds and audits one program in a thread of its own, task by task, until `closing` is closed."""

    def __init__(self, role: Role, workspace: Workspace, closing: ExitStack) -> None:
        source = workspace.with_grader(workspace.roles[role])
        self._role, self._source = role, source
        self._stop = Event()
        self._builder = workspace.builder(self._stop)
        self.sees_faults = can_instrument(self._builder, source, lines=False)
        self.is_possible = can_instrument(self._builder, source, lines=role is Role.SOLUTION)
        self.backlog = Backlog()
        self._built: Instrumented | DuipaiError | None = None
        self.inspector: Inspector | None = None
        closing.callback(self._close)
        self._thread = closing.enter_context(thread_pool(1, self._stop))

    @property
    def is_built(self) -> bool:
        return self._built is not None

    def start_building(self) -> None:
        self._thread.submit(self._build)

    def start_auditing(self, programs: Programs, share: float, search_ended: Event) -> None:
        def audit() -> None:
            if not search_ended.wait(_HEAD_START_SECONDS) and (inspector := self._ready()):
                inspector.audit_during_search(share, search_ended)

        self._programs = programs
        self._during_search = self._thread.submit(audit)

    def then(self, task: Callable[[Inspector], AuditResult]) -> Future[AuditResult]:
        """Do this task once the search has ended and the checked build is ready."""

        def perform() -> AuditResult:
            self._during_search.result()
            if inspector := self._ready():
                return task(inspector)
            note = _("{name} was not audited: it does not build with the checks.")
            return AuditResult(notes=(note.format(name=self._source.name),))

        return self._thread.submit(perform)

    def _close(self) -> None:
        if self.inspector:
            self.inspector.close()

    def _build(self) -> Instrumented | DuipaiError:
        try:
            self._built = self._built or instrument(self._builder, self._source)
        except DuipaiError as error:
            self._built = error
        return self._built

    def _ready(self) -> Inspector | None:
        if not self.inspector and isinstance(built := self._build(), Instrumented):
            programs = self._programs
            plain = (
                programs.reference
                if programs.reference and self._role is Role.REFERENCE
                else programs.solution
            )
            self.inspector = Inspector(
                self._role, built, plain.program, programs.solution.limits, self._open_runner, self.backlog
            )
        return self.inspector

    def _open_runner(self, program: Program, limits: Limits) -> RunsRequests:
        ladder = Ladder(program, limits, replace(self._programs.solution.files, only_these=False))
        if self._programs.interactor:
            return _Conversations(Judge(self._programs, self._stop), ladder)
        return ladder.open(self._stop)


class _Conversations:
    """Runs a solution with its interactor, and returns the solution's runs."""

    def __init__(self, judge: Judge, solution: Ladder) -> None:
        self._judge, self._solution = judge, solution

    def close(self) -> None:
        self._judge.close()

    def run(self, requests: Sequence[Request], *, until_failure: bool = False) -> list[Run]:
        results = self._judge.judge(
            self._solution, [Test(request.input, request.seed) for request in requests]
        )
        return [result.run for result in results if isinstance(result, Outcome)]


def _joined(results: Sequence[AuditResult]) -> AuditResult:
    return AuditResult(
        tuple(finding for result in results for finding in result.findings),
        tuple(effort for result in results for effort in result.efforts),
        tuple(note for result in results for note in result.notes),
    )
