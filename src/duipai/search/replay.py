"""The tests that come before any new one: the statement's samples, and the failures of earlier searches."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from duipai.data import Data, as_typed, read_data
from duipai.i18n import _
from duipai.judging.bench import Bench
from duipai.judging.outcomes import Breakdown, passed
from duipai.model import Request, Role
from duipai.search.confirm import failure_of
from duipai.search.plan import Plan
from duipai.search.results import Failure, Origin, Validity
from duipai.search.samples import samples_in, try_reference
from duipai.search.store import FailureStore


class _Known(NamedTuple):
    origin: Origin
    name: str
    request: Request
    answer: Data | None = None
    drawn: bool = False


def replay(
    folder: Path, plan: Plan, seed: int, notes: list[str], on_pass: Callable[[Request], None]
) -> Failure | None:
    """The first failure among them. Adds a note for each that had to be left out."""
    with Bench(plan.cast, fresh=True) as bench:
        for known in chain(_samples(folder, bench, seed, notes), _saved(folder, seed)):
            if known.answer is None:
                result = bench.judge([known.request])[0]
            else:
                result = bench.judge_against([known.request], [known.answer])[0]
            if isinstance(result, Breakdown):
                note = _("{name} was left out: {reason}").format(name=known.name, reason=result.error.message)
                notes.append(note)
            elif passed(result):
                on_pass(known.request)
            elif not known.drawn or _still_counts(known, plan, notes):
                failure = failure_of(bench, known.request, result)
                return replace(failure, origin=known.origin, origin_name=known.name, drawn=known.drawn)
    return None


def _still_counts(known: _Known, plan: Plan, notes: list[str]) -> bool:
    from duipai.search.outdating import Age, age_of

    age = age_of(known.request, plan)
    if age is Age.MISFIT:
        notes.append(
            _("{name} was left out: it does not fit the inputs that are made now.").format(name=known.name)
        )
    elif age is Age.EARLIER:
        notes.append(
            _("{name} is from an earlier generator. If it is not legal, delete its files.").format(
                name=known.name
            )
        )
    return age is not Age.MISFIT


def _samples(folder: Path, bench: Bench, seed: int, notes: list[str]) -> Iterator[_Known]:
    for sample in samples_in(folder, bench.cast, notes):
        try_reference(bench, sample, notes)
        yield _Known(Origin.SAMPLE, sample.name, Request(sample.input, seed), sample.answer)


def _saved(folder: Path, seed: int) -> Iterator[_Known]:
    for saved in FailureStore(folder):
        record = saved.record()
        if record.get("culprit", Role.SOLUTION) == Role.SOLUTION:
            path = saved.input if record.get("validity") == Validity.VALIDATED else saved.original
            data = read_data(path) if record else as_typed(path)
            request = Request(data, record.get("seed", seed))
            yield _Known(
                Origin.SAVED, path.relative_to(folder).as_posix(), request, drawn=record.get("drawn", False)
            )
