"""The main job: test the solution on new inputs until one shows it wrong."""

import time
from dataclasses import replace
from typing import NoReturn

from duipai.audit.audit import Audit
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.judging.model import Breakdown, Test
from duipai.search.conclude import shrink_and_save
from duipai.search.context import Context
from duipai.search.evidence import file_notes, is_futile, pace_notes, require_evidence, require_strict_checker
from duipai.search.findings import add_audit_findings
from duipai.search.replay import replay
from duipai.search.results import Ending, Failure, OnEvent, StressResult
from duipai.search.schedule import Schedule
from duipai.search.store import FailureStore, Record, cut
from duipai.search.tally import MOST_EXAMPLES, Summary, Tally
from duipai.workspace.model import Setup, Workspace


def search(workspace: Workspace, on_event: OnEvent) -> StressResult:
    """Search the workspace's solution for a failure, and shrink, save and explain it."""
    setup = workspace.setup(workspace.settings.seed)
    on_event(setup)
    with Audit(workspace) as audit:
        programs, source = workspace.build_for_search(setup.seed)
        notes = [*workspace.notes, *programs.solution.program.notes]
        context = Context(workspace, programs, source, on_event, notes)
        audit.begin(programs)
        return add_audit_findings(_Search(context, setup, audit).run(), context, audit)


class _Search:
    def __init__(self, context: Context, setup: Setup, audit: Audit) -> None:
        self._context, self._setup, self._audit = context, setup, audit
        self._settings = context.workspace.settings
        self._tally = Tally(lambda tests, answers: audit.offer([test.request for test in tests], answers))
        self._checker_tried = False
        self._started = time.perf_counter()

    def run(self) -> StressResult:
        context = self._context
        try:
            failure = replay(context, self._audit.insist_on)
            self._started = time.perf_counter()
            failure = failure or self._first_new_failure()
        except KeyboardInterrupt:
            return self._without_failure(Ending.INTERRUPTED)
        if failure:
            summary = self._summary()
            context.notes.extend(file_notes(context.programs, None))
            return shrink_and_save(StressResult(self._setup, Ending.FAILURE, summary), failure, context)
        require_evidence(context, self._tally, self._setup)
        self._try_checker_once()
        return self._without_failure(Ending.DRY if self._ran_dry() else Ending.BOUND)

    def _first_new_failure(self) -> Failure | None:
        most = self._settings.tests
        schedule = Schedule(self._context, self._tally, self._is_enough, most_tests=most, on_tick=self._tick)
        found = schedule.first_failure()
        if isinstance(found, tuple):
            self._give_up(*found)
        return found and replace(found, maker=self._context.source.identity)

    def _try_checker_once(self) -> None:
        if not self._checker_tried:
            self._checker_tried = True
            require_strict_checker(self._context.programs, self._tally)

    def _tick(self) -> None:
        if len(self._tally.examples) == MOST_EXAMPLES:
            self._try_checker_once()
        for finding in self._audit.news():
            self._context.on_event(finding)
        self._context.on_event(self._summary())

    def _is_enough(self) -> bool:
        seconds = time.perf_counter() - self._started
        out_of_time = seconds > (self._settings.duration or float("inf"))
        return out_of_time or self._ran_dry() or is_futile(self._tally, self._context.source, seconds)

    def _ran_dry(self) -> bool:
        return self._tally.only_repeats and self._context.source.follows_seed

    def _give_up(self, test: Test, breakdown: Breakdown) -> NoReturn:
        culprit, error, run = breakdown
        record = Record(seed=test.seed or 0, culprit=culprit)
        data = test.input if run else cut(test.input)  # a broken generator may have printed without end
        saved = FailureStore(self._context.workspace.failures).save(data, {".in": data}, record)
        evidence = error.evidence
        if run and run.crash and (cause := self._audit.explain_breakdown(culprit, test.request)):
            evidence = f"{evidence}\n{cause.text}".strip()
        kept = _("The input of seed {seed} is saved as {path}; the solution was not judged on it.").format(
            seed=test.seed, path=saved.input.relative_to(self._settings.folder).as_posix()
        )
        raise BrokenProgramError(error.message, f"{kept}\n{error.hint}", evidence)

    def _summary(self) -> Summary:
        return self._tally.summary(time.perf_counter() - self._started)

    def _without_failure(self, ending: Ending) -> StressResult:
        context, tally, summary = self._context, self._tally, self._summary()
        example = tally.examples[0][0] if tally.examples and ending is not Ending.INTERRUPTED else None
        notes = (
            *context.notes,
            *pace_notes(context.source, tally, summary, self._setup),
            *file_notes(context.programs, example),
        )
        return StressResult(self._setup, ending, summary, notes=tuple(dict.fromkeys(notes)))
