"""The main job: test the solution on new inputs until one shows it wrong."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import NoReturn

from duipai.audit.audit import Audit
from duipai.errors import BrokenProgramError, ConfigError
from duipai.i18n import _
from duipai.inputs.generator import Generator
from duipai.inputs.source import InputSource
from duipai.judging.model import Breakdown, Origin, Test
from duipai.model import Role, Verdict
from duipai.search.conclude import shrink_and_save
from duipai.search.context import Context
from duipai.search.coverage import Coverage, coverage_of
from duipai.search.evidence import (
    compares_nothing,
    file_notes,
    is_futile,
    pace_notes,
    require_answers,
    require_evidence,
    require_strict_checker,
)
from duipai.search.findings import add_audit_findings
from duipai.search.leads import Leads
from duipai.search.plan import Lane, TurnPlan
from duipai.search.replay import replay
from duipai.search.results import Failure, OnEvent, SearchEnding, StressResult
from duipai.search.schedule import Schedule
from duipai.search.store import LEADS_FOLDER, FailureStore, Record, cut
from duipai.search.surveyor import surveying
from duipai.search.tally import MOST_EXAMPLES, Summary, Tally
from duipai.toolchains.locate import join_command
from duipai.workspace.model import Setup, Workspace

_UNDECIDED_SECONDS = 5  # for crashes, time-outs and sure differences, before a checker is asked for
_STALLED_SECONDS = 3
_FIRST_TESTS = 3  # a solution is seldom too slow so soon, and a brute force often


class _StalledError(Exception):
    """The generator's first inputs may be too large for the reference, so smaller ones should come first."""


class _WrongOrderError(Exception):
    """The program that was guessed to be the solution has turned out to be the brute force."""


def search(workspace: Workspace, on_event: OnEvent) -> StressResult:
    """Search the workspace's solution for a failure, and shrink, save and explain it."""
    try:
        return _search(workspace, on_event)
    except _WrongOrderError:
        note = _("{name} is slow, so it is taken for the reference. To test it, give --sol {word}")
        name = workspace.roles[Role.SOLUTION].name
        notes = (*workspace.notes, note.format(name=name, word=join_command([name])))
        return _search(replace(workspace.swapped(), notes=notes), on_event)


def _search(workspace: Workspace, on_event: OnEvent) -> StressResult:
    setup = workspace.setup(workspace.settings.seed)
    on_event(setup)
    with Audit(workspace) as audit:
        programs, source = workspace.build_for_search(setup.seed)
        notes = [*workspace.notes, *programs.solution.program.notes, *_guesses(workspace, source)]
        audit.begin(programs)
        with surveying(workspace, source) as surveyor:
            context = Context(workspace, programs, source, on_event, notes, surveyor)
            return add_audit_findings(_Search(context, setup, audit).run(), context, audit)


def _guesses(workspace: Workspace, source: InputSource) -> Iterator[str]:
    """Yield a note on each thing that the folder left open."""
    if isinstance(source, Generator) and source.guessed:
        yield source.guess_note
    if loop := workspace.unclear_loop:
        note = _("{loop} does not show which program is the reference. To swap them: --ref {solution}")
        yield note.format(loop=loop, solution=join_command([workspace.roles[Role.SOLUTION].name]))


