"""Weigh the words of a sentence that no fact covers. They decide whether it was read in full."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from duipai.statements.layout import Value
from duipai.statements.phrases import Match, covered, find
from duipai.statements.sentences import Sentence, Token, TokenKind

_CLAUSE_ENDS = {",", ";", "(", ")", "—", "–", ":", "且"}


def tests_meant(sentence: Sentence) -> str | None:
    """Return whether the sentence is about "all" tests or about "some", by the first words that say so."""
    for match in find("scopes", sentence):
        if match.meaning in ("some", "all"):
            return "all" if "share" in match.slots and match.term("share") == 100 else match.meaning
    return None


class Leftovers:
    """Holds the tokens outside the phrases of the facts, by their positions.

    Of those in `strict`, each has to be a word that says nothing. Of the others, only an alarming one counts.
    """

    def __init__(self, sentence: Sentence, declared: Sequence[Value], strict_from: int | None) -> None:
        self._sentence, self._tokens = sentence, sentence.tokens
        everything = range(len(self._tokens))
        self.strict = set(everything[strict_from:]) if strict_from is not None else set()
        self.positions = set(everything) - covered("facts", self._sentence)
        self._conditions = covered("hedges", self._sentence, "condition") & self.positions
        self._hedges = covered("hedges", self._sentence) & self.positions
        # The rest of the sentence tells what a value means: "— the number of pairs", or "if t = 1, …".
        starts = covered("format", self._sentence, "case") | (
            covered("format", self._sentence, "aside") if declared else set()
        )
        starts |= {0} if sentence.tokens[0].kind == TokenKind.LITERAL else set()  # the form of a query
        self.description = everything[min(starts, default=len(everything)) :]
        self._accepted: set[int] = set()
        self._is_about_lists = any(value.is_list or value.is_text for value in declared)

    def add_condition(self, at: int) -> None:
        self._conditions.add(at)
        self._hedges.add(at)

    def accept(self, tokens: Iterable[Token]) -> None:
        """Count these words as understood, in the singular and in the plural."""
        words = {token.text.removesuffix("s") for token in tokens}
        self._accepted |= {at for at in self.positions if self._tokens[at].text.removesuffix("s") in words}

    def clause(self, match: Match) -> range:
        ends = [at for at in self.positions if self._tokens[at].text in _CLAUSE_ENDS]
        start = max((at + 1 for at in ends if at < match.start), default=0)
        return range(start, min((at for at in ends if at >= match.end), default=len(self._tokens)))

    def subject_of(self, match: Match) -> Sentence:
        """Return the other words of the phrase's clause. One that has none goes on from the clause before."""
        subject, start = self._words_around(match), self.clause(match).start
        if start < 2 or len(covered("links", subject)) < len(subject.tokens):
            return subject
        before = self._words_around(Match("", start - 1, start - 1, {}))
        return before if all(token.kind == TokenKind.WORD for token in before.tokens) else subject

    def _words_around(self, match: Match) -> Sentence:
        own = self.positions - covered("counts", self._sentence)
        words = (self._tokens[at] for at in self.clause(match) if at in own)
        return replace(self._sentence, tokens=(*words, *match.slots.get("words", ())))

    def is_hedged(self, match: Match) -> bool:
        """Tell whether a word such as "if" or "not" may take back what the phrase says."""
        clause = self.clause(match)
        opened = [at for at in range(match.start) if self._tokens[at].text == "("]
        if len(opened) > sum(token.text == ")" for token in self._tokens[: match.start]):
            return any(opened[-1] <= at < clause.stop for at in self._hedges)
        reach = clause.stop + 2 * (match.meaning == "formula")  # as in "a < b, if c = 1"
        return any(at < reach for at in self._conditions) or any(
            clause.start <= at < reach for at in self._hedges
        )

    @property
    def unexplained(self) -> set[int]:
        """Return the positions of the words that may hold a constraint."""
        tokens = self._tokens
        known = (
            covered("fillers", self._sentence)
            | covered("scopes", self._sentence)
            | covered("counts", self._sentence)
        )
        known |= covered("format", self._sentence) - covered("format", self._sentence, "aside", "case")
        known |= {
            at
            for at in self.positions
            if tokens[at].compares or tokens[at].kind in (TokenKind.NAME, TokenKind.NAMES)
        }
        alarms = covered("alarms", self._sentence) - set(self.description)
        if self._is_about_lists:
            alarms |= covered("alarms", self._sentence, "order")
        return (self.strict - self._accepted - self._remarks() | alarms) & self.positions - known

    def _remarks(self) -> set[int]:
        """Return the positions within brackets that hold only words, none of which hints at a constraint."""
        plain = self.positions - covered("alarms", self._sentence) - self._hedges
        marks = "".join(
            token.text
            if token.text in ("(", ")")
            else "w"
            if token.kind == TokenKind.WORD and at in plain
            else "x"
            for at, token in enumerate(self._tokens)
        )
        return {at for found in re.finditer(r"\(w+\)", marks) for at in range(*found.span())}
