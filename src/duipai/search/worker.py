"""One thread's share of a search: a range of tests in, counts and perhaps a suspect out."""

from collections.abc import Container, Sequence
from contextlib import ExitStack, closing
from threading import Event
from typing import NamedTuple

from duipai.data import digest_of, is_blank
from duipai.inputs.base import NoGenerator
from duipai.inputs.seeds import seeds_for
from duipai.judging.bench import Bench
from duipai.judging.outcomes import Breakdown, Outcome, passed
from duipai.model import Request, Role, Run
from duipai.search.plan import Plan
from duipai.search.tally import Counts, Slowest
from duipai.search.turns import Turns


class Unit(NamedTuple):
    search_seed: int
    indices: range
    drawn: Sequence[Run] | None = None  # the runs of a generator that only one place may run


class Suspect(NamedTuple):
    """A test that did not pass, or so it seemed on a fast runner and a busy machine."""

    position: int  # among the tests of the search
    request: Request
    result: Outcome | Breakdown
    drawn_cleanly: bool = True


class UnitResult(NamedTuple):
    counts: Counts  # up to and including the suspect
    suspect: Suspect | None


class Worker:
    def __init__(self, plan: Plan, stop: Event | None, known_to_pass: Container[int], turns: Turns) -> None:
        self._plan, self._turns = plan, turns
        self._closing = ExitStack()
        self._drawing = self._closing.enter_context(closing(plan.generator.open(stop)))
        self._bench = self._closing.enter_context(Bench(plan.cast, stop, on_turn=turns.begin))
        self._known_to_pass = known_to_pass
        self._skips_repeats = not (plan.cast.solution.program.uses_chance or plan.cast.interactor)

    def close(self) -> None:
        self._closing.close()

    def work(self, unit: Unit) -> UnitResult:
        seeds = seeds_for(unit.search_seed, unit.indices)
        self._turns.begin(Role.GENERATOR)
        drawn = list(self._drawing.draw(seeds) if unit.drawn is None else unit.drawn)
        broken = None if drawn[-1].clean else drawn.pop()
        digests = [digest_of(run.output) for run in drawn]
        new = self._new_among(digests)
        requests = [Request(drawn[at].output, seeds[at]) for at in new]
        results = self._bench.judge(requests)
        self._turns.begin(None)
        if isinstance(self._plan.generator, NoGenerator):
            digests = [
                r.played.transcript.digest if isinstance(r, Outcome) and r.played else 0 for r in results
            ]
        counts = _counts_of(requests, results, digests)
        if results and not passed(results[-1]):
            at = new[len(results) - 1]
            del counts.inputs[at + 1 :]
            return UnitResult(counts, Suspect(unit.indices[at], requests[len(results) - 1], results[-1]))
        if broken:
            breakdown = Breakdown(Role.GENERATOR, self._plan.generator.explain(broken))
            counts.inputs.append(digest_of(broken.output))
            request = Request(broken.output, seeds[len(drawn)])
            return UnitResult(
                counts, Suspect(unit.indices[len(drawn)], request, breakdown, drawn_cleanly=False)
            )
        return UnitResult(counts, None)

    def _new_among(self, digests: list[int]) -> Sequence[int]:
        """The positions of the inputs that have to be run."""
        if not self._skips_repeats:
            return range(len(digests))
        first_places: dict[int, int] = {}
        for at, digest in enumerate(digests):
            if digest not in self._known_to_pass:
                first_places.setdefault(digest, at)
        return list(first_places.values())


def _counts_of(
    requests: Sequence[Request], results: Sequence[Outcome | Breakdown], digests: list[int]
) -> Counts:
    outcomes = [result for result in results if isinstance(result, Outcome) and passed(result)]
    if not outcomes:
        return Counts(digests)
    times = [outcome.run.cpu_seconds for outcome in outcomes]
    answers = [
        outcome.run.output if outcome.answer is None or outcome.played else outcome.answer
        for outcome in outcomes
    ]
    return Counts(
        digests,
        set(map(digest_of, answers)),
        Slowest(max(times), requests[times.index(max(times))].seed or 0),
        max([outcome.run.peak_bytes or 0 for outcome in outcomes]) or None,
        not all(map(is_blank, answers)),
        requests[: len(outcomes)],
        answers,
    )
