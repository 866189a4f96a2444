"""The tests that come before any new one: the statement's samples, and the failures of earlier searches."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

from duipai.data import as_typed, bytes_of, digest_of, read_data
from duipai.i18n import _
from duipai.inputs.source import EmptyInputs
from duipai.judging.judge import Judge
from duipai.judging.model import Breakdown, Origin, Test, passed
from duipai.judging.trust import require_passes_sample
from duipai.model import Request, Role
from duipai.search.confirm import failure_of
from duipai.search.context import Context
from duipai.search.results import Failure, Validity
from duipai.search.store import FailureStore

type _Known = tuple[Test, str | None]  # with the identity of the source that made it, if one did


def replay(context: Context, on_pass: Callable[[Request], None]) -> Failure | None:
    """The first failure among these tests. Adds a note for each that had to be left out."""
    with Judge(context.programs, fresh=True) as judge:
        for test, maker in chain(_samples(context, judge), _saved(context)):
            result = judge.judge_one(context.programs.solution, test)
            is_legal = maker is None or isinstance(result, Breakdown) or _is_still_legal(test, maker, context)
            if isinstance(result, Breakdown):
                note = _("{name} was left out: {reason}")
                context.notes.append(note.format(name=test.name, reason=result.error.message))
            elif passed(result):
                if is_legal:
                    on_pass(test.request)
            elif is_legal:
                return replace(failure_of(judge, test, result), maker=maker)
            else:
                note = _(
                    "{name} was left out: it fails, but an earlier generator made it. "
                    "If it is legal, copy it to samples/."
                )
                context.notes.append(note.format(name=test.name))
    return None


def _is_still_legal(test: Test, maker: str, context: Context) -> bool:
    """The generator that made a saved input may itself have been wrong, and have been mended since."""
    source = context.source
    if context.programs.validator or isinstance(source, EmptyInputs) or (maker and maker == source.identity):
        return True
    if shape := context.workspace.shape:
        from duipai.shapes.read import violation_of

        return not violation_of(shape, bytes_of(test.input))
    [again], error = source.starting_at(test.seed or 0).make_afresh(range(1))
    return not error and digest_of(again.input) == digest_of(test.input)


def _samples(context: Context, judge: Judge) -> Iterator[_Known]:
    for sample in context.workspace.samples:
        if note := require_passes_sample(judge, sample, context.workspace.limits.cpu_seconds):
            context.notes.append(note)
        yield sample._replace(seed=context.source.seed), None


def _saved(context: Context) -> Iterator[_Known]:
    workspace = context.workspace
    for saved in FailureStore(workspace.failures):
        record = saved.record()
        if record.get("culprit", Role.SOLUTION) == Role.SOLUTION:
            path = saved.input if record.get("validity") == Validity.VALIDATED else saved.original
            data = read_data(path) if record else as_typed(path)
            name = path.relative_to(workspace.folder).as_posix()
            test = Test(data, record.get("seed", context.source.seed), None, Origin.SAVED, name)
            yield test, record.get("generator", "") if record.get("drawn") else None
