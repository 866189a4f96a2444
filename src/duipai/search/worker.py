"""One worker's share of a search: a range of tests goes in, and counts and perhaps a suspect come out."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from duipai.data import digest_of, is_blank
from duipai.inputs.source import EmptyInputs, InputSource, Made, Make
from duipai.judging.judge import Judge, Result
from duipai.judging.model import Breakdown, Outcome, Test, passed
from duipai.judging.programs import Programs
from duipai.model import Role
from duipai.runners.ladder import Ladder
from duipai.runners.methods import Method
from duipai.search.tally import Counts, Distinct, Slowest, Turn
from duipai.workers.pool import Link
from duipai.workspace.model import Workspace

_REMEMBERED_INPUTS = 200_000


class Unit(NamedTuple):
    """A stretch of tests for one worker."""

    indices: range
    trusted: Sequence[Sequence[Method]]  # for each of `ladders_of`; only the main process confirms a suspect
    made: Made | None = None  # by the main process, if the source is chained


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


type Work = Callable[[Unit], UnitResult]


def ladders_of(programs: Programs, source: InputSource) -> list[Ladder]:
    """Every program that may stay resident during a search, in a fixed order."""
    return [*source.ladders, *(programs.by_role[role] for role in Role if role in programs.by_role)]


@contextmanager
def search_job(programs: Programs, source: InputSource, link: Link) -> Iterator[Work]:
    """The job of a worker on this machine."""
    worker = _Worker(programs, source, link)
    with source.open(link.stop) as make, Judge(programs, link.stop, on_turn=worker.begin_turn) as judge:
        yield lambda unit: worker.work(unit, make, judge)


@contextmanager
def remote_search_job(workspace: Workspace, source: InputSource | int, link: Link) -> Iterator[Work]:
    """The job of a worker on another machine. A source that runs a program is built there, from its seed."""
    built = workspace.build_for_search(source) if isinstance(source, int) else (workspace.build(), source)
    with search_job(*built, link) as work:
        yield work


class _Worker:
    def __init__(self, programs: Programs, source: InputSource, link: Link) -> None:
        self._programs, self._source, self._link = programs, source, link
        self._skips_repeats = not (programs.solution.program.uses_chance or programs.interactor)
        self._passed = Distinct(_REMEMBERED_INPUTS)
        self._first_index = 0

    def begin_turn(self, role: Role | None) -> None:
        self._link.tell(Turn(self._first_index, role))

    def work(self, unit: Unit, make: Make, judge: Judge) -> UnitResult:
        started, self._first_index = time.perf_counter(), unit.indices.start
        for ladder, trusted in zip(ladders_of(self._programs, self._source), unit.trusted, strict=True):
            for method in set(ladder.methods) - set(trusted):
                ladder.distrust(method)
        self.begin_turn(Role.GENERATOR)
        counts, suspect = self._judge(unit.indices, unit.made or make(unit.indices), judge)
        self.begin_turn(None)
        return UnitResult(counts.thinned(unit.indices.start), suspect, time.perf_counter() - started)

    def _judge(self, indices: range, made: Made, judge: Judge) -> tuple[Counts, Suspect | None]:
        digests = [digest_of(test.input) for test in made.tests]
        new = self._new_among(digests[:-1] if made.error else digests)
        tests = [made.tests[at] for at in new]
        results = judge.judge(self._programs.solution, tests)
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
        """The positions of the inputs that have to be run."""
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
    return Counts(
        digests,
        set(map(digest_of, answers)),
        Slowest(max(times), tests[times.index(max(times))].seed or 0),
        max([outcome.run.peak_bytes or 0 for outcome in outcomes]) or None,
        not all(map(is_blank, answers)),
        tests[: len(outcomes)],
        answers,
    )
