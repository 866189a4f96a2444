"""The built programs that judge an input."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from duipai.comparing.comparison import Comparison
from duipai.judging.answers import AnswerCache
from duipai.judging.checkers import CheckerProgram
from duipai.runners.ladder import Ladder
from duipai.toolchains.program import Program

if TYPE_CHECKING:
    from duipai.shapes.model import Shape


@dataclass(frozen=True)
class Cast:
    solution: Ladder
    checker: Comparison | CheckerProgram
    reference: Ladder | None = None
    validator: Ladder | None = None
    answers: AnswerCache | None = None
    interactor: Program | None = None
    shape: Shape | None = None  # it validates, before any validator program

    @property
    def sole_checker(self) -> CheckerProgram | None:
        """The program on which every verdict rests. After an interactor, it may have nothing to reject."""
        return self.checker if isinstance(self.checker, CheckerProgram) and not self.interactor else None
