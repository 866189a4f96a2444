"""The tests that come before any new one: the statement's samples, and the failures of earlier searches."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain

from duipai.data import as_typed, digest_of, read_data
from duipai.i18n import _
from duipai.inputs.source import EmptyInputs, Venture
from duipai.judging.judge import Judge
from duipai.judging.model import Breakdown, Origin, Outcome, Test, passed
from duipai.judging.trust import require_passes_sample
from duipai.model import Request, Role
from duipai.search.confirm import failure_of
from duipai.search.context import Context, KnownTest
from duipai.search.explorer import Explorer
from duipai.search.results import Failure, Validity
from duipai.search.store import FailureStore


def replay(
    context: Context, on_pass: Callable[[Request], None], on_outdated: Callable[[Failure], None]
) -> Failure | None:
    """Return the first failure on a known test. `on_outdated` gets those that may no longer be legal."""
    with Judge(context.programs, fresh=True) as judge:
        for test, maker in chain(_samples(context, judge), _saved(context)):
            if test.origin is Origin.EXPLORED:
                if failure := _failure_on_explored(test, context):
                    return failure
                continue
            result = judge.judge_one(context.programs.solution, test)
            if isinstance(result, Breakdown):
                note = _("{name} was left out: {reason}")
                context.notes.append(note.format(name=test.name, reason=result.error.message))
            elif maker is not None and not _is_still_legal(test, maker, context):
                if not passed(result):
                    on_outdated(Failure(test._replace(legal=False), result))
            elif passed(result):
                context.replayed[test.request] = test, maker
                on_pass(test.request)
            else:
                return replace(failure_of(judge, test, result), maker=maker)
    return None


def _failure_on_explored(test: Test, context: Context) -> Failure | None:
    """Judge a saved input that duipai made up, if the shape or the validator still admits it."""
    workspace, programs = context.workspace, context.programs
    if not (programs.validator or workspace.shape_vouches_for(test.input)):
        return None
    with closing(Explorer(workspace, programs, context.source)) as explorer:
        [(_test, result, _obstacle)] = explorer.judge([test], Venture.LARGE)
    return Failure(test, result) if isinstance(result, Outcome) and not passed(result) else None


def _is_still_legal(test: Test, maker: str, context: Context) -> bool:
    """Tell whether a saved input still counts. Its generator may have been wrong, and mended since."""
    source = context.source
    if context.programs.validator or isinstance(source, EmptyInputs) or (maker and maker == source.identity):
        return True
    if context.workspace.shape_vouches_for(test.input):
        return True
    [again], error = source.starting_at(test.seed or 0).make_afresh(range(1))
    return not error and digest_of(again.input) == digest_of(test.input)


def _samples(context: Context, judge: Judge) -> Iterator[KnownTest]:
    for sample in context.workspace.samples:
        if note := require_passes_sample(judge, sample, context.workspace.limits.cpu_seconds):
            context.notes.append(note)
        yield sample._replace(seed=context.source.seed), None


def _saved(context: Context) -> Iterator[KnownTest]:
    workspace = context.workspace
    for saved in FailureStore(workspace.failures):
        record = saved.record()
        if record.get("culprit", Role.SOLUTION) == Role.SOLUTION:
            path = saved.input if record.get("validity") == Validity.VALIDATED else saved.original
            data = read_data(path) if record else as_typed(path)
            name = path.relative_to(workspace.folder).as_posix()
            origin = Origin.EXPLORED if record.get("explored") else Origin.SAVED
            test = Test(data, record.get("seed", context.source.seed), None, origin, name)
            yield test, record.get("generator", "") if record.get("drawn") else None