class _Search:
    """Replays the known tests, runs new ones, and checks that a pass has tested something."""

    def __init__(self, context: Context, setup: Setup, audit: Audit) -> None:
        self._context, self._setup, self._audit = context, setup, audit
        self._settings = context.workspace.settings
        self._tally = Tally(audit.offer)
        self._leads = Leads(context)
        self._lanes: list[Lane] | None = None
        self._checker_tried = self._awaits_survey = self._has_stalled = False
        self._started = time.perf_counter()

    def run(self) -> StressResult:
        context = self._context
        try:
            failure = replay(context, self._audit.insist_on, self._leads.add_outdated)
            self._started = time.perf_counter()
            failure = failure or self._first_new_failure()
        except KeyboardInterrupt:
            return self._without_failure(SearchEnding.INTERRUPTED)
        if failure:
            if not self._tally.any_output:
                require_answers(context, failure)
            summary = self._summary()
            context.notes.extend(file_notes(context.programs, None))
            result = StressResult(self._setup, SearchEnding.FAILURE, summary, leads=tuple(self._leads.found))
            return self._with_caution(shrink_and_save(result, failure, context))
        if self._tally.obstacle and compares_nothing(self._tally):
            self._give_up(*self._tally.obstacle)
        require_evidence(context, self._tally, self._setup)
        self._try_checker_once()
        return self._without_failure(SearchEnding.DRY if self._ran_dry() else SearchEnding.BOUND)

    def _first_new_failure(self) -> Failure | None:
        context = self._context
        try:
            found = self._schedule().first_failure()
        except _StalledError:
            self._has_stalled = True
            self._tally.turns.forget_running()
            found = self._schedule(only_explores=True).first_failure() or self._schedule().first_failure()
        if isinstance(found, tuple):
            self._give_up(*found)
        if not (found and found.origin is Origin.GENERATED):
            return found
        is_slow = found.outcome.verdict in (Verdict.TLE, Verdict.MLE)
        if context.workspace.unclear_loop and is_slow and self._tally.tests <= _FIRST_TESTS:
            raise _WrongOrderError
        self._require_legal(found)
        return replace(found, maker=context.source.identity)

    def _schedule(self, *, only_explores: bool = False) -> Schedule:
        return Schedule(
            self._context,
            self._tally,
            self._is_enough,
            plan=TurnPlan(self._context, self._tally, self._settings.tests, self._other_lanes),
            only_explores=only_explores,
            on_tick=self._tick,
            on_doubts=self._leads.consider,
            upheld=self._upheld,
        )

    def _require_legal(self, failure: Failure) -> None:
        """End with a lead if sizes were guessed that may break a rule between them, such as k < n."""
        context, generator = self._context, self._context.source
        if not (isinstance(generator, Generator) and len(generator.guessed) > 1):
            return
        if not (context.programs.validator or context.workspace.shape_vouches_for(failure.test.input)):
            self._leads.add_guessed(failure)
            message = _("The solution fails on an input whose sizes were guessed. It is saved in {folder}/.")
            raise ConfigError(message.format(folder=self._leads_folder), generator.guess_note)

    def _upheld(self, failure: Failure) -> Failure | None:
        """Return the failure, perhaps shrunk. If it may be the reference's, show it as a lead instead."""
        if not self._rests_on_reference(failure):
            return failure
        from duipai.search.outgrown import passes_once_doubled, suspected_constants
        from duipai.search.shrink import shrink_failure

        context, tally = self._context, self._tally
        if not suspected_constants(context, failure.test, failure.outcome):
            return failure
        # A shrunk input barely passes the constant, so twice that is enough for it.
        small, interrupted = shrink_failure(context, failure)
        if interrupted:
            raise KeyboardInterrupt
        shown = failure if self._settings.no_shrink else small
        tests = [small.test, *context.workspace.samples, *(test for test, _answer in tally.examples)]
        for suspect in suspected_constants(context, small.test, small.outcome):
            if passes_once_doubled(context, suspect.constant, tests):
                if suspect not in tally.outgrown:
                    tally.outgrown += (suspect,)
                    self._leads.add_outgrown(shown, suspect.constant)
                return None
        return shown

    def _with_caution(self, result: StressResult) -> StressResult:
        """Add a note where nothing tells which program is wrong, as when one of them rounds a large value."""
        if not (result.failure and self._rests_on_reference(result.failure)):
            return result
        from duipai.search.outgrown import untried_notes

        tried = [*self._tally.generated, *(sample.input for sample in self._context.workspace.samples)]
        notes = untried_notes(result.failure.input, tried, self._setup.name_of(Role.REFERENCE))
        return replace(result, notes=(*result.notes, *notes))

    def _rests_on_reference(self, failure: Failure) -> bool:
        """Tell whether this is a difference from the reference's answer to an input that duipai made up."""
        is_made_up = failure.origin is Origin.EXPLORED and failure.outcome.verdict is Verdict.WA
        return is_made_up and self._context.programs.reference is not None

    def _other_lanes(self) -> list[Lane] | None:
        """Return the lanes that are worth exploring, or None while the generator is being surveyed."""
        context = self._context
        shape, surveyor = context.workspace.shape, context.surveyor
        if self._settings.no_explore or not (shape or (surveyor and not context.programs.interactor)):
            return []
        if self._lanes is None:
            self._awaits_survey = bool(surveyor and not shape and not surveyor.start().done())
            if self._awaits_survey:
                return None
            from duipai.search.lanes import lanes_for

            self._lanes = lanes_for(context)
        gives_only_leads = not (context.programs.validator or (shape and context.workspace.shape_is_certain))
        return [] if gives_only_leads and self._leads.are_enough else self._lanes

    def _try_checker_once(self) -> None:
        if not self._checker_tried:
            self._checker_tried = True
            require_strict_checker(self._context.programs, self._tally)

    def _tick(self) -> None:
        if len(self._tally.examples) == MOST_EXAMPLES:
            self._try_checker_once()
        for finding in self._audit.news():
            self._context.on_event(finding)
        self._context.on_event(summary := self._summary())
        may_explore = self._context.surveyor and not (self._settings.no_explore or self._has_stalled)
        if may_explore and _is_stalled(summary):
            raise _StalledError

    def _is_enough(self) -> bool:
        seconds = time.perf_counter() - self._started
        patience = _UNDECIDED_SECONDS if self._tally.any_undecided else float("inf")
        out_of_time = seconds > (self._settings.duration or patience)
        return out_of_time or is_futile(self._tally, self._context.source, seconds)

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
        lines = [kept, *self._beside_the_error(), error.hint]
        raise BrokenProgramError(error.message, "\n".join(lines), evidence)

    def _beside_the_error(self) -> Iterator[str]:
        """Yield what the search had assumed and found, which the report of an error would lose."""
        tally = self._tally
        yield from _guesses(self._context.workspace, self._context.source)
        if self._leads.found:
            note = _("The solution fails on inputs that duipai made up. See {folder}/ for these leads.")
            yield note.format(folder=self._leads_folder)
        elif tally.explored and self._has_stalled:
            note = _("The solution passed {count:,} smaller inputs that duipai made up.")
            yield note.format(count=tally.explored)

    @property
    def _leads_folder(self) -> str:
        return f"{self._context.workspace.failures_folder}/{LEADS_FOLDER}"

    def _summary(self) -> Summary:
        return self._tally.summary(time.perf_counter() - self._started)

    def _without_failure(self, ending: SearchEnding) -> StressResult:
        context, tally, summary = self._context, self._tally, self._summary()
        example = tally.examples[0][0] if tally.examples and ending is not SearchEnding.INTERRUPTED else None
        notes = (
            *context.notes,
            *pace_notes(context.source, tally, summary, self._setup),
            *file_notes(context.programs, example),
        )
        if self._awaits_survey and ending is SearchEnding.BOUND:
            notes += (_("The time ran out before any input beyond the generator's was tried."),)
        result = StressResult(self._setup, ending, summary, notes=tuple(dict.fromkeys(notes)))
        return replace(result, leads=tuple(self._leads.found), coverage=self._coverage())

    def _coverage(self) -> Coverage:
        shape, surveyor, tally = self._context.workspace.shape, self._context.surveyor, self._tally
        if not shape and surveyor and surveyor.is_done and (learned := surveyor.result().learned):
            shape = learned.wide
        generated = ((data, True) for data in tally.generated)
        coverage = tally.coverage | coverage_of(shape, generated) if shape else Coverage()
        programs = self._context.programs
        has_answers = programs.reference or programs.sole_checker or programs.interactor
        return coverage if has_answers else replace(coverage, largest_compared=0)


def _is_stalled(summary: Summary) -> bool:
    """Tell whether no test has ended yet, and the reference has been long over one."""
    wait = None if summary.tests or summary.explored else summary.waiting
    return wait is not None and wait.role is Role.REFERENCE and wait.seconds > _STALLED_SECONDS
