"""Decides which inputs one checked program is given, and for how long."""

import sys
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event

from duipai.audit.backlog import Backlog
from duipai.audit.coverage import recording_in, unreached_lines
from duipai.audit.findings import AuditResult, Check, Effort, Finding, FindingKind
from duipai.audit.instrument import Instrumented
from duipai.audit.probe import OpenRunner, Probe
from duipai.i18n import _, ngettext
from duipai.model import Limit, Limits, Request, Role, Run
from duipai.scratch import scratch_folder
from duipai.toolchains.program import Program, Runtime

_BATCH_SECONDS = 0.02
_MOST_BATCH_INPUTS = 64
# An audited run costs about as much as five whole tests, so a share affords none before this many.
_TESTS_BEFORE_AUDITING = 100
_POLL_SECONDS = 0.25
# After the search, in CPU time so that a busy machine audits no less:
_EXTREMES_SECONDS = 1.5
_CLOSING_SECONDS, _CLOSING_INPUTS = 0.3, 300
_SECOND_LOOK_SECONDS = 0.7  # for the lines that have not run by then
# Windows leaves most of the cost of a new process out of its CPU time, so the clock sets a bound too.
_MOST_CLOCK_PER_CPU_SECOND = 3 if sys.platform == "win32" else 10
_LEAST_INPUTS_FOR_LINES = 20
_MOST_FUTILE_RUNS = 3


class Inspector:
    """Audits one program on the inputs of a backlog. Not thread-safe, but others may add to the backlog."""

    def __init__(
        self,
        role: Role,
        built: Instrumented,
        plain: Program,
        limits: Limits,
        open_runner: OpenRunner,
        backlog: Backlog,
    ) -> None:
        self.role, self._built, self._limits, self._backlog = role, built, limits, backlog
        self._scratch = scratch_folder()
        environment = {**built.program.environment, **recording_in(Path(self._scratch.name))}
        self.program = replace(built.program, environment=environment)
        recording = built._replace(program=self.program)
        self._open_probe = partial(Probe, role, recording, plain, open_runner=open_runner)
        self._probe = self._open_probe(limits)
        self._audited = self._futile = 0
        self._seconds_per_input: float | None = None
        self.finding: Finding | None = None  # the first ends the audit of this program

    def close(self) -> None:
        self._probe.close()
        self._scratch.cleanup()

    def audit_during_search(self, share: float, search_ended: Event) -> None:
        """Audit beside the search, for this share of one core's time, until there is a finding."""
        pause = _POLL_SECONDS
        while self._goes_on and not search_ended.wait(pause):
            started = time.perf_counter()
            if self._backlog.added >= _TESTS_BEFORE_AUDITING:
                self._audit(self._next_batch())
            pause = max(_POLL_SECONDS, (time.perf_counter() - started) / share)

    def conclude(self, known: Sequence[Request]) -> AuditResult:
        """After a pass, audit these inputs and the largest whatever they cost, and then what time allows."""
        for request in known:
            self._audit([request])
        spent = self._audit(self._next_batch())
        while self._backlog.has_extremes and spent < _EXTREMES_SECONDS:
            spent += self._audit(self._next_batch())
        self._audit_for(_CLOSING_SECONDS - spent, until=self._audited + _CLOSING_INPUTS)
        # A slow start may have used that time up, though each further input is quick.
        starts_slowly = self._built.program.runtime is Runtime.PYTHON or sys.platform == "win32"
        if self.role is Role.SOLUTION and starts_slowly:
            self._audit_for(_SECOND_LOOK_SECONDS, until=_LEAST_INPUTS_FOR_LINES)
        unreached = self._unreached()
        if unreached and self._audit_for(_SECOND_LOOK_SECONDS):
            unreached = self._unreached()
        return self._result(unreached)

    def _result(self, unreached: dict[int, str] | None) -> AuditResult:
        if self._futile and not self._audited:
            note = _("{name} was not audited: with the checks, it is too slow or does not run.")
            return AuditResult(notes=(note.format(name=self.program.name),))
        checks = tuple(
            each for each in self._built.checks if each is not Check.LINES or unreached is not None
        )
        findings = (self.finding,) if self.finding else self._never_ran(unreached or {})
        return AuditResult(
            findings, (Effort(self.role, self._audited, checks),) if checks and self._audited else ()
        )

    def explain(self, request: Request, failed: Run) -> AuditResult:
        """Return what goes wrong on the input of a failure, and any other fault that was found before."""
        # Endless recursion uses up the memory. With no more stack than that, the checks name its line.
        out_of_memory = failed.exceeded is Limit.MEMORY
        cause = self.examine(request, self._limits.memory_bytes if out_of_memory else None)
        if cause and cause.kind is FindingKind.CRASH and (failed.clean or self.role is Role.REFERENCE):
            cause = None  # it ended cleanly without the checks
        is_other = self.finding and not (cause and cause.line == self.finding.line)
        return AuditResult(tuple(filter(None, [cause, self.finding if is_other else None])))

    def examine(self, request: Request, stack_bytes: int | None = None) -> Finding | None:
        """Run one input in a new process, and return what the checks find."""
        with closing(self._open_probe(replace(self._limits, stack_bytes=stack_bytes))) as probe:
            _runs, finding = probe.run([request])
        return finding and replace(finding, request=None)

    @property
    def _goes_on(self) -> bool:
        return not self.finding and self._futile < _MOST_FUTILE_RUNS + self._audited

    def _next_batch(self) -> list[Request]:
        fitting = int(_BATCH_SECONDS / (self._seconds_per_input or _BATCH_SECONDS))
        return self._backlog.take(max(1, min(fitting, _MOST_BATCH_INPUTS)))

    def _audit_for(self, seconds: float, until: float = float("inf")) -> bool:
        """Audit the backlog for this much CPU time, and return whether any input was audited."""
        before = self._audited
        while self._goes_on and self._audited < until and seconds >= (self._seconds_per_input or 0):
            if not (batch := self._next_batch()):
                break
            seconds -= self._audit(batch)
        return self._audited > before

    def _audit(self, requests: Sequence[Request]) -> float:
        """Audit these inputs, and return the CPU time that it took."""
        if not (requests and self._goes_on):
            return 0
        started = time.perf_counter()
        runs, found = self._probe.run(requests)
        elapsed = time.perf_counter() - started
        self._audited += sum(run.clean for run in runs)
        if found and found.kind is FindingKind.UNDEFINED:
            self._audited += not runs[-1].clean
            self.finding = found
        elif not (runs and runs[-1].clean):
            self._futile += 1
        seconds = max(sum(run.cpu_seconds for run in runs), elapsed / _MOST_CLOCK_PER_CPU_SECOND)
        self._seconds_per_input = seconds / max(1, len(runs))
        return seconds

    def _unreached(self) -> dict[int, str] | None:
        is_telling = not self.finding and self._audited >= min(_LEAST_INPUTS_FOR_LINES, self._backlog.added)
        if self.role is Role.SOLUTION and Check.LINES in self._built.checks and is_telling:
            return unreached_lines(self._built, Path(self._scratch.name))
        return None

    def _never_ran(self, lines: dict[int, str]) -> tuple[Finding, ...]:
        assert self.program.source
        message = ngettext(
            "Never ran in a sample of {count:,} input.",
            "Never ran in a sample of {count:,} inputs.",
            self._audited,
        ).format(count=self._audited)
        return tuple(
            Finding(
                FindingKind.NEVER_RAN,
                self.role,
                self.program.source.name,
                message,
                line,
                code,
                folder=self.program.source.parent,
            )
            for line, code in lines.items()
        )
