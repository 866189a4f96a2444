"""What became of an input: a verdict on the solution, or the breakdown of a trusted program."""

from typing import TYPE_CHECKING, NamedTuple

from duipai.data import Data
from duipai.errors import BrokenProgramError
from duipai.judging.rulings import Ruling
from duipai.model import Role, Run, Verdict

if TYPE_CHECKING:
    from duipai.judging.interaction import Played


class Outcome(NamedTuple):
    verdict: Verdict
    run: Run  # the solution's
    answer: Data | None
    ruling: Ruling | None = None  # None if the solution did not end cleanly
    played: Played | None = None  # in an interactive problem


class Breakdown(NamedTuple):
    """A trusted program failed, so the solution was not judged. An illegal input blames the generator."""

    culprit: Role
    error: BrokenProgramError
    run: Run | None = None  # of a reference that did not end cleanly


def passed(result: Outcome | Breakdown) -> bool:
    return result[0] is Verdict.AC
