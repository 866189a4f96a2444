"""Searches a subtask's inputs for one on which a known-wrong solution fails."""

import time
from collections.abc import Sequence

from duipai.inputs.source import InputSource
from duipai.judging.model import Test
from duipai.judging.programs import Programs
from duipai.search.context import Context
from duipai.search.schedule import Schedule
from duipai.search.tally import Tally
from duipai.workspace.model import Workspace


def defeating_test(
    workspace: Workspace, programs: Programs, sources: Sequence[InputSource], seconds: float
) -> tuple[int, Test] | None:
    """The position of the first source to defeat the solution in its share of the time, and the test."""
    for position, source in enumerate(sources):
        if test := _search(Context(workspace, programs, source), seconds / len(sources)):
            return position, test
    return None


def _search(context: Context, seconds: float) -> Test | None:
    tally, deadline = Tally(), time.perf_counter() + seconds
    found = Schedule(
        context, tally, lambda: tally.only_repeats or time.perf_counter() > deadline
    ).first_failure()
    if isinstance(found, tuple):
        raise found[1].error
    return found.test if found else None
