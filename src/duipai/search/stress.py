"""The main job: test the solution on new inputs until one shows it wrong."""

import time
from contextlib import AbstractContextManager, nullcontext
from typing import NoReturn

from duipai.audit.audit import Audit
from duipai.errors import BrokenProgramError, DuipaiError
from duipai.generators.base import NoGenerator
from duipai.i18n import _
from duipai.model import SEEDS, Request
from duipai.search.auditing import Aftermath
from duipai.search.concluding import concluded
from duipai.search.hunting import hunt, local_crew
from duipai.search.plan import Plan, find_sources, lineup_of, make_plan
from duipai.search.replaying import replay
from duipai.search.results import Ending, Failure, Lineup, OnEvent, StressResult
from duipai.search.store import FailureStore, Record, Saved
from duipai.search.sweep import Crew
from duipai.search.tally import Summary, Tally
from duipai.settings import Settings
from duipai.trial.outcomes import Breakdown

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
        self._started = time.perf_counter()

    def run(self) -> StressResult:
        try:
            failure = replay(
                self._settings.folder, self._plan.cast, self._lineup.seed, self._notes, self._audit.insist_on
            )
            self._started = time.perf_counter()
            failure = failure or self._first_new_failure()
        except KeyboardInterrupt:
            return self._result(Ending.INTERRUPTED)
        if failure:
            return concluded(
                self._result(Ending.FAILURE), failure, self._plan, self._settings, self._on_event
            )
        self._require_substance()
        return self._result(Ending.DRY if self._ran_dry() else Ending.BOUND)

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
                on_tick=self._tell_progress,
            )
        if not caught:
            return None
        request, found = caught
        return self._give_up(request, found) if isinstance(found, Breakdown) else found

    def _crew(self) -> AbstractContextManager[Crew]:
        if self._settings.cluster:
            from duipai.search.remote import cluster_crew

            return cluster_crew(self._settings.cluster, self._settings, self._plan)
        return nullcontext(local_crew(self._plan, self._tally, self._settings.jobs))

    def _tell_progress(self) -> None:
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

    def _require_substance(self) -> None:
        """A pass has to have tested something."""
        if not self._tally.tests:
            raise DuipaiError(_("No test finished in the time given."), _("Give --for a longer time."))
        if not self._tally.any_output:
            raise BrokenProgramError(
                _("Every output was empty, so nothing was compared."),
                _("Have the programs print their answers, or name their file with --output-file."),
            )
        if isinstance(self._plan.generator, NoGenerator):
            if len(self._tally.inputs) == 1 < self._tally.tests:
                self._notes.append(
                    _("Every conversation was the same. Add a generator for the interactor's input.")
                )
        elif len(self._tally.inputs) == 1 < self._tally.tests:
            self._notes.append(
                _("The generator made the same input every time. Seed it from its first argument.")
            )
        elif not self._plan.generator.follows_seed and 2 * len(self._tally.inputs) < self._tally.tests:
            self._notes.append(_("Most inputs were repeats. Seed the generator from its first argument."))

    def _give_up(self, request: Request, breakdown: Breakdown) -> NoReturn:
        culprit, error = breakdown
        saved = self._store.save(
            request.input, {".in": request.input}, Record(seed=request.seed or 0, culprit=culprit)
        )
        raise BrokenProgramError(
            error.message, f"{_where_kept(saved, request)}\n{error.hint}", error.evidence
        )

    def _summary(self) -> Summary:
        return self._tally.summary(time.perf_counter() - self._started)

    def _result(self, ending: Ending) -> StressResult:
        return StressResult(self._lineup, ending, self._summary(), notes=tuple(dict.fromkeys(self._notes)))


def _where_kept(saved: Saved, request: Request) -> str:
    return _("The input of seed {seed} is saved as {path}; the solution was not judged on it.").format(
        seed=request.seed, path=f"{saved.input.parent.name}/{saved.input.name}"
    )
