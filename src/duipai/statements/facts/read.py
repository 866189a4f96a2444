"""Read what one sentence says about the input, and notice if it says more than was understood."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from duipai.statements.descriptions import is_a_noun, is_about_a_value, values_alike
from duipai.statements.facts import lists, numbers, texts
from duipai.statements.facts.amounts import LIMITS, Amounts
from duipai.statements.facts.clauses import Leftovers
from duipai.statements.facts.phrase import Phrase
from duipai.statements.facts.subjects import Subjects
from duipai.statements.graphs import GRAPH_RULES, StatedGraph
from duipai.statements.layout import LineForms, Value
from duipai.statements.names import Names
from duipai.statements.phrases import Match, covered, find, meanings
from duipai.statements.properties import NUMBER_RULES
from duipai.statements.relations import chain_conditions, covers_all_positions, is_about_positions
from duipai.statements.sentences import Sentence, TokenKind
from duipai.statements.terms import ONE, Name, Op, Unreadable, word

# These say what a value is. Nothing is lost where they turn out to describe something else.
_KINDS = (
    *("string", "binary", "length", "has_length", "letters", "letter_class", "bare_letters", "options"),
    *("real", "positive", "not_negative", "permutation"),
)
_ASIDES = ("nothing", "for_every", "query_kind", "all_cases", "magnitude")
_ORDERS = ("sorted", "increasing", "descending", "distinct")


class Reading:
    """Holds the conditions of a sentence. `is_whole` is false if it may hold a constraint that they lack.

    From the token `strict_from` on, every word has to be understood. Before it, only an alarming one counts.
    """

    def __init__(self, sentence: Sentence, names: Names, graph: StatedGraph, strict_from: int | None) -> None:
        self.sentence, self.tokens, self.graph = sentence, sentence.tokens, graph
        self.names = replace(names, subscripts={part for name in sentence.names for part in name.index})
        self.matches = find("facts", sentence)
        self.conditions: list[Op] = []
        self._doubts: set[int] = set()  # the positions of what may be a constraint that was not read
        self._said: list[Match] = []  # the phrases that gave conditions
        self.amounts = Amounts()
        self._readers = texts.READERS | lists.READERS | numbers.READERS | self.amounts.readers
        self._readers |= {
            **dict.fromkeys(("nothing", "all_cases", "magnitude"), lambda _phrase: []),
            "formula": self._formula,
            "for_every": self._for_every,
            "query_kind": self._query_kind,
            "some_query": self._some_query,
        }
        self._declared = [value for value in names.topic if value.sentence is sentence]
        self._left = Leftovers(sentence, self._declared, strict_from)
        self._strict = self._left.strict
        self._subjects = Subjects(sentence, self.names, self._left)
        for match in (each for each in self.matches if each.meaning == "for_every"):
            chains = match.slots["index"][0].chains if "index" in match.slots else ()
            if not all(is_about_positions(chain, self.names) for chain in chains):
                self._left.add_condition(match.start)
        formulas = [
            Match("formula", at, at + 1, {}) for at in self._left.positions if self.tokens[at].compares
        ]
        for match in sorted([*self.matches, *formulas], key=lambda match: match.start):
            self._read(match)
        is_measure_lost = self.amounts.lacks_a_limit and len(self.tokens) - 1 in self._strict
        self._doubts |= self._left.unexplained
        self.is_whole = not is_measure_lost and self._doubts <= self._said_twice()

    def _said_twice(self) -> set[int]:
        """Return the positions on one side of "that is", where the other side was read in full."""
        twice: set[int] = set()
        for link in find("paraphrases", self.sentence):
            before = self._left.clause(link._replace(start=max(link.start - 1, 0), end=link.start))
            is_bracket = self.tokens[link.start].text == "("
            closings = (at for at in range(link.end, len(self.tokens)) if self.tokens[at].text == ")")
            after = range(link.start, next(closings, link.end) if is_bracket else len(self.tokens))
            for one, other in ((before, after), (after, before)):
                said = {match.meaning for match in self._said if match.start in one}
                is_read = said & {*GRAPH_RULES, *_ORDERS} or ("formula" in said and link.meaning == "link")
                twice |= set(other) if is_read and self._doubts.isdisjoint(one) else set()
        return twice

    def _read(self, match: Match) -> None:
        is_adjective = bool(self._subjects.declared_by(match))
        try:
            if (
                self._left.is_hedged(match)
                and not is_adjective
                and match.meaning not in ("nothing", "string")
            ):
                raise Unreadable
            phrase = Phrase(match, self._subjects, self._left, self.graph)
            count = len(self.conditions)
            self.conditions += map(self._over_cases, self._readers[match.meaning](phrase))
        except Unreadable:
            if match.start in self._strict or not self._only_describes(match):
                self._doubts.add(match.start)
            return
        self._said += [match] if self.conditions[count:] else []
        if match.meaning in ("tree", "connected") and any(self.graph.trees()):
            self._strict.difference_update(self._left.clause(match))  # the edges leave no doubt
        elif match.meaning in GRAPH_RULES and is_a_noun(words := self._left.subject_of(match)):
            self._left.accept(words.tokens)
        elif match.meaning in NUMBER_RULES and match.start in self._left.description:
            return
        elif match.meaning not in (*_KINDS, *_ASIDES, "formula") and not is_adjective:
            later = () if match.start in self._left.description else self._left.description
            self._strict.update(set(self._left.clause(match)) - set(later))  # they may say what it is about
        told = [value.sentence for value in self.names.topic if value.is_list]
        if match.meaning in _ORDERS and len(told) == 1 and told[0] and told[0] is not self.sentence:
            self._left.accept(told[0].tokens)  # "the heights" are what that sentence calls the list

    def _only_describes(self, match: Match) -> bool:
        """Tell whether words that were not understood only explain a value, as "if t = 1" does."""
        if match.meaning in ("formula", "either"):
            return self._is_explanation(match)
        if any(token.text.startswith("(") for token in match.slots.get("range", ())):  # a point, not a range
            return match.start in self._left.description
        if match.meaning in LIMITS and all(
            tokens[0].kind == TokenKind.NAME for tokens in match.slots.values()
        ):
            return match.meaning == "between" or match.start in self._left.description
        is_of_singles = not any(value.is_list for value in self._declared)
        return match.meaning in (*_KINDS, *_ASIDES) or (
            is_of_singles and match.start in self._left.description
        )

    def _is_explanation(self, match: Match) -> bool:
        """Tell whether a formula is like that of "if a > 0, it means …" or of "the segment l ≤ x ≤ r"."""
        formula = self.tokens[match.start]
        if not set(formula.text) & set("<≤≠≥>∈") or re.search(r"∈\s*[A-Z]$", formula.text):
            return True
        if self._opens_a_case(match) or self.tokens[match.start - 1].text in ("若", "if"):
            return any(at > match.start for at in covered("format", self.sentence, "aside"))
        middles = (group[0] for chain in formula.chains for group in chain.groups[1:-1])
        unknown = (term for term in middles if isinstance(term, Name) and not self.names.values(term))
        return match.start in self._left.description and any(not name.index for name in unknown)

    def _over_cases(self, condition: Op) -> Op:
        match condition:
            case Op(sign, (Op("sum", parts), high)) if "all_cases" in meanings("facts", self.sentence):
                return Op(sign, (Op("total", parts), high))
        return condition

    def _formula(self, phrase: Phrase) -> Iterator[Op]:
        match = phrase.match
        chains = self.tokens[match.start].chains
        is_whole = bool(chains)
        for chain in chains:
            try:
                if is_about_positions(chain, self.names):
                    is_loose = not self._strict and not any(
                        name.index for name in self.tokens[match.start].names
                    )
                    is_whole &= is_loose or covers_all_positions(chain, self.names) or self._has_neighbours()
                elif (
                    chain.relations == "="
                    and match.start not in self._strict
                    and (self.tokens[match.start - 1].text not in "(,;" or self._opens_a_case(match))
                ):
                    is_whole = False
                else:
                    yield from chain_conditions(chain, self.names)
            except Unreadable:
                is_whole = False
        if not is_whole:
            raise Unreadable
        named = [value for name in self.tokens[match.start].names for value in self.names.values(name)]
        words = self._left.subject_of(match)
        words = replace(words, tokens=tuple(token for token in words.tokens if not token.compares))
        if is_about_a_value(words) and (
            values_alike(words, named, self.names.layout.values) or is_a_noun(words)
        ):
            self._left.accept(words.tokens)  # as in "each element of the matrix has 1 ≤ a ≤ 9"

    def _opens_a_case(self, match: Match) -> bool:
        return match.start in covered("format", self.sentence, "case")

    def _has_neighbours(self) -> bool:
        return any(
            isinstance(part, Op) for token in self.tokens for name in token.names for part in name.index
        )

    def _for_every(self, phrase: Phrase) -> list[Op]:
        for chain in phrase.slots["index"][0].chains if "index" in phrase.slots else ():
            if not (covers_all_positions(chain, self.names) or self._has_neighbours()):
                self._doubts.add(phrase.match.start)
        return []

    def _query_code(self, match: Match) -> Value:
        token = match.slots["kind"][0]
        code = token.text if token.kind == TokenKind.LITERAL else str(match.term("kind"))
        for value in self.names.layout.values:
            if value.code == code:
                return value
        raise Unreadable

    def _query_kind(self, phrase: Phrase) -> list[Op]:
        match = phrase.match
        if any(isinstance(node, LineForms) for loop in self.names.layout.loops for node in loop.body):
            scope = self._query_code(match).scope
            self.names = self._subjects.names = replace(
                self.names, topic=[value for value in self.names.layout.values if value.scope == scope]
            )
        elif match.start in self._strict:
            self._left.add_condition(match.start)
        return []

    def _some_query(self, phrase: Phrase) -> Iterator[Op]:
        value = self._query_code(phrase.match)
        code = word(value.code or "") if value.is_text else Fraction(value.code or 0)
        yield Op("<=", (ONE, Op("count", (value, code))))
