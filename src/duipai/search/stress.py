"""The main job: test the solution on new inputs until one shows it wrong."""

import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import NoReturn

from duipai.audit.audit import Audit
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.judging.outcomes import Breakdown
from duipai.model import SEEDS, Request
from duipai.search.auditing import Aftermath
from duipai.search.concluding import concluded
from duipai.search.hunting import hunt, local_crew
from duipai.search.plan import Plan, find_sources, lineup_of, make_plan
from duipai.search.replay import replay
from duipai.search.results import Ending, Failure, Lineup, OnEvent, StressResult
from duipai.search.store import FailureStore, Record, Saved
from duipai.search.substance import caveats, require_substance, try_checker
from duipai.search.sweep import Crew
from duipai.search.tally import MOST_EXAMPLES, Summary, Tally
from duipai.workspace.settings import Settings

_MOST_SILENT_TESTS = 5000


def search(settings: Settings, on_event: OnEvent) -> StressResult:
    sources = find_sources(settings)
    lineup = lineup_of(settings, sources, settings.seed)
    on_event(lineup)
    with Audit(settings, sources) as audit:
        plan = make_plan(settings, sources)
        audit.begin(plan.cast)
        result = _Search(settings, plan, lineup, audit, on_event).run()
        return Aftermath(audit, plan, settings, on_event).added_to(result)


class _Search:
    def __init__(
        self, settings: Settings, plan: Plan, lineup: Lineup, audit: Audit, on_event: OnEvent
    ) -> None:
        self._settings, self._plan, self._lineup, self._on_event = settings, plan, lineup, on_event
        self._store = FailureStore(settings.folder)
        self._audit, self._tally = audit, Tally(audit.offer)
        self._notes = list(plan.cast.solution.program.notes)
        self._checker_tried = False
        self._started = time.perf_counter()

    def run(self) -> StressResult:
        try:
            failure = replay(
                self._settings.folder, self._plan, self._lineup.seed, self._notes, self._audit.insist_on
            )
            self._started = time.perf_counter()
            failure = failure or self._first_new_failure()
        except KeyboardInterrupt:
            return self._without_failure(Ending.INTERRUPTED)
        if failure:
            return concluded(
                self._result(Ending.FAILURE), failure, self._plan, self._settings, self._on_event
            )
        require_substance(self._tally, self._summary(), self._lineup)
        self._try_checker_once()
        return self._without_failure(Ending.DRY if self._ran_dry() else Ending.BOUND)

    def _first_new_failure(self) -> Failure | None:
        with self._crew() as crew:
            caught = hunt(
                self._plan,
                crew,
                self._tally,
                self._lineup.seed,
                self._is_enough,
                notes=self._notes,
                most_tests=self._settings.tests or SEEDS,
                on_tick=self._tick,
                on_suspect=self._on_event,
            )
        if not caught:
            return None
        request, found = caught
        if isinstance(found, Breakdown):
            self._give_up(request, found)
        return replace(found, drawn=True)

    def _crew(self) -> AbstractContextManager[Crew]:
        if self._settings.cluster:
            from duipai.search.remote import cluster_crew

            return cluster_crew(self._settings.cluster, self._settings, self._plan)
        return nullcontext(local_crew(self._plan, self._tally, self._settings.jobs))

    def _try_checker_once(self) -> None:
        if not self._checker_tried:
            self._checker_tried = True
            try_checker(self._plan.cast, self._tally)

    def _tick(self) -> None:
        if len(self._tally.examples) == MOST_EXAMPLES:
            self._try_checker_once()
        for finding in self._audit.news():
            self._on_event(finding)
        self._on_event(self._summary())

    def _is_enough(self) -> bool:
        out_of_time = time.perf_counter() - self._started > (self._settings.duration or float("inf"))
        return (
            out_of_time
            or self._ran_dry()
            or (self._tally.tests > _MOST_SILENT_TESTS and not self._tally.any_output)
        )

    def _ran_dry(self) -> bool:
        return self._tally.only_repeats and self._plan.generator.follows_seed

    def _give_up(self, request: Request, breakdown: Breakdown) -> NoReturn:
        culprit, error, run = breakdown
        record = Record(seed=request.seed or 0, culprit=culprit)
        saved = self._store.save(request.input, {".in": request.input}, record)
        evidence = error.evidence
        if run and run.crash and (cause := self._audit.explain_breakdown(culprit, request)):
            evidence = f"{evidence}\n{cause.place}  {cause.message}\n  {cause.code}".strip()
        raise BrokenProgramError(error.message, f"{_where_kept(saved, request)}\n{error.hint}", evidence)

    def _summary(self) -> Summary:
        return self._tally.summary(time.perf_counter() - self._started)

    def _without_failure(self, ending: Ending) -> StressResult:
        self._notes += caveats(self._plan, self._tally, self._summary(), self._lineup)
        return self._result(ending)

    def _result(self, ending: Ending) -> StressResult:
        return StressResult(self._lineup, ending, self._summary(), notes=tuple(dict.fromkeys(self._notes)))


def _where_kept(saved: Saved, request: Request) -> str:
    return _("The input of seed {seed} is saved as {path}; the solution was not judged on it.").format(
        seed=request.seed, path=f"{saved.input.parent.name}/{saved.input.name}"
    )
