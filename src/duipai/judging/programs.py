"""Holds the built programs of a problem."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from duipai.comparing.comparison import Comparison
from duipai.judging.answers import AnswerCache
from duipai.judging.checkers import CheckerProgram
from duipai.judging.protocols import InteractorProtocol
from duipai.model import Role
from duipai.runners.ladder import Ladder
from duipai.toolchains.program import Program

if TYPE_CHECKING:
    from duipai.shapes.model import Shape


class InteractorProgram(NamedTuple):
    program: Program
    protocol: InteractorProtocol = InteractorProtocol.TESTLIB
    files: tuple[Path, ...] = ()  # placed in its working folder


@dataclass(frozen=True)
class Programs:
    """Holds the built programs of a problem, each with its limits. Worker processes are sent a copy."""

    checker: Comparison | CheckerProgram
    by_role: Mapping[Role, Ladder] = field(default_factory=dict)  # solution, reference and validator
    interactor: InteractorProgram | None = None
    shape: Shape | None = None  # it validates, before any validator program
    answers: AnswerCache | None = None
    wrong: tuple[Ladder, ...] = ()  # a setter's solutions that the tests must defeat
    witness: Ladder | None = None  # a setter's second trusted program, which has to agree with the reference

    @property
    def solution(self) -> Ladder:
        return self.by_role[Role.SOLUTION]

    @property
    def reference(self) -> Ladder | None:
        return self.by_role.get(Role.REFERENCE)

    @property
    def validator(self) -> Ladder | None:
        return self.by_role.get(Role.VALIDATOR)

    @property
    def sole_checker(self) -> CheckerProgram | None:
        """Return the checker program, if every verdict rests on it.

        After an interactor it may reject nothing.
        """
        return self.checker if isinstance(self.checker, CheckerProgram) and not self.interactor else None

    def with_role(self, role: Role, ladder: Ladder | None) -> Programs:
        """Return the same programs with another in this role, or with none."""
        changed = {**self.by_role, role: ladder}
        return replace(self, by_role={role: each for role, each in changed.items() if each})

    def without_validation(self) -> Programs:
        return replace(self.with_role(Role.VALIDATOR, None), shape=None)
