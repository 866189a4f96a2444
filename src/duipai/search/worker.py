"""One worker's share of a search: a range of tests goes in, and counts and perhaps a suspect come out."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from random import getrandbits
from typing import NamedTuple

from duipai.data import digest_of, is_blank, size_of
from duipai.inputs.source import EmptyInputs, ExploringSource, InputSource, Made, Make, Venture
from duipai.judging.judge import Judge, Result
from duipai.judging.model import Breakdown, Origin, Outcome, Test, passed
from duipai.judging.programs import Programs
from duipai.judging.rulings import UNDECIDED
from duipai.model import Role
from duipai.runners.ladder import Ladder
from duipai.runners.methods import Method
from duipai.search.coverage import Coverage, coverage_of
from duipai.search.explorer import Explorer, Outgrown, Tried
from duipai.search.tally import MOST_EXAMPLES, Counts, DistinctCounter, NowRunning, Slowest
from duipai.workers.pool import Link
from duipai.workspace.model import Workspace

_REMEMBERED_INPUTS = 200_000
_MOST_DOUBTS = 64  # of one unit
_MEASURED_TESTS = 2000  # of a source; later, only a unit's first and largest tests add to the coverage


class Unit(NamedTuple):
    """A stretch of tests for one worker."""

    indices: range
    trusted: Sequence[Sequence[Method]]  # for each of `ladders_of`; only the main process confirms a suspect
    made: Made | None = None  # by the main process, if the source is chained
    source: ExploringSource | None = None  # in place of the search's own
    outgrown: Sequence[Outgrown] = ()


class Suspect(NamedTuple):
    """A test that did not pass, or so it seemed on a fast runner and a busy machine."""

    position: int  # among the tests of its source
    test: Test
    result: Result
    made_cleanly: bool = True


class UnitResult(NamedTuple):
    counts: Counts  # up to and including the suspect
    suspect: Suspect | None
    seconds: float
    doubts: Sequence[Tried] = ()  # disagreements on inputs that are not known to be legal


type Work = Callable[[Unit], UnitResult]


def ladders_of(programs: Programs, source: InputSource) -> list[Ladder]:
    """Return every program that may stay resident during a search, in a fixed order."""
    return [*source.ladders, *(programs.by_role[role] for role in Role if role in programs.by_role)]


@contextmanager
def search_job(workspace: Workspace, programs: Programs, source: InputSource, link: Link) -> Iterator[Work]:
    """Yield the function with which a worker on this machine runs units."""
    with source.open(link.stop) as make, closing(_Worker(workspace, programs, source, make, link)) as worker:
        yield worker.work


@contextmanager
def remote_search_job(workspace: Workspace, source: InputSource | int, link: Link) -> Iterator[Work]:
    """Yield the same for a worker on another machine, where a generator is built anew from its seed."""
    built = workspace.build_for_search(source) if isinstance(source, int) else (workspace.build(), source)
    with search_job(workspace, *built, link) as work:
        yield work


class _Worker:
    def __init__(
        self, workspace: Workspace, programs: Programs, source: InputSource, make: Make, link: Link
    ) -> None:
        self._workspace, self._programs, self._source, self._make = workspace, programs, source, make
        self._link, self._number = link, getrandbits(64)
        self._judge = Judge(programs, link.stop, on_turn=self._begin_turn)
        self._explorer = self._new_explorer()
        self._skips_repeats = not (programs.solution.program.uses_chance or programs.interactor)
        self._passed = DistinctCounter(_REMEMBERED_INPUTS)

    def close(self) -> None:
        with self._judge:
            self._explorer.close()

    def work(self, unit: Unit) -> UnitResult:
        started = time.perf_counter()
        for ladder, trusted in zip(ladders_of(self._programs, self._source), unit.trusted, strict=True):
            for method in set(ladder.methods) - set(trusted):
                ladder.distrust(method)
                self._explorer.close()  # it runs copies of the ladders, with shorter limits
                self._explorer = self._new_explorer()
        self._begin_turn(Role.GENERATOR)
        doubts: Sequence[Tried] = ()
        if isinstance(source := unit.source or self._source, ExploringSource):
            counts, suspect, doubts = self._explore(source, unit)
        else:
            counts, suspect = self._test(unit.indices, unit.made or self._make(unit.indices))
        self._begin_turn(None)
        return UnitResult(counts.thinned(unit.indices.start), suspect, time.perf_counter() - started, doubts)

    def _begin_turn(self, role: Role | None) -> None:
        self._link.tell(NowRunning(self._number, role))

    def _new_explorer(self) -> Explorer:
        return Explorer(self._workspace, self._programs, self._source, self._link.stop, self._begin_turn)

    def _explore(self, source: ExploringSource, unit: Unit) -> tuple[Counts, Suspect | None, list[Tried]]:
        tests = source.tests_at(unit.indices)
        tried = self._explorer.judge(list(tests.values()), source.venture, unit.outgrown)
        ran = [each for each in tried if each.result]
        passes = [each for each in ran if not each.fails]
        counts = _counts_of(
            [each.test for each in passes],
            [each.result for each in passes if each.result],
            [digest_of(each.test.input) for each in ran],
        )
        is_small = source.venture is not Venture.LARGE
        compared = [at for at, each in enumerate(passes) if each.is_compared and is_small]
        audited = [at for at in compared if passes[at].test.legal]
        counts = replace(
            counts,
            passed=[counts.passed[at] for at in audited],
            passed_answers=[counts.passed_answers[at] for at in audited],
            examples=[(counts.passed[at], counts.passed_answers[at]) for at in compared[:MOST_EXAMPLES]],
            excuse=next((each.obstacle for each in tried if each.is_excused), None),
            unanswered=sum(not each.is_compared for each in ran),
            rejected=len(tried) - len(ran),
            obstacle=next(((each.test, each.obstacle) for each in tried if each.obstacle and is_small), None),
            coverage=self._coverage_of(passes, unit.indices),
        )
        failures = [each for each in ran if each.fails]
        if failures and (last := failures[-1]).test.legal and last.result:
            return counts, Suspect(list(tests)[len(tried) - 1], last.test, last.result), []
        return counts, None, failures[:_MOST_DOUBTS]

    def _coverage_of(self, passes: Sequence[Tried], indices: range) -> Coverage:
        if not ((shape := self._workspace.shape) and passes):
            return Coverage()
        if indices.start > _MEASURED_TESTS:
            passes = [passes[0], max(passes, key=lambda each: size_of(each.test.input))]
        return coverage_of(shape, ((each.test.input, each.is_compared) for each in passes))

    def _test(self, indices: range, made: Made) -> tuple[Counts, Suspect | None]:
        digests = [digest_of(test.input) for test in made.tests]
        new = self._new_among(digests[:-1] if made.error else digests)
        tests = [made.tests[at] for at in new]
        results = self._judge.judge(self._programs.solution, tests)
        if isinstance(self._source, EmptyInputs):  # only the conversation tells two tests apart
            digests = [
                r.played.transcript.digest if isinstance(r, Outcome) and r.played else 0 for r in results
            ]
        if results and not passed(results[-1]):
            at = new[len(results) - 1]
            suspect = Suspect(indices[at], made.tests[at], results[-1])
            return _counts_of(tests, results, digests[: at + 1]), suspect
        counts = _counts_of(tests, results, digests)
        if made.error:
            breakdown = Breakdown(Role.GENERATOR, made.error)
            return counts, Suspect(indices[len(digests) - 1], made.tests[-1], breakdown, made_cleanly=False)
        if self._skips_repeats:
            self._passed.update(digests)
        return counts, None

    def _new_among(self, digests: list[int]) -> Sequence[int]:
        """Return the positions of the inputs that have to be run."""
        if not self._skips_repeats:
            return range(len(digests))
        first_places: dict[int, int] = {}
        known = self._passed.sample
        for at, digest in enumerate(digests):
            if digest not in known:
                first_places.setdefault(digest, at)
        return list(first_places.values())


def _counts_of(tests: Sequence[Test], results: Sequence[Result], digests: list[int]) -> Counts:
    outcomes = [result for result in results if isinstance(result, Outcome) and passed(result)]
    if not outcomes:
        return Counts(digests)
    times = [outcome.run.cpu_seconds for outcome in outcomes]
    answers = [
        outcome.run.output if outcome.answer is None or outcome.played else outcome.answer
        for outcome in outcomes
    ]
    slowest = tests[times.index(max(times))]
    return Counts(
        digests,
        set(map(digest_of, answers)),
        Slowest(max(times), slowest.seed or 0, slowest.origin is Origin.EXPLORED),
        max([outcome.run.peak_bytes or 0 for outcome in outcomes]) or None,
        not all(map(is_blank, answers)),
        any(outcome.ruling is UNDECIDED for outcome in outcomes),
        tests[: len(outcomes)],
        answers,
        list(zip(tests, answers[:MOST_EXAMPLES], strict=False)),
    )
