"""What every rule offers: to check values, to be learned, to shape a draw, and to survive an edit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from duipai.shapes.expressions import Call, Scope, evaluate
from duipai.shapes.rules.context import Edit, Outline, Sheet, Words
from duipai.shapes.subjects import Subject
from duipai.shapes.traits import Trait


@dataclass(frozen=True)
class Rule:
    """One kind of thing that `where` can say. A law is one use of it, such as `distinct(x, y)`.

    Only `holds` decides what is legal. The others may do nothing, or their best: what they give is checked.
    """

    name: str
    signature: str = ""  # as that of a measure; a comparison has none
    example: str = ""
    traits: Trait = Trait.NONE

    def holds(self, law: Call, scope: Scope) -> bool:
        return bool(self.test(*[evaluate(argument, scope) for argument in law.arguments]))

    def test(self, *arguments: Any) -> object:
        """`holds`, given the values of the arguments."""
        raise NotImplementedError

    def propose(self, subject: Subject) -> Iterable[Call]:
        """Return the laws that the samples of this part of the input obey, and not just by chance."""
        return ()

    def implies(self, law: Call, outline: Outline) -> Iterable[Call]:
        """Other rules that clear the way for this one, such as `m >= n-1` for a connected graph."""
        return ()

    def suggest(self, law: Call, name: str, low: int, high: int, scope: Scope) -> Iterable[int]:
        """Values near the one that a single integer has in `scope`, with which the law may hold."""
        return ()

    def draw(self, law: Call, sheet: Sheet) -> None:
        """Change the drawn columns to obey the law, keeping as much of their spread as can be kept."""

    def draw_words(self, law: Call, words: Words) -> None:
        """Change drawn strings to obey the law, as `draw` does for columns."""

    def repair(self, law: Call, edit: Edit) -> Mapping[str, list[Any]]:
        """New values for the lists that an edit of the input has left at odds with the law."""
        return {}
