"""Adds tests until each wrong solution loses every subtask that it is not declared to win."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from duipai.authoring.draft import DraftTests
from duipai.authoring.results import Activity, OnEvent
from duipai.authoring.subtasks import programs_for
from duipai.errors import DuipaiError
from duipai.formats.problem import Solution
from duipai.grading.declared import differences
from duipai.grading.results import JudgeResult
from duipai.i18n import _
from duipai.inputs.source import InputSource
from duipai.judging.model import Test
from duipai.model import Role, Verdict
from duipai.runners.ladder import Ladder
from duipai.search.context import Context
from duipai.search.lanes import lanes_for
from duipai.search.schedule import Schedule
from duipai.search.surveyor import surveying
from duipai.search.tally import Tally
from duipai.text import listed
from duipai.units import format_seconds
from duipai.workspace.solutions import wrong_in

_USUAL_SECONDS = 10  # for each solution
_MOST_SUBTASKS_COMBINED = 16


def harden(draft: DraftTests, sources: Mapping[int, Sequence[InputSource]], tell: OnEvent) -> Iterator[str]:
    """Yield a note on each solution that keeps a subtask. Raises if one is still not as declared."""
    seconds = draft.workspace.settings.duration or _USUAL_SECONDS
    pairs = list(zip(wrong_in(draft.workspace.settings), draft.programs.wrong, strict=True))
    for solution, ladder in pairs:
        name, tried = ladder.program.name, set[int]()
        share = seconds / max(1, len(_undue(solution, draft.result_of(name))))
        # The first subtask first, since a later one may depend on it.
        while left := [number for number in _undue(solution, draft.result_of(name)) if number not in tried]:
            tell(Activity(_("Searching for a test that defeats {name}...").format(name=name)))
            tried.add(left[0])
            if test := _defeating_test(draft, ladder, left[0], sources[left[0]], share):
                draft.add([(left[0], test._replace(name=""))], added_for=name)
    for solution, ladder in pairs:
        name = ladder.program.name
        if found := differences(solution.expectations, result := draft.result_of(name)):
            message = _('{name} is declared as "{declared}", but no input tried in {time} made that true.')
            raise DuipaiError(
                message.format(name=name, declared=solution.declared, time=format_seconds(seconds)),
                _("Have a generator aim at its fault, search longer with --for, or change the declaration."),
                "\n".join(found),
            )
        if kept := list(map(str, _undue(solution, result))):
            note = _(
                '{name} is not defeated in subtask {numbers}. If it should win that, declare "passes {all}".'
            )
            yield note.format(name=name, numbers=listed(kept), all=" ".join(kept))


def _undue(solution: Solution, result: JudgeResult) -> list[int]:
    """Return the numbers of the subtasks that the solution wins, though it is not declared to."""
    won = {
        number: subtask
        for number, subtask in enumerate(result.subtasks, 1)
        if subtask.verdict is Verdict.AC and not subtask.blocked_by
    }
    [claim] = solution.expectations
    if claim.passed_subtasks is not None:
        return [number for number, subtask in won.items() if subtask.name not in claim.passed_subtasks]
    if not claim.score:
        return list(won)
    # A score names no subtasks, so it keeps the earliest ones that add up to it.
    latest_first = sorted(won, reverse=True)[:_MOST_SUBTASKS_COMBINED]
    choices = (lost for size in range(len(latest_first) + 1) for lost in combinations(latest_first, size))
    least, most = claim.score
    fitting = (lost for lost in choices if least <= result.score - sum(won[k].score for k in lost) <= most)
    return sorted(next(fitting, ()))


def _defeating_test(
    draft: DraftTests, wrong: Ladder, subtask: int, own: Sequence[InputSource], seconds: float
) -> Test | None:
    """Return a legal input of the subtask on which the solution fails.

    Its own sources get half of the time.
    """
    programs = programs_for(draft.workspace, draft.programs, subtask).with_role(Role.SOLUTION, wrong)
    context = Context(replace(draft.workspace, shape=programs.shape), programs, own[0])
    explores = _can_explore(context, subtask)

    def first_of(sources: Sequence[InputSource]) -> Test | None:
        share = seconds / (1 + explores) / max(1, len(sources))
        return next(filter(None, (_search(replace(context, source=each), share) for each in sources)), None)

    if (test := first_of(own)) or not explores:
        return test
    with surveying(context.workspace, context.source) as surveyor:
        return first_of([lane.source for lane in lanes_for(replace(context, surveyor=surveyor))])


def _can_explore(context: Context, number: int) -> bool:
    """Tell whether an input that we make up can be known to belong to the subtask."""
    workspace = context.workspace
    if not workspace.settings.subtasks:
        return bool(workspace.shape or context.programs.validator)
    subtask = workspace.settings.subtasks[number - 1]
    has_generator = subtask.gen or Role.GENERATOR in workspace.roles
    return bool(workspace.shape and not subtask.size and (subtask.max or not has_generator))


def _search(context: Context, seconds: float) -> Test | None:
    tally, deadline = Tally(), time.perf_counter() + seconds
    schedule = Schedule(context, tally, lambda: tally.only_repeats or time.perf_counter() > deadline)
    if isinstance(found := schedule.first_failure(), tuple):
        raise found[1].error
    # What only the audit objects to, or the reference cannot answer, makes no test.
    is_usable = found and found.outcome.verdict is not Verdict.UB and found.outcome.answer is not None
    return found.test if found and is_usable else None
