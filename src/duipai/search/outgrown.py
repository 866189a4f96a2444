"""Finds out whether a made-up input has outgrown the reference.

A brute force is written for small inputs. Its infinity or the end of its loop may be too small for the true
limits, and no check sees that. But if it agrees with the solution once that constant is doubled, the
difference is no sure fault of the solution.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from duipai.data import Data, head_of
from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.inputs.literals import constants_of, doubling
from duipai.judging.judge import Judge
from duipai.judging.model import Outcome, Test, passed
from duipai.model import MIB, Role
from duipai.search.context import Context
from duipai.search.explorer import Outgrown

_LEAST_CONSTANT = 50  # smaller ones are mostly bases and alphabets
_MOST_CONSTANTS = 3  # each costs a build
_PLAIN_NUMBERS = 100  # any reference was written for these


def suspected_constants(context: Context, test: Test, outcome: Outcome) -> list[Outgrown]:
    """Return the reference's constants that may explain a failure, the largest first.

    One that the solution has as well belongs to the problem.
    """
    reference, solution = context.programs.reference, context.programs.solution
    shared = {each + step for each in constants_of([solution.program]) for step in (-1, 0, 1)}
    own = (each for each in constants_of([reference.program] if reference else []) if each not in shared)
    suspects = (Outgrown(each) for each in own if each >= _LEAST_CONSTANT)
    return [each for each in suspects if each.explains(test, outcome)][:_MOST_CONSTANTS]


def passes_once_doubled(context: Context, constant: int, tests: Sequence[Test]) -> bool:
    """Tell whether the solution passes all these tests against a reference with twice this constant."""
    workspace, programs = context.workspace, context.programs
    source, reference = workspace.with_grader(workspace.roles[Role.REFERENCE]), programs.reference
    assert reference
    with suppress(DuipaiError, OSError):
        edits = doubling(constant, source.path.read_bytes())
        doubled = workspace.builder().build(replace(source, edits=edits)).untimed()
        programs = programs.with_role(Role.REFERENCE, replace(reference, program=doubled, methods=[]))
        with Judge(replace(programs.without_validation(), answers=None), fresh=True) as judge:
            return all(
                passed(judge.judge_one(programs.solution, each._replace(answer=None))) for each in tests
            )
    return False


def untried_notes(data: Data, tried: Iterable[Data], reference: str) -> Iterator[str]:
    """Yield a caution if a failing input has a larger number than any on which the reference was tried."""
    if _largest_in(data) > max([_PLAIN_NUMBERS, *map(_largest_in, tried)]):
        note = _("{name} may not be meant for such large values. Check the expected answer first.")
        yield note.format(name=reference)


def _largest_in(data: Data) -> int:
    return max(map(int, re.findall(rb"\d{1,40}", head_of(data, MIB))), default=0)
