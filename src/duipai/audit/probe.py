"""Runs a program's checked build on inputs, and turns the first fault into a finding."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from threading import Event, Lock
from typing import Protocol

from duipai.audit.faults import fault_in, places_in
from duipai.audit.findings import Check, Finding, FindingKind, SourcePlace, finding_at
from duipai.audit.instrument import Instrumented, can_instrument, instrument, without_lines
from duipai.data import digest_of
from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.model import ANY_FILE_IO, MIB, FileIO, Limits, Request, Role, Run
from duipai.runners.ladder import Ladder
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source
from duipai.toolchains.program import Program
from duipai.workspace.model import Workspace

_WRAPPING = rb"signed integer overflow|left shift of"
_LEAST_SECONDS = 2.0
_MEMORY_FACTOR = 3  # for shadow memory, red zones and larger stack frames
_QUARANTINE_BYTES = 512 * MIB  # freed memory is held back, to catch its use
_REPEATS = 6  # with each filling, so that an output which varies by chance is not blamed on the filling


class RunsRequests(Protocol):
    """The part of a runner that a probe needs. A conversation with an interactor can stand in for it."""

    def run(self, requests: Sequence[Request], *, until_failure: bool = False) -> list[Run]: ...

    def close(self) -> None: ...


OpenRunner = Callable[[Program, Limits], RunsRequests]


class Checks:
    """A program's checked build, which is made when it is first needed. Not thread-safe.

    It finds nothing in other languages than C and C++, or in a source that does not build with the checks.
    """

    def __init__(
        self,
        builder: Builder,
        source: Source | None,
        role: Role,
        limits: Limits,
        files: FileIO = ANY_FILE_IO,
        stop: Event | None = None,
    ) -> None:
        self._builder, self._source, self._role = builder, source, role
        self._limits, self._files, self._stop = limits, files, stop
        self._building = Lock()
        self._built: Instrumented | None = None
        self._probe: Probe | None = None

    @classmethod
    def of(cls, workspace: Workspace, role: Role, stop: Event | None = None) -> Checks:
        """Return the checks for a solution or a reference. They find nothing if the user turned them off."""
        settings, source = workspace.settings, workspace.roles.get(role)
        is_wanted = not (settings.no_audit or workspace.problem.interactor)
        linked = workspace.with_grader(source) if source and is_wanted else None
        return cls(workspace.builder(stop), linked, role, workspace.limits, settings.file_hints, stop)

    def close(self) -> None:
        if self._probe:
            self._probe.close()

    def examine(self, request: Request) -> Finding | None:
        """Return the undefined behaviour or the crash on this input, if there is one."""
        if not ((built := self.build()) and self._source):
            return None
        if not self._probe:
            plain = self._builder.build(self._source)
            self._probe = Probe(self._role, built, plain, self._limits, self._open_runner)
        return self._probe.run([request])[1]

    def ladder(self) -> Ladder | None:
        """Return the checked build as a program of its own, whose faults are crashes."""
        built = self.build()
        return built and Ladder(without_lines(built.program), limits_with_checks(self._limits), self._files)

    def build(self) -> Instrumented | None:
        """Return the checked build. Another thread may call this first, to make it ahead of time."""
        with self._building:
            if self._source and not self._built:
                with suppress(DuipaiError):
                    if can_instrument(self._builder, self._source, lines=False):
                        self._built = instrument(self._builder, self._source)
                self._source = self._source if self._built else None
        return self._built

    def _open_runner(self, program: Program, limits: Limits) -> RunsRequests:
        ladder = Ladder(program, limits, self._files, generating=self._role is Role.GENERATOR)
        return ladder.open_fresh(self._stop)


def limits_with_checks(usual: Limits) -> Limits:
    memory_bytes = _MEMORY_FACTOR * usual.memory_bytes + _QUARANTINE_BYTES
    return Limits(max(_LEAST_SECONDS, usual.cpu_seconds), memory_bytes, usual.output_bytes, usual.stack_bytes)


class Probe:
    """Runs the checked build of one program. Its output is compared only with its own. Not thread-safe."""

    def __init__(
        self, role: Role, built: Instrumented, plain: Program, limits: Limits, open_runner: OpenRunner
    ) -> None:
        self._role, self._built = role, built
        self._closing = ExitStack()
        self._open_runner, self._limits = open_runner, limits_with_checks(limits)
        self._checked = self._open(built.program)
        # The twin costs a build, so the plain program stands in for it until an output differs.
        self._other = self._open(plain) if Check.UNINITIALISED in built.checks else None
        self._zeroed: RunsRequests | None = None

    def close(self) -> None:
        self._closing.close()

    def run(self, requests: Sequence[Request]) -> tuple[list[Run], Finding | None]:
        """Run the requests up to the first that fails or shows a fault. A finding is of the last run."""
        runs = self._checked.run(requests, until_failure=True)
        finding = self._reported_by(runs[-1], requests[len(runs) - 1]) if runs else None
        if self._other and not (finding and finding.kind is FindingKind.UNDEFINED):
            usual = self._other.run(requests[: len(runs)], until_failure=True)
            for count, (request, run, plain) in enumerate(zip(requests, runs, usual, strict=False), 1):
                if _result_of(run) != _result_of(plain) and self._depends_on_filling(request, run):
                    return runs[:count], self._uninitialised(request, None if run.clean else finding)
        return runs, finding

    def _open(self, program: Program) -> RunsRequests:
        return self._closing.enter_context(closing(self._open_runner(program, self._limits)))

    def _reported_by(self, run: Run, request: Request) -> Finding | None:
        if not (fault := fault_in(run)):
            return None
        finding = finding_at(places_in(run, self._built.program), fault.kind, self._role, fault.message)
        return replace(finding, request=request, wraps_around=bool(re.search(_WRAPPING, run.errors)))

    def _uninitialised(self, request: Request, crash: Finding | None) -> Finding:
        assert self._built.program.source
        message = _(
            "A value is read before it is set. Local variables and arrays, and memory from new or malloc, "
            "do not start as 0."
        )
        finding = crash or finding_at(
            [SourcePlace(self._built.program.source)], FindingKind.UNDEFINED, self._role, ""
        )
        return replace(finding, kind=FindingKind.UNDEFINED, message=message, request=request)

    def _depends_on_filling(self, request: Request, patterned: Run) -> bool:
        """Tell whether the result changes when new memory holds zeros instead of a pattern, and only then."""
        if not self._other or patterned.exceeded:
            return False
        try:
            self._other = zeroed = self._zeroed = self._zeroed or self._open(self._built.zeroed())
        except DuipaiError:
            self._other = None
            return False
        results = {self._checked: _result_of(patterned)}
        for runner in (zeroed, self._checked) * _REPEATS:
            [run] = runner.run([request])
            if run.exceeded or results.setdefault(runner, _result_of(run)) != _result_of(run):
                self._other = None  # it follows the clock or an address, so comparing shows nothing
                return False
            if results[zeroed] == results[self._checked]:
                return False
        return True


def _result_of(run: Run) -> int | None:
    return digest_of(run.output) if run.clean else None
