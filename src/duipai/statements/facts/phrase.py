"""Give the reader of a phrase all that it needs of the sentence around it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from duipai.statements.facts.clauses import Leftovers
from duipai.statements.facts.subjects import Subjects
from duipai.statements.graphs import StatedGraph
from duipai.statements.layout import Value
from duipai.statements.names import Names
from duipai.statements.phrases import Match
from duipai.statements.sentences import Sentence, Token
from duipai.statements.terms import Op, Term


@dataclass(frozen=True)
class Phrase:
    """Holds a match of [facts] in its sentence."""

    match: Match
    subjects: Subjects
    left: Leftovers
    graph: StatedGraph

    @property
    def sentence(self) -> Sentence:
        return self.subjects.sentence

    @property
    def names(self) -> Names:
        return self.subjects.names

    @property
    def slots(self) -> dict[str, tuple[Token, ...]]:
        return self.match.slots

    @property
    def tokens(self) -> tuple[Token, ...]:
        return self.sentence.tokens[self.match.start : self.match.end]

    def term(self, slot: str) -> Term:
        """Return the formula in a slot, with values in place of its names."""
        return self.names.bound(self.match.term(slot))[-1]

    def values(self, fits: Callable[[Value], object] = lambda _value: True) -> list[Value]:
        """Return the values that the phrase is about, among those that it can fit."""
        return self.subjects.of(self.match, fits)

    def texts(self) -> list[Value]:
        return self.values(lambda value: value.is_text)

    def numbers(self) -> list[Value]:
        return self.values(lambda value: not value.is_text)


# Raises Unreadable if the phrase says more than the conditions that it has given.
Reader = Callable[[Phrase], Iterable[Op]]
