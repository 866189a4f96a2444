"""The tests that come before any new one: the statement's samples, and the failures of earlier searches."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from duipai.data import Data, as_typed, read_data, size_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.model import Request, Role
from duipai.search.confirming import failure_of
from duipai.search.plan import Plan
from duipai.search.results import Failure, Origin, Validity
from duipai.search.store import FailureStore
from duipai.trial.bench import Bench
from duipai.trial.cast import Cast
from duipai.trial.outcomes import Breakdown, passed
from duipai.trial.verdicts import broken_by

SAMPLE_FOLDERS = ("samples", "sample")
_LARGE_SAMPLE_BYTES = 4096  # a brute force need not cope with more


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
        # The sample of an interactive problem shows a conversation, and is no input for the interactor.
        samples = () if plan.cast.interactor else _samples(folder, seed, notes)
        for known in chain(samples, _saved(folder, seed)):
            if known.answer is None:
                result = bench.judge([known.request])[0]
            else:
                _try_reference(bench, known, notes)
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


def require_samples(folder: Path, cast: Cast, notes: list[str]) -> list[tuple[Data, Data]]:
    """The samples with their answers. A setter's reference has to pass the large ones too."""
    samples = [] if cast.interactor else list(_samples(folder, 0, notes))
    with Bench(cast, fresh=True) as bench:
        for sample in (each for each in samples if each.answer is not None):
            _try_reference(bench, sample, notes, is_brute_force=False)
    return [(each.request.input, each.answer) for each in samples if each.answer is not None]


def _samples(folder: Path, seed: int, notes: list[str]) -> Iterator[_Known]:
    for samples in sorted(path for path in folder.iterdir() if path.name.lower() in SAMPLE_FOLDERS):
        from duipai.formats.pairs import find_pairs

        tests, remarks = find_pairs(samples)
        notes += remarks
        for test in tests:
            assert isinstance(test.input, Path)
            answer = as_typed(test.answer) if isinstance(test.answer, Path) else None
            name = test.input.relative_to(folder).as_posix()
            yield _Known(Origin.SAMPLE, name, Request(as_typed(test.input), seed), answer)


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


def _try_reference(bench: Bench, sample: _Known, notes: list[str], is_brute_force: bool = True) -> None:
    """A reference that gets a sample wrong would make every verdict wrong."""
    if not (reference := bench.cast.reference):
        return
    is_large = is_brute_force and size_of(sample.request.input) > _LARGE_SAMPLE_BYTES
    patience = replace(reference.limits, cpu_seconds=bench.cast.solution.limits.cpu_seconds)
    with replace(reference, limits=patience).open_fresh() as runner:
        run = runner.run_one(sample.request)
    ruling = bench.check([sample.request], [run], [sample.answer])[0] if run.clean else None
    if isinstance(ruling, BrokenProgramError):
        raise ruling
    if ruling and ruling.accepted:
        return
    if run.exceeded or is_large:
        notes.append(_("The sample {name} is too large for the reference.").format(name=sample.name))
        return
    error = broken_by(Role.REFERENCE, reference.program.name, run, patience)
    raise BrokenProgramError(
        _("The reference {reference} fails the sample {name}.").format(
            reference=reference.program.name, name=sample.name
        ),
        _("Mend the reference or the sample first: the solution cannot be judged against it."),
        ruling.message if ruling else f"{error.message}\n{error.evidence}".strip(),
    )
