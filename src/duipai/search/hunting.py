"""Sweep until a suspect is confirmed. One that turns out to pass only interrupts the sweep."""

from collections.abc import Callable
from contextlib import closing, nullcontext
from threading import Event

from duipai.i18n import _
from duipai.judging.outcomes import Breakdown
from duipai.model import SEEDS, Request
from duipai.search.confirm import Confirming
from duipai.search.plan import Plan
from duipai.search.results import Failure, Suspected
from duipai.search.sweep import Crew, Sweep
from duipai.search.tally import Tally
from duipai.search.worker import Worker


def local_crew(plan: Plan, tally: Tally, jobs: int) -> Crew:
    return Crew(lambda stop: Worker(plan, stop, tally.inputs, tally.turns), jobs)


def hunt(
    plan: Plan,
    crew: Crew,
    tally: Tally,
    seed: int,
    is_enough: Callable[[], bool],
    *,
    notes: list[str],
    most_tests: int = SEEDS,
    on_tick: Callable[[], None] = lambda: None,
    on_suspect: Callable[[Suspected], None] = lambda _suspected: None,
) -> tuple[Request, Failure | Breakdown] | None:
    """The first test on which the solution fails or a trusted program breaks down."""
    stop = Event()
    with closing(plan.generator.open(stop)) if plan.generator.chained else nullcontext() as chain:
        while tally.tests < most_tests and not is_enough():
            stop.clear()
            if not (suspect := Sweep(seed, most_tests, tally, is_enough, chain, stop).run(crew, on_tick)):
                break
            tally.turns.forget_running()
            try:
                on_suspect(Suspected(suspect.request.seed or 0))
                request, found = Confirming(plan, notes).confirm(suspect)
            except KeyboardInterrupt:
                tally.tests -= 1
                note = _("The next test seemed to fail, and was being repeated. --seed {seed} runs it again.")
                notes.append(note.format(seed=suspect.request.seed))
                raise
            if found:
                return request, found
    return None
