"""Grow a shape by facts, and keep only those that the samples fit."""

from itertools import islice

from duipai.errors import ConfigError
from duipai.shapes.check import require_an_input
from duipai.shapes.mistakes import Mistake
from duipai.shapes.model import Shape
from duipai.shapes.read import violation_of
from duipai.shapes.syntax import parse_shape
from duipai.statements.bounds import Fact, is_covered
from duipai.statements.layout import Layout
from duipai.statements.story import Claim
from duipai.statements.terms import Unreadable
from duipai.statements.write import ShapeText

_MOST_DRAWS = 30  # a shape that needs more would give a search few inputs, and each failed draw is slow


class Fitted:
    """Holds a shape that grows by facts, as long as it stays valid and every sample fits it."""

    draft: ShapeText
    shape: Shape

    def __init__(self, layout: Layout, samples: list[str], source: str) -> None:
        self.layout, self.samples, self.source = layout, samples, source
        self.facts: list[Fact] = []

    def _with(self, facts: list[Fact]) -> tuple[ShapeText, Shape] | None:
        try:
            draft = ShapeText(self.layout, self.facts + facts)
            shape = parse_shape(draft.text, self.source, draws=False)
            if any(violation_of(shape, sample.encode()) for sample in self.samples):
                return None
            require_an_input(shape, _MOST_DRAWS)
        except Unreadable, ConfigError, Mistake:
            return None
        return draft, shape

    def take(self, facts: list[Fact]) -> bool:
        """Take all of the facts or none."""
        if grown := self._with(facts):
            self.facts, (self.draft, self.shape) = self.facts + facts, grown
        return bool(grown)

    def settles(self, claim: Claim) -> bool:
        """Tell whether the shape holds the claim, perhaps from now on, or a sample shows it to be idle."""
        held = {fact.condition for fact in self.facts if fact.is_kept}
        if any(reading[-1] in held or is_covered(reading[-1], held) for reading in claim.readings):
            return True
        readings = ([Fact(each, claim.sentence) for each in reading] for reading in claim.readings)
        fitting = list(islice(filter(self._with, readings), 2))
        if claim.is_firm and len(fitting) == 1:
            return self.take(fitting[0])
        return bool(claim.readings) and not fitting

    def take_most(self, facts: list[Fact]) -> list[Fact]:
        """Take the facts that fit, and return the others. Rules come last, since they need the bounds."""
        if self.take(facts):
            return []
        facts = sorted(
            facts, key=lambda fact: (fact.condition.sign not in ("<", "<=", "letters", "options"), fact.trust)
        )
        half = len(facts) // 2
        return self.take_most(facts[:half]) + self.take_most(facts[half:]) if half else facts
